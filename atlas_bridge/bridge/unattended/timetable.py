"""What a configuration runs by itself, and when each is due."""

from collections.abc import Sequence
from typing import NamedTuple

from atlas_bridge.bridge.unattended.journal import PUBLISH
from atlas_bridge.bridge.unattended.tasks import TASKS
from atlas_bridge.config.schedule import Scheduled
from atlas_bridge.config.settings import Settings
from atlas_bridge.store.own_runs import Kind, Standing


class Item(NamedTuple):
    kind: Kind
    name: str


PUBLISHER = Item("task", PUBLISH)


def timetable(settings: Settings, only: Sequence[str] = ()) -> dict[Item, Scheduled]:
    """The sources and the tasks that have a schedule, or only the named sources."""
    sources: dict[Item, Scheduled] = {Item("source", name): settings.sources[name] for name in only or settings.sources}
    tasks = {Item("task", name): task.section(settings) for name, task in TASKS.items() if not only}
    return sources | {item: section for item, section in tasks.items() if section.is_scheduled}


def first_due(schedule: Scheduled, standing: Standing, now: float) -> float:
    """For a watcher that starts now. However many runs were missed, one makes up for them."""
    if standing.last is None:
        return schedule.after(now) if schedule.cron else now
    if standing.last.state != "succeeded":
        return now
    return max(now, schedule.after(min(standing.last.started / 1000, now)))


def in_words(schedule: Scheduled) -> str:
    if schedule.cron:
        return f"cron {schedule.cron} ({schedule.cron_timezone})"
    seconds = int(schedule.every.total_seconds()) if schedule.every else 0
    size, unit = next(pair for pair in ((86400, "d"), (3600, "h"), (60, "m"), (1, "s")) if seconds % pair[0] == 0)
    return f"every {seconds // size}{unit}"
