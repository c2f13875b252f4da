"""Values outlast the way that they came by."""

import random
from datetime import date, timedelta

import pytest

from tests.analysis.small import built, configured, ran, rows
from tests.logs import write

SETTINGS = {
    "sensitive": {"columns": {"PII": ["raw.email"]}},
    "rules": {"private": {"type": "must_not_reach", "tag": "PII", "datasets": ["pub"], "allow": ["hashed"]}},
}
RAW = ran("create table raw (id int, email text)", "01-01", "ann")
STAGE = "create or replace table stage as select id, email from raw"
HASH = "create or replace table stage as select id, md5(email) as email from raw"
COPY = "create or replace table pub as select id, email from stage"
APPEND = "insert into pub (id, email) select id, email from stage"
HASHING = [(HASH, f"0{month}-01") for month in (4, 5, 6)]


def store(folder, *steps):
    return built(folder, RAW, *(ran(*step) for step in steps), **SETTINGS)


def held(bridge):
    copies = rows(bridge.report("sensitive"), "copies", "dataset", "form", "use")
    return {dataset: form for dataset, form, use in copies if use != "gone"}


@pytest.mark.parametrize(
    ("steps", "form"),
    [
        ([(COPY, "03-02")], "verbatim"),
        ([(COPY, "03-02"), (COPY, "04-02")], "hashed"),
        ([(COPY, "04-02")], "hashed"),
        ([(APPEND, "03-02"), (APPEND, "05-02")], "verbatim"),
        ([(APPEND, "04-02"), (APPEND, "05-02")], "hashed"),
        ([(APPEND, "03-02"), ("truncate table pub", "05-01"), (APPEND, "05-02")], "hashed"),
        ([("create view pub as select email from stage", "03-02")], "hashed"),
        (
            [("create view v as select email from stage", "03-02"), ("create table pub as select * from v", "03-03")],
            "verbatim",
        ),
        (
            [("create or replace table mid as select * from stage", day) for day in ("03-02", "04-20")]
            + [("create table pub as select * from mid", "04-10")],
            "verbatim",
        ),
    ],
)
def test_a_copy_keeps_the_form_that_its_source_had_when_it_was_made(tmp_path, steps, form):
    bridge = store(tmp_path, (STAGE, "03-01"), *steps, *HASHING)
    assert (held(bridge)["stage"], held(bridge)["pub"], bridge.verify()["ok"]) == ("hashed", form, form == "hashed")


@pytest.mark.parametrize("dropped", [["stage"], ["raw"], ["raw", "stage"]])
def test_pruning_hides_no_copy(tmp_path, dropped):
    bridge = store(
        tmp_path, (STAGE, "03-01"), (COPY, "03-02"), *((f"drop table {name}", "03-09", "bo") for name in dropped)
    )
    assert bridge.prune(confirm=True).exit_status() == 0
    assert held(bridge)["pub"] == "verbatim"
    [violation] = bridge.verify()["rules"][0]["violations"]
    middle = "dw.s.stage.email@wh" + (" (until 2026-03-09)" if "stage" in dropped else "")
    assert violation["path"] == ["dw.s.raw.email@wh", middle, "dw.s.pub.email@wh"]


@pytest.mark.parametrize("user", ["etl", "another"])
def test_a_column_that_is_dropped_is_gone_and_its_copies_are_not(tmp_path, user):
    bridge = store(
        tmp_path, (STAGE, "03-01"), (COPY, "03-01"), ("alter table stage drop column email", "03-01 11:00", user)
    )
    assert (held(bridge), bridge.verify()["ok"]) == ({"pub": "verbatim"}, False)
    bridge.mine(write("more.jsonl", ran("alter table pub drop column email", "03-05", "bo")), connection="wh")
    assert (held(bridge), bridge.verify()["ok"]) == ({}, True)


def test_a_renamed_column_holds_what_it_held(tmp_path):
    renaming = "alter table stage rename column email to contact", "03-05", "bo"
    bridge = store(tmp_path, (STAGE, "03-01"), renaming, ("create table pub as select contact from stage", "03-06"))
    assert (held(bridge), bridge.verify()["ok"]) == ({"stage": "verbatim", "pub": "verbatim"}, False)


@pytest.mark.parametrize(
    ("sql", "ok"),
    [
        ("alter table stage rename to pub; create table stage like pub", False),
        (f"{COPY}; {HASH}", False),
        (f"{HASH}; {COPY}", True),
        ("create table pub clone stage; drop table stage; create table stage (id int)", False),
        (f"create view pub as select email from stage; {HASH}", True),
    ],
)
def test_proposed_sql_is_judged_in_its_order(tmp_path, sql, ok):
    store(tmp_path, (STAGE, "03-01"))
    rule = SETTINGS["rules"]["private"] | {"may_match_nothing": True}
    judged = configured(tmp_path, **SETTINGS | {"rules": {"private": rule}}).verify(sql=write("new.sql", sql))
    assert (judged["rules"][0]["status"] == "passed") == ok


@pytest.mark.parametrize("seed", range(15))
def test_no_value_that_a_random_history_leaves_is_missed_or_called_more_hidden(tmp_path, seed):
    """The tables are played through, each holding a set of forms."""
    chance, tables = random.Random(seed), ["raw", "a", "b", "c", "d"]
    holds, steps = {name: set() for name in tables} | {"raw": {"verbatim"}}, []
    for day in range(3, 330, 17):
        source, target, hashing = chance.choice(tables), chance.choice(tables[1:]), chance.random() < 0.3
        query = f"select {'md5(email) as email' if hashing else 'email'} from {source}"
        taken = {"hashed"} if hashing and holds[source] else holds[source]
        sql, holds[target] = chance.choice(
            [
                *[(f"create or replace table {target} as {query}", taken)] * 3,
                *[(f"insert into {target} (email) {query}", holds[target] | taken)] * 2,
                (f"truncate table {target}", set()),
            ]
        )
        steps.append((sql, f"{date(2026, 1, 1) + timedelta(day):%m-%d}"))
    found = held(store(tmp_path, *steps))
    for name in tables[1:]:
        allowed = ["verbatim"] if "verbatim" in holds[name] else ["verbatim", "transformed", "hashed"]
        assert not holds[name] or found.get(name) in allowed, (name, steps)


def test_a_column_that_is_hashed_and_dropped_in_a_table_built_aside_does_not_arrive(tmp_path):
    steps = (
        "create table pub_new as select id, email from raw",
        "alter table pub_new add column h text",
        "update pub_new set h = sha2(email)",
        "alter table pub_new drop column email",
        "alter table pub_new rename to pub",
    )
    assert store(tmp_path, *((sql, "03-01") for sql in steps)).verify()["ok"]
