from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.times import parse_time

MOMENT = 1773461707_000  # 2026-03-14 04:15:07 UTC
seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    "value",
    [
        "2026-03-14T04:15:07.120Z",
        "2026-03-14 04:15:07.12 UTC",
        "2026-03-14 04:15:07.120 Z",
        "2026-03-14 04:15:07,120456789",
        "2026-03-13 20:15:07.120 -0800",
        "2026-03-14 09:45:07.120+05:30",
        "2026-03-14 07:15:07.120 +03",
        "2026-03-14 05:15:07.120 CET",
        "2026-03-14 05:15:07.120 Europe/Berlin",
        "14-MAR-26 04.15.07.120000 AM",
        "13-MAR-26 11.15.07.120000 PM -05:00",
        "Sat, 14 Mar 2026 04:15:07:120",
        1773461707.12,
        "1773461707.12",
        "1.77346170712E9",
        1773461707120,
        Decimal(1773461707120000),
        "1773461707120000000",
        datetime(2026, 3, 14, 4, 15, 7, 120000),
    ],
)
def test_milliseconds(value):
    assert parse_time(value) == MOMENT + 120


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14/04:15:07",
        " 2026/3/14 4:15:07 ",
        "14.03.2026 04:15:07",
        "14/03/2026 04:15:07",
        "3/14/26 4:15:07 AM",
        "March 14, 2026, 4:15:07 am",
        "14/Mar/2026:04:15:07 +0000",
        "20260314T041507Z",
        "20260314041507",
    ],
)
def test_seconds(text):
    assert parse_time(text) == MOMENT


@pytest.mark.parametrize(
    "value",
    [None, "", "soon", True, 5, -1, float("nan"), 10**30, [], "01/02/2026 10:00", "2026-13-01", "2026-03-14 04:15 IST"],
)
def test_what_is_no_time_or_could_be_two(value):
    assert parse_time(value) is None


def test_the_zone_applies_only_to_times_that_name_none():
    assert parse_time("2026-03-14 05:15:07", "Europe/Berlin") == MOMENT
    assert parse_time("2026-03-14 09:45:07", "+05:30") == MOMENT
    assert parse_time("2026-03-14 04:15:07 UTC", "Europe/Berlin") == MOMENT
    assert parse_time(date(2026, 3, 14), "Europe/Berlin") == parse_time("2026-03-13T23:00Z")


def test_the_zone_settles_an_abbreviation():
    assert parse_time("2026-03-14 09:45:07 IST", "Asia/Kolkata") == MOMENT
    assert parse_time("2026-03-14 12:15:07 CST", "Asia/Shanghai") == MOMENT


def test_an_unknown_zone_is_refused():
    with pytest.raises(BridgeError, match="Mars/Olympus"):
        parse_time("2026-03-14 04:15:07", "Mars/Olympus")


@seeded
@given(st.integers(10**9, 4 * 10**9), st.integers(-720, 720), st.sampled_from(["%F %T %z", "%d %b %Y %I:%M:%S %p %z"]))
def test_round_trip(seconds, offset, layout):
    moment = datetime.fromtimestamp(seconds, UTC).astimezone(timezone(timedelta(minutes=offset)))
    assert parse_time(moment.strftime(layout)) == seconds * 1000


@seeded
@given(st.from_regex(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}[ T][0-9:.+APMZ -]{0,20}", fullmatch=True))
def test_no_text_raises(text):
    assert isinstance(parse_time(text), int | None)
