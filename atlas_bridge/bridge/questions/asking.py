"""Putting a question to the store."""

from atlas_bridge.analysis.answer import Answer
from atlas_bridge.analysis.copies import Sensitivity
from atlas_bridge.analysis.policy import Policy
from atlas_bridge.analysis.question import Question, ReportKind
from atlas_bridge.analysis.reports import REPORTS
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.config.loading import Config, suggest
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.store import Store

_MOST = 100_000  # steps or days


def policy(config: Config) -> Policy:
    settings = config.settings
    return Policy(
        domains=settings.domains,
        service_users=settings.service_users,
        sensitive=Sensitivity(settings.sensitive.tags, settings.sensitive.columns),
    )


def answer(
    workspace: Workspace,
    kind: str,
    name: str | None = None,
    *,
    depth: int | None = None,
    days: int | None = None,
    by: str | None = None,
) -> Answer:
    report = checked(kind, name, depth=depth, days=days, by=by)
    with Store.open(workspace.store, "read") as store:
        return report.answer(Question(store, policy(workspace.config), name, depth, days, by))


def checked(kind: str, name: str | None, **options: int | str | None) -> ReportKind:
    """The report of that kind, if it takes what it is given."""
    if kind not in REPORTS:
        advice = suggest(kind, list(REPORTS)) or f"The reports are: {', '.join(REPORTS)}."
        raise BridgeError(f"There is no report `{kind}`. {advice}")
    report = REPORTS[kind]
    if name is not None and report.name == "none":
        raise BridgeError(f"The report `{kind}` covers the whole catalogue, and takes no name. Leave out {name}.")
    if (report.name == "required" and name is None) or (name is not None and not name.strip()):
        raise BridgeError(f"The report `{kind}` needs a name, as in `atlas-bridge report {kind} mart.sales`.")
    for option, value in options.items():
        if value is not None and option not in report.options:
            others = [other for other, known in REPORTS.items() if option in known.options]
            raise BridgeError(f"The report `{kind}` takes no --{option}. These do: {', '.join(others)}.")
        if value is not None and option != "by" and not (isinstance(value, int) and 1 <= value <= _MOST):
            raise BridgeError(f"--{option} must be a whole number from 1 to {_MOST:,}.")
    return report
