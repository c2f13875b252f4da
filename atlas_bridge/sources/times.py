"""Times as logs, exports and spreadsheets spell them."""

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from datetime import timezone as fixed_offset
from decimal import Decimal
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from atlas_bridge.model.clock import milliseconds
from atlas_bridge.model.errors import BridgeError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Not those with several meanings in wide use, such as CST, IST and BST.
_HOURS_AHEAD = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "SAST": 2,
    "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
    "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10,
}  # fmt: skip
_NUMBER = re.compile(r"[0-9]{9,19}(\.[0-9]*)?|[0-9]\.[0-9]{9,}[eE]\+?[0-9]{1,2}")
_DATES = [
    re.compile(r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?" + pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}|\d\d)",
        r"(?P<day>\d\d?)[-/ ](?P<month>[a-z]{3,9})\.?[-/ ,]+(?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,9})\.? +(?P<day>\d\d?),? +(?P<year>\d{4})",
        r"(?P<one>\d\d?)[-/](?P<other>\d\d?)[-/](?P<year>\d{4}|\d\d)",
    )
]
_CLOCK = re.compile(
    r"""(?:(?:,?\ +(?:at\ )?|[T/:_-])?(\d\d?)[:.]?(\d\d)(?:[:.]?(\d\d)(?:[.,:](\d{1,12}))?)?\ *([AP]M\b)?)?
        \ *(?:(?:UTC|GMT)?([-+])(\d\d?):?(\d\d)?(?:\ *[(\[]?[a-z/_]+[)\]]?)? | (?:Z\ )?([a-z][\w/+-]*))?""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


def parse_time(value: object, timezone: str = "UTC") -> int | None:
    """Milliseconds since 1970, or None for what is no time or could be two, as 01/02/2026 could.

    `timezone` is that of a time that names none. Numbers are seconds, or milli-, micro- or nanoseconds, by their size.
    """
    if isinstance(value, str):
        return _from_text(value, timezone) if len(value) < 80 else None
    if isinstance(value, datetime):
        return milliseconds(value if value.tzinfo else value.replace(tzinfo=zone(timezone)))
    if isinstance(value, date):
        return parse_time(datetime(value.year, value.month, value.day), timezone)
    if isinstance(value, int | float | Decimal):
        return _from_number(value)
    return None


@lru_cache(maxsize=64)
def zone(name: str) -> tzinfo:
    """Raises BridgeError for an unknown one."""
    if name.upper() == "UTC":
        return UTC
    if offset := re.fullmatch(r"([-+])([01]?\d):?([0-5]\d)?", name):
        return _offset(*offset.groups())
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BridgeError(f"Unknown time zone {name!r}. Write it like UTC, Europe/Berlin or +05:30.") from None


def _from_number(number: float | Decimal) -> int | None:
    for per_second in (1, 10**3, 10**6, 10**9):
        if number == number and 10**8 * per_second <= number < 10**10 * per_second:  # NaN is not itself
            return int(Decimal(str(number)) * 1000 / per_second)
    return None


@lru_cache(maxsize=256)
def _from_text(text: str, timezone: str) -> int | None:
    text = " ".join(text.split())
    if _NUMBER.fullmatch(text) and (found := _from_number(Decimal(text))):
        return found
    try:
        moment = _iso(text) or _spelled(text, timezone)
        return parse_time(moment, timezone)
    except (ValueError, OverflowError):
        return None


def _iso(text: str) -> datetime | None:
    """The quick way, for the spellings of machines."""
    if text[4:5] != "-" or text[13:14] != ":":
        return None
    try:
        return datetime.fromisoformat(text.replace(" UTC", "Z").replace(" -", "-").replace(" +", "+"))
    except ValueError:
        return None


def _spelled(text: str, timezone: str) -> datetime | None:
    for pattern in _DATES:
        if (day := pattern.match(text)) and (clock := _CLOCK.fullmatch(text, day.end())):
            break
    else:
        return None
    hour, minute, second, fraction, half, sign, hours, minutes, name = clock.groups()
    moment = _day(day.groupdict()).replace(
        hour=int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour or 0),
        minute=int(minute or 0),
        second=int(second or 0),
        microsecond=int((fraction or "").ljust(6, "0")[:6]),
    )
    if sign:
        return moment.replace(tzinfo=_offset(sign, hours, minutes))
    return _in_zone(moment, name, timezone) if name else moment


def _day(parts: dict[str, str]) -> datetime:
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    if "one" in parts:
        month, day = sorted((int(parts["one"]), int(parts["other"])))
        if month != day <= 12:
            raise ValueError("day and month could be either way round")
        return datetime(year, month, day)
    name = parts["month"]
    return datetime(year, int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1, int(parts["day"]))


def _in_zone(moment: datetime, name: str, timezone: str) -> datetime | None:
    for fold in (0, 1):  # the hour that comes twice has two names
        local = moment.replace(tzinfo=zone(timezone), fold=fold)
        if local.tzname() == name.upper():
            return local
    if name.upper() in _HOURS_AHEAD:
        return moment.replace(tzinfo=fixed_offset(timedelta(hours=_HOURS_AHEAD[name.upper()])))
    try:
        return moment.replace(tzinfo=zone(name if "/" in name else name.upper()))
    except BridgeError:
        return None


def _offset(sign: str, hours: str, minutes: str | None) -> tzinfo:
    return fixed_offset(int(sign + "1") * timedelta(hours=int(hours), minutes=int(minutes or 0)))
