"""Times in answers. "Recent" is counted back from the end of the logs, so that old logs answer as they did when new."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from atlas_bridge.store import Store
from atlas_bridge.store.usage import DAY, Period

RECENT_DAYS = 30
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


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
        return f"from {day(self.since or self.period.first)} to {day(self.period.last)}"

    @property
    def note(self) -> str:
        if self.period is None:
            return "No statement or job in the store has a time, so nothing is known of when data was used."
        covered = f"The logs cover {day(self.period.first)} to {day(self.period.last)} (UTC)."
        return covered if self.since is None else f"{covered} Recent means since {day(self.since)}."


def window(store: Store, days: int | None) -> Window:
    """The last whole days of the logs, or all of them."""
    period = store.usage.period()
    if period is None or days is None:
        return Window(period, None)
    since = (period.last // DAY - days + 1) * DAY
    return Window(period, since if since > period.first else None)


def moment(time: int | None) -> str | None:
    """ISO 8601, to the second."""
    try:
        return None if time is None else (_EPOCH + timedelta(seconds=time // 1000)).isoformat().replace("+00:00", "Z")
    except OverflowError:
        return None


def day(time: int | None) -> str | None:
    text = moment(time)
    return text and text[:10]
