import re
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_bridge.bridge.unattended.timetable import first_due, in_words, timetable
from atlas_bridge.config.loading import load
from atlas_bridge.config.schedule import Scheduled
from atlas_bridge.store.own_runs import OwnRun, Standing
from tests.logs import write
from tests.operations.running import LOG, cli, configure

HOURLY, NIGHTLY = Scheduled(every="1h"), Scheduled(cron="30 2 * * *")


def seconds(text):
    return datetime.fromisoformat(f"2026-{text}Z").timestamp()


@pytest.mark.parametrize(
    ("schedule", "last", "outcome", "due"),
    [
        (HOURLY, None, None, "03-10T12:00"),
        (HOURLY, "03-10T11:40", "succeeded", "03-10T12:40"),
        (HOURLY, "03-01T00:00", "succeeded", "03-10T12:00"),
        (HOURLY, "03-10T11:40", "failed", "03-10T12:00"),
        (HOURLY, "12-01T00:00", "succeeded", "03-10T13:00"),  # the clock was wrong
        (NIGHTLY, None, None, "03-11T02:30"),
        (NIGHTLY, "03-10T02:30", "succeeded", "03-11T02:30"),
        (NIGHTLY, "03-09T02:30", "succeeded", "03-10T12:00"),
        (NIGHTLY, "03-10T02:30", "unknown", "03-10T12:00"),
    ],
)
def test_a_restart_goes_on_from_the_last_run(schedule, last, outcome, due):
    run = last and OwnRun(1, "log", int(seconds(last) * 1000), 5, outcome, None, {}, ())
    assert first_due(schedule, Standing(last=run), seconds("03-10T12:00")) == seconds(due)


def test_a_nightly_run_keeps_its_local_time_and_misses_no_night_of_a_year():
    schedule = Scheduled(cron="30 2 * * *", cron_timezone="Europe/Amsterdam")
    times = [seconds("01-01T00:00")]
    while times[-1] < seconds("12-31T00:00"):
        times.append(schedule.after(times[-1] + 0.3))
    assert {seconds("01-15T01:30"), seconds("07-15T00:30")} <= set(times)
    assert len({when // 86400 for when in times}) == 365


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.sampled_from(["* * * * *", "*/15 * * * *", "30 2 * * *", "0 0 29 2 *", "@weekly", "0 9-17 * * mon-fri"]),
    st.sampled_from(["UTC", "Europe/Amsterdam", "Australia/Lord_Howe", "America/Santiago"]),
    st.floats(1.7e9, 2e9),
)
def test_the_next_time_is_always_later(cron, zone, start):
    schedule = Scheduled(cron=cron, cron_timezone=zone)
    assert start < schedule.after(start) < schedule.after(schedule.after(start))


@pytest.mark.parametrize(
    ("schedule", "message"),
    [
        ({"cron": "0 0 31 2 *"}, "a time that exists"),
        ({"cron": "* * * * * *"}, "write minute, hour"),
        ({"cron": "@reboot"}, "write minute, hour"),
        ({"cron": "nightly"}, "write minute, hour"),
        ({"cron": "@daily", "every": "1h"}, "both"),
        ({"cron": "@daily", "cron_timezone": "Mars"}, "no such time zone"),
        ({"cron_timezone": "UTC"}, "needs a `cron`"),
        ({"every": "0s"}, "greater than"),
    ],
)
def test_a_wrong_schedule_is_refused_with_its_line(schedule, message):
    configure({"log": LOG | schedule})
    assert re.search(rf"atlas-bridge.yml:\d+.*{message}", cli("run", status=2).stderr)


def test_the_manuals_schedules_load():
    page = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
    write("atlas-bridge.yml", re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert {item.name: in_words(one) for item, one in timetable(load(None).settings).items()} == {
        "query-log": "every 5m",
        "lake": "cron 30 2 * * * (Europe/Amsterdam)",
        "pull": "every 6h",
    }
