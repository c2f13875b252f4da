"""What is recent. It is counted back from the end of the logs, so that old logs answer as they did when new."""

from typing import NamedTuple

from atlas_bridge.model.clock import DAY, iso_day
from atlas_bridge.store import Store
from atlas_bridge.store.reading.usage import Period

RECENT_DAYS = 30


class Window(NamedTuple):
    period: Period | None  # of all the logs
    since: int | None  # a midnight; None if the window holds all the logs

    def holds(self, time: int | None) -> bool:
        """What has no time cannot be known to be old."""
        return self.since is None or time is None or time >= self.since

    @property
    def span(self) -> str:
        """As in "Reads count from 2026-03-01 to 2026-03-30"."""
        if self.period is None:
            return "at any time"
        return f"from {iso_day(self.since or self.period.first)} to {iso_day(self.period.last)}"

    @property
    def note(self) -> str:
        if self.period is None:
            return "No statement or job in the store has a time, so nothing is known of when data was used."
        covered = f"The logs cover {iso_day(self.period.first)} to {iso_day(self.period.last)} (UTC)."
        return covered if self.since is None else f"{covered} Recent means since {iso_day(self.since)}."


def window(store: Store, days: int | None) -> Window:
    """The last whole days of the logs, or all of them."""
    period = store.usage.period()
    if period is None or days is None:
        return Window(period, None)
    since = (period.last // DAY - days + 1) * DAY
    return Window(period, since if since > period.first else None)
