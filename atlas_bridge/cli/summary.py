"""A run's report, for people."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from atlas_bridge.cli.terminal import print_json, say
from atlas_bridge.model.reports import counted

if TYPE_CHECKING:
    from atlas_bridge.bridge.report import Report

_PLANNED = 40
_STORE_NOT_REACHED = ("run-waiting", "not-recorded")
_ACTIONS = ("created", "updated", "annotated", "withdrawn", "rejected")


def show_report(report: "Report", *, as_json: bool, strict: bool = False) -> int:
    """Print it, and return the exit status."""
    data, status = report.to_dict(), report.exit_status(strict=strict)
    if as_json:
        print_json(data)
        return status
    for source in data["sources"]:
        say(source["name"])
        for label, text in _scan(source, data["dry_run"]) if source["datasets"] else _source(source):
            say(f"  {label:<10}{text}")
    graph = data["graph"]
    sizes = [counted(graph["datasets"], "dataset"), counted(graph["processes"], "process")]
    if not any(group["code"] in _STORE_NOT_REACHED for group in data["problems"]):
        say(f"{'Graph':<12}{', '.join(sizes)}, {counted(graph['column_edges'], 'column edge')}")
        if (retired := data["retired"])["statements"]:
            lost = f"{counted(retired['processes'], 'process')} and {counted(retired['column_edges'], 'column edge')}"
            say(f"{'Retired':<12}{lost}, no longer true. `atlas-bridge prune --dry-run` says why")
        for line in _atlas(data):
            say(line)
    show_problems(data["problems"])
    for hint in dict.fromkeys(hint for source in data["sources"] for hint in source["hints"]):
        say(f"Hint: {hint}")
    plain_success = data["verdict"].startswith("Done") and not data["problems"]
    say(data["verdict"], "red" if status else "green" if plain_success else "yellow")
    return status


def show_problems(groups: Iterable[Mapping[str, Any]]) -> None:
    for group in groups:
        _problems(group)


def show_watched(report: "Report") -> None:
    """One run of a watcher: a source's is not published yet, and a task's has only problems to show."""
    data = report.to_dict()
    for source in data["sources"]:
        for label, text in _scan(source, False) if source["datasets"] else _source(source):
            say(f"  {label:<10}{text}")
    for line in _atlas(data) if data["published"] else ():
        say(line)
    for group in data["problems"]:
        _problems(group)
    for hint in (hint for source in data["sources"] for hint in source["hints"]):
        say(f"Hint: {hint}")
    if data["sources"] or data["published"] or report.exit_status():
        say(data["verdict"], "red" if report.exit_status() else None)
    else:
        say("Done.")


def _source(source: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    read = counted(source["statements"], source["unit"])
    if source["types"]:
        read += f" ({_tally(source['types'])})"
    if source["files_read"]:
        read += f" from {counted(source['files_read'], 'file')}"
    elif not source["statements"]:
        read = "nothing"
    if source["files_unchanged"]:
        read += f"; {counted(source['files_unchanged'], 'file')} unchanged since the last run"
    yield "Read", read
    skipped = {"failed": source["failed"], "counted before": source["repeated"], **source["left_out"]}
    if any(skipped.values()):
        yield "Left out", "; ".join(f"{count:,}: {reason}" for reason, count in skipped.items() if count)
    if source["with_lineage"]:
        yield "Found", f"lineage in {counted(source['with_lineage'], source['unit'])}"
    elif source["statements"]:
        yield "Found", "no lineage"
    if source["described"]:
        yield "Listed", counted(source["described"], "dataset")
    if source["views"]:
        yield "Views", f"lineage in {counted(source['views'], 'definition')}"
    if source["waiting"]:
        yield "Waiting", f"{counted(source['waiting'], 'write')} in transactions that the log has not ended"


def _scan(source: Mapping[str, Any], dry_run: bool) -> Iterator[tuple[str, str]]:
    yield "Read", f"{counted(source['statements'], 'key')}, and {counted(source['files_read'], 'sample')}"
    yield "Datasets", _tally(Counter(dataset["status"] for dataset in source["datasets"]))
    for dataset in source["datasets"] if dry_run else ():
        sizes = (counted(dataset[f"{unit}s"], unit) for unit in ("object", "column") if dataset[f"{unit}s"])
        facts = filter(None, (dataset["rule"] and f"rule: {dataset['rule']}", dataset["format"], *sizes))
        yield dataset["status"], f"{dataset['name']}  ({', '.join(facts)})"


def _atlas(data: Mapping[str, Any]) -> Iterator[str]:
    published = data["published"]
    if not data["atlas"]:
        yield f"{'Atlas':<12}none was given, so nothing was published"
        return
    if not published:
        yield f"{'Atlas':<12}{data['atlas']}: {'comparing' if data['dry_run'] else 'publishing'} did not finish"
        return
    if published["drift"] is not None:
        yield from _drift(published["drift"])
    would = "would be " if data["dry_run"] else ""
    done = [f"{counted(published['types_installed'], 'type')} {would}installed"] if published["types_installed"] else []
    done += [f"{published[name]:,} {would}{name}" for name in _ACTIONS if published[name]]
    left = [f"{published[name]:,} {name}" for name in ("waiting", "unchanged") if published[name]]
    yield f"{'Atlas':<12}{data['atlas']}: {', '.join((done or ['nothing to send']) + left)}"
    for step in published["planned"][:_PLANNED]:
        yield f"  {step['action']:<10}{step['type']}  {step['qualified_name']}"
    if len(published["planned"]) > _PLANNED:
        yield f"  and {len(published['planned']) - _PLANNED:,} more, which --json lists"


def _drift(differences: list[Mapping[str, str]]) -> Iterator[str]:
    tally = _tally(Counter(one["found"] for one in differences))
    yield f"{'Compared':<12}{tally or 'Atlas has all that it accepted'}"
    for one in differences[:_PLANNED]:
        detail = f"  ({one['detail']})" if one["detail"] else ""
        yield f"  {one['found']:<10}{one['type']}  {one['qualified_name']}{detail}"
    if len(differences) > _PLANNED:
        yield f"  and {len(differences) - _PLANNED:,} more, which --json lists"
    if any(one["found"] in ("edited", "left") for one in differences):
        yield "  What somebody edited, and what is left, stays as it is."


def _problems(group: Mapping[str, Any]) -> None:
    level, colour = ("Error", "red") if group["error"] else ("Warning", "yellow")
    say(f"{level:<12}{group['code']}" + (f" ({group['count']:,} times)" if group["count"] > 1 else ""), colour)
    places: dict[str, list[str]] = {}
    for sample in group["samples"]:
        places.setdefault(sample["message"], []).append(sample["where"])
    for message, found in places.items():
        say(f"  {message}")
        for place in filter(None, dict.fromkeys(found)):
            say(f"    at {place}")


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
