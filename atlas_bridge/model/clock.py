"""Times. Records and the store keep them as milliseconds since 1970; answers write them in ISO 8601, in UTC."""

import time
from datetime import UTC, datetime, timedelta

HOUR = 3_600_000
DAY = 24 * HOUR
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> int:
    return int(time.time() * 1000)


def milliseconds(moment: datetime) -> int:
    """Of a moment that has its time zone."""
    return (moment - _EPOCH) // timedelta(milliseconds=1)


def iso(when: int | None, *, exact: bool = False) -> str | None:
    """To the second, or `exact` to the millisecond. None for no time, and for one outside the years 1 to 9999."""
    if when is None:
        return None
    try:
        moment = _EPOCH + timedelta(milliseconds=when)
    except OverflowError:
        return None
    return moment.isoformat(timespec="milliseconds" if exact else "seconds").replace("+00:00", "Z")


def iso_day(when: int | None) -> str | None:
    text = iso(when)
    return text and text[:10]


def spelled(when: int) -> str:
    """For messages: 2026-03-01 14:30:00 UTC."""
    return time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(when / 1000))
