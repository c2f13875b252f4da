"""The reports. Each is one file, and one line here."""

from atlas_bridge.analysis.question import ReportKind

REPORTS: dict[str, ReportKind] = {}
