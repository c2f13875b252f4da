"""How each source and task is doing. It takes no lock, and asks Atlas nothing."""

import time
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from atlas_bridge.bridge import pending
from atlas_bridge.bridge.unattended.timetable import PUBLISHER, Item, in_words, timetable
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.config.schedule import Scheduled
from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.store import Store
from atlas_bridge.store.locks import Holder, Locks
from atlas_bridge.store.own_runs import OwnRun, Standing

Json = dict[str, Any]

_COMMANDS = 20
_LATE_SECONDS = 300
_START_MILLISECONDS = 30_000


class Line(NamedTuple):
    item: Item
    schedule: Scheduled | None
    standing: Standing
    next_run: float | None  # by the watcher
    overdue: bool
    expected: bool = True  # to run again, so that a failure is a trouble


class Overview(NamedTuple):
    """What can be told quickly."""

    lines: list[Line]
    watcher: Holder | None
    watcher_died: bool

    def troubles(self) -> Iterator[str]:
        if self.watcher_died:
            yield "The watcher was killed, and nothing has run since. Start `atlas-bridge run --watch` again."
        for line in self.lines:
            last = line.standing.last
            if line.expected and last and last.state in ("failed", "killed"):
                yield f"{line.item.name}: {last.error}"
            if line.overdue:
                yield f"{line.item.name}: It has missed two of its runs. Is `atlas-bridge run --watch` running it?"


def overview(workspace: Workspace, store: Store) -> Overview:
    runs, now = store.own_runs, time.time()
    found = Locks(workspace.store).watcher()
    watcher = found if found and found["alive"] else None
    due = {Item(kind, name): when for kind, name, when in (watcher or {}).get("next", ())}
    schedules = timetable(workspace.config.settings)
    others = [Item("source", name) for name in runs.names("source") if workspace.config.document is None]
    others += [Item("task", name) for name in runs.names("task")]
    others += [Item("command", name) for name in runs.names("command")[:_COMMANDS]]
    lines = []
    for item in dict.fromkeys([*schedules, *others, *due]):
        schedule, standing = schedules.get(item), runs.standing(*item)
        late = item not in due and schedule is not None and _is_overdue(schedule, standing, now)
        if item == PUBLISHER:  # an Atlas that is no longer used is no trouble
            was_last = standing.last is not None and standing.last.started == runs.newest_start()
            expected = item in due or was_last or _has_atlas(workspace)
        else:  # nor is a location that was mistyped once
            expected = item.kind == "source" or schedule is not None or standing.last_success is not None
        lines.append(Line(item, schedule, standing, due.get(item), late, expected))
    # The run that it had just begun is no sign of life.
    died = bool(found and not watcher and runs.newest_start() <= found.get("told", 0) + _START_MILLISECONDS)
    return Overview(lines, watcher, died)


def status(workspace: Workspace) -> Json:
    from atlas_bridge.bridge.unattended.backlog import unread_files
    from atlas_bridge.bridge.unattended.behind import behind

    folder = workspace.store
    Store.require(folder)
    unread = unread_files(workspace)
    atlas, troubles, entities = None, [], {}
    with Store.open(folder, "read") as store:
        seen, size = overview(workspace, store), store.graph.size()
        try:
            if atlas := workspace.atlas():
                entities = behind(store, atlas)
        except BridgeError as error:
            troubles.append(f"Atlas: {error}")
    troubles += seen.troubles()
    lines = {line.item: _line(line) for line in seen.lines}
    publishing = (atlas and lines.pop(PUBLISHER, None)) or _line(Line(PUBLISHER, None, Standing(), None, False))
    for line in seen.lines:
        if line.item.kind == "source":
            lines[line.item]["backlog"] = _backlog(line.standing, unread.get(line.item.name, {}))
    return {
        "ok": not troubles,
        "troubles": troubles,
        "store": str(folder),
        "graph": dict(zip(("datasets", "processes", "column_edges"), size, strict=True)),
        "watcher": seen.watcher and _holder(seen.watcher),
        "locks": [{"what": holder["what"], **_holder(holder)} for holder in Locks(folder).held()],
        "waiting_runs": len(pending.waiting(folder)),
        **{
            f"{kind}s": [one for item, one in lines.items() if item.kind == kind]
            for kind in ("source", "task", "command")
        },
        "atlas": atlas and {"url": atlas.url, **entities, **publishing},
    }


def _has_atlas(workspace: Workspace) -> bool:
    try:
        return workspace.atlas() is not None
    except BridgeError:
        return True


def _is_overdue(schedule: Scheduled, standing: Standing, now: float) -> bool:
    """Only by a schedule that was written down: one who runs it from cron has not chosen the default."""
    if standing.running or not standing.last or not schedule.model_fields_set & {"every", "cron"}:
        return False
    return now > schedule.after(schedule.after(standing.last.started / 1000)) + _LATE_SECONDS


def _line(line: Line) -> Json:
    running, last, success, failures = line.standing
    return {
        "name": line.item.name,
        "schedule": line.schedule and in_words(line.schedule),
        "running_since": running and clock.iso(running.started),
        "last_run": last and _run(last),
        "last_success": success and clock.iso(success.started),
        "failures": failures,
        "next_run": line.next_run and clock.iso(int(line.next_run * 1000)),
        "overdue": line.overdue,
    }


def _run(run: OwnRun) -> Json:
    return {
        "started": clock.iso(run.started),
        "seconds": None if run.duration is None else run.duration / 1000,
        "state": run.state,
        "error": run.error,
        "figures": run.figures,
        "problems": run.problems,
    }


def _backlog(standing: Standing, unread: Mapping[str, Any]) -> Json:
    success = standing.last_success
    return {
        "files": unread.get("files"),
        "error": unread.get("error"),
        "open_writes": success.figures.get("waiting", 0) if success else 0,
        "seconds": success and max(0, round(time.time() - success.started / 1000)),
    }


def _holder(holder: Holder) -> Json:
    who = {"program": holder.get("program"), "pid": holder.get("pid"), "host": holder.get("host")}
    return who | {"since": clock.iso(holder.get("since", 0))}
