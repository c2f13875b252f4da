"""The `verify` command."""

import sys
from typing import Any

import click

import atlas_bridge
from atlas_bridge.cli import options, terminal
from atlas_bridge.model.reports import counted

Data = dict[str, Any]
_STATUS = {"passed": ("ok    ", "green"), "failed": ("FAILED", "red"), "error": ("ERROR ", "red")}
_SHOWN = 20
_QUERY = 200  # characters


@click.command(cls=options.Command, short_help="Check the rules, or judge SQL before it runs.")
@click.argument("more", nargs=-1, metavar="")
@click.option("--rule", "rules", metavar="NAME", multiple=True, help="Only this rule. May be repeated.")
@click.option("--sql", metavar="FILE...", multiple=True, help="Files or folders of SQL that has not run, or -.")
@click.option("--connection", metavar="NAME", help="The system that would run it, if there are several.")
@click.option("--dialect", metavar="NAME", help="[default: the connection's]")
@click.option("--database", metavar="NAME", help="For names that have none.")
@click.option("--schema", metavar="NAME", help="For names that have none.")
@click.option(
    "--days", type=click.IntRange(1), metavar="N", help="Queries of the logs' last N days count. [default: 30]"
)
@options.combined(options.tables, options.config, options.store, options.strict, options.dry_run, options.as_json)
def verify(
    more: tuple[str, ...],
    sql: tuple[str, ...],
    rules: tuple[str, ...],
    config: str | None,
    store: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Check the `rules` of the configuration, and exit with 1 if one is broken.

    With --sql, judge SQL against the graph without changing it: which rules it would newly break, and what its
    dropped or renamed columns and tables would break.

    \b
    Examples:
      atlas-bridge verify
      atlas-bridge verify --sql migrations/042.sql models/sales.sql --connection prod
    """
    if more and not sql:
        raise click.UsageError(f"Write --rule {more[0]} for a rule, or --sql {more[0]} for a file.")
    data = atlas_bridge.Bridge(config, store=store).verify(*rules, sql=[*sql, *more] or None, **flags)
    (terminal.print_json if as_json else _show)(data)
    sys.exit(0 if data["ok"] else 1)


def _show(data: Data) -> None:
    for rule in data["rules"]:
        _show_rule(rule)
    for loss in data.get("losses", ()):
        _show_loss(loss)
    for problem in data.get("problems", ()):
        label, colour = ("NOT UNDERSTOOD", "red") if problem["error"] else ("Warning", "yellow")
        terminal.say(f"{label} {problem['where']}: {problem['message']} [{problem['code']}]", colour)
    for note in data["notes"]:
        terminal.say(f"Note: {note}")
    terminal.say(f"\n{_conclusion(data)}", "green" if data["ok"] else "red")


def _show_rule(rule: Data) -> None:
    label, colour = _STATUS[rule["status"]]
    place = "" if rule["status"] == "passed" else f" ({rule['where']})"
    text = "The SQL does not break it anew." if rule["status"] == "passed" and rule["violations"] else rule["summary"]
    terminal.say(f"{label} {rule['name']}{place}: {text or rule['description']}", colour)
    for error in rule["errors"]:
        terminal.say(f"  {error}")
    new = [violation for violation in rule["violations"] if violation.get("new", True)]
    for violation in new[:_SHOWN]:
        cause = f"new, {violation['where']}: " if violation.get("where") else "new: " if "new" in violation else ""
        terminal.say(f"  {cause}{violation['message']}")
        for at, step in enumerate(violation["path"] if len(violation["path"]) > 1 else ()):
            terminal.say(f"    {'->' if at else '  '} {step}")
    _show_rest(len(new))
    for label, others in (("already broken", rule["violations"][len(new) :]), ("fixed", rule.get("fixed", ()))):
        for violation in others[:_SHOWN]:
            terminal.say(f"  {label}: {violation['message']}")
        _show_rest(len(others))


def _show_loss(loss: Data) -> None:
    what = f"the column {loss['column']} of {loss['dataset']}" if loss["column"] else loss["dataset"]
    change = f"{what} is renamed to {loss['renamed_to']}" if loss["renamed_to"] else f"{what} goes"
    if not loss["breaks"]:
        terminal.say(f"ok     {loss['where']}: {change}, and nothing is known to need it.", "green")
        return
    terminal.say(f"BREAKS {loss['where']}: {change}.", "red")
    for one in loss["breaks"][:_SHOWN]:
        name = " ".join(one["name"].split())
        makes = f" to make {one['target']}" if one["target"] else ""
        line = {
            "reads": f"{name} {'reads' if one['sure'] else 'may read'} it{makes}",
            "writes": f"{name} writes it",
            "proposed": f"the statement at {name} uses it{makes}",
            "changes": f"a statement uses it in a write: {name[:_QUERY]}",
            "query": f"a query {'reads' if one['sure'] else 'may read'} it: {name[:_QUERY]}",
        }[one["role"]]
        facts = [*one["users"], *([f"last on {one['last'][:10]}"] if one["last"] else [])]
        terminal.say(f"  {line}" + (f" ({', '.join(facts)})" if facts else ""))
    _show_rest(len(loss["breaks"]))
    for label, names in (("further down", loss["downstream"]), ("readers downstream", loss["downstream_readers"])):
        if names:
            more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
            terminal.say(f"  {label}: {', '.join(names[:_SHOWN])}{more}")


def _show_rest(count: int) -> None:
    if count > _SHOWN:
        terminal.say(f"  ... and {count - _SHOWN:,} more. --json has them all.")


def _conclusion(data: Data) -> str:
    rules = counted(len(data["rules"]), "rule")
    statuses = [rule["status"] for rule in data["rules"]]
    if data["ok"]:
        return "The SQL breaks no rule anew, and nothing that is known." if "losses" in data else f"Passed: {rules}."
    problems = [problem["error"] for problem in data.get("problems", ())]
    counts = (
        (statuses.count("failed"), "rule", "newly broken" if "losses" in data else "broken"),
        (statuses.count("error"), "rule", "with nothing to check"),
        (sum(bool(loss["breaks"]) for loss in data.get("losses", ())), "change", "that would break something"),
        (problems.count(True), "problem", "in understanding the SQL"),
        (problems.count(False), "warning", ""),
    )
    return "Failed: " + ", ".join(f"{counted(count, noun)} {how}".strip() for count, noun, how in counts if count) + "."
