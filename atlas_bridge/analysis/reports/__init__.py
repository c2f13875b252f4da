"""The reports. Each is one file, and one line here."""

from atlas_bridge.analysis.question import ReportKind
from atlas_bridge.analysis.reports import (
    completeness,
    coverage,
    cycles,
    glossary,
    hubs,
    impact,
    jobs,
    orphans,
    profile,
    root_cause,
    sensitive,
    tags,
    usage,
)

REPORTS: dict[str, ReportKind] = {
    "impact": ReportKind(
        impact.impact, "What a change would reach, and who reads that.", "required", ("depth", "days")
    ),
    "root-cause": ReportKind(
        root_cause.root_cause, "What is upstream, ranked by signs of trouble.", "required", ("depth", "days")
    ),
    "profile": ReportKind(profile.profile, "A dataset's likely owner, writers and readers.", "required", ("days",)),
    "orphans": ReportKind(orphans.orphans, "Datasets that lead nowhere, and that nobody reads.", options=("days",)),
    "cycles": ReportKind(cycles.cycles, "Datasets that are made from themselves."),
    "hubs": ReportKind(hubs.hubs, "The datasets with the most neighbours."),
    "coverage": ReportKind(
        coverage.coverage, "How much has lineage, by system, database, domain or owner.", options=("by",)
    ),
    "usage": ReportKind(usage.usage, "Top datasets and users, unused columns, active users.", options=("days",)),
    "jobs": ReportKind(
        jobs.jobs, "Success rates and durations, of mined processes and our own runs.", options=("days",)
    ),
    "sensitive": ReportKind(sensitive.sensitive, "Every copy of sensitive columns, and which could go.", "optional"),
    "tags": ReportKind(tags.answer, "Where a tag did not reach what derives from it.", "optional", ("depth",)),
    "completeness": ReportKind(
        completeness.answer, "Descriptions, owners and terms, by type, database, owner or domain.", options=("by",)
    ),
    "glossary": ReportKind(glossary.answer, "The glossaries' terms, and what has them.", "optional"),
}
