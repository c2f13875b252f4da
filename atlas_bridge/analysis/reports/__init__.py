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
        impact.answer, "What a change would reach, and who reads that.", "required", ("depth", "days")
    ),
    "root-cause": ReportKind(
        root_cause.answer, "What is upstream, ranked by signs of trouble.", "required", ("depth", "days")
    ),
    "profile": ReportKind(profile.answer, "A dataset's likely owner, writers and readers.", "required", ("days",)),
    "orphans": ReportKind(orphans.answer, "Datasets that lead nowhere, and that nobody reads.", options=("days",)),
    "cycles": ReportKind(cycles.answer, "Datasets that are made from themselves."),
    "hubs": ReportKind(hubs.answer, "The datasets with the most neighbours."),
    "coverage": ReportKind(
        coverage.answer, "How much has lineage, by system, database, domain or owner.", options=("by",)
    ),
    "usage": ReportKind(usage.answer, "Top datasets and users, unused columns, active users.", options=("days",)),
    "jobs": ReportKind(
        jobs.answer, "Success rates and durations, of mined processes and our own runs.", options=("days",)
    ),
    "sensitive": ReportKind(sensitive.answer, "Every copy of sensitive columns, and which could go.", "optional"),
    "tags": ReportKind(tags.answer, "Where a tag did not reach what derives from it.", "optional", ("depth",)),
    "completeness": ReportKind(
        completeness.answer, "Descriptions, owners and terms, by type, database, owner or domain.", options=("by",)
    ),
    "glossary": ReportKind(glossary.answer, "The glossaries' terms, and what has them.", "optional"),
}
