"""`verify --sql`: what SQL that has not run would break."""

import json

import pytest

from atlas_bridge import BridgeError
from tests.analysis.small import brief, built, command, configured, ran, rows
from tests.logs import write

LOAD = "insert into sales (city, revenue) select city, sum(amount) from orders where paid group by city"
SETTINGS = {
    "sensitive": {"columns": {"PII": ["orders.email"]}},
    "rules": {
        "private": {"type": "must_not_reach", "tag": "PII", "datasets": ["pub.*"], "allow": ["hashed"]},
        "acyclic": {"type": "no_cycles"},
    },
}
LEAK = "create table pub.leak as select email from orders"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("proposed")
    built(
        made,
        ran("create table orders (city text, amount int, paid boolean, email text, note text, old text)", "01-01"),
        ran("create table sales (city text, revenue int)", "01-01"),
        ran("select old from orders", "01-02", "olga"),
        LOAD,
        "create view best as select city, revenue from sales",
        "create table pub.known as select email from orders",
        "create table pub.hashes as select md5(email) as h from orders",
        ran("select revenue from best", "03-02", "ann"),
        **SETTINGS,
    )
    return made


def judged(folder, *statements, **options):
    return configured(folder, **SETTINGS).verify(sql=write("new.sql", ";\n".join(statements)), **options)


def broken(data):
    """Of each loss that breaks something: (its name, how it is needed, what is made with it)."""
    return [
        (brief(".".join(filter(None, (loss["dataset"], loss["column"])))), one["role"], brief(one["target"]))
        for loss in data["losses"]
        for one in loss["breaks"]
    ]


def anew(data):
    return [(rule["name"], one["where"]) for rule in data["rules"] for one in rule["violations"] if one["new"]]


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        (["alter table orders drop column note"], []),
        (["alter table orders drop column old"], []),
        (["alter table orders add column more int"], []),
        (["alter table orders drop column amount"], [("orders.amount", "reads", "sales")]),
        (["alter table orders drop column paid"], [("orders.paid", "reads", "sales")]),
        (['ALTER TABLE DW.S.ORDERS DROP note, "AMOUNT"'], [("orders.amount", "reads", "sales")]),
        (["alter table orders rename column amount to total"], [("orders.amount", "reads", "sales")]),
        (["alter table orders rename column amount to total", LOAD.replace("amount", "total")], []),
        (["alter table orders drop column note", "select note from orders"], [("orders.note", "proposed", None)]),
        (["alter table orders drop column paid", "alter table orders add column paid int"], []),
        (
            ["alter table sales drop column revenue"],
            [("sales.revenue", "reads", "best"), ("sales.revenue", "writes", "sales")],
        ),
        (["create or replace view best as select city from sales"], [("best.revenue", "query", None)]),
        (["create or replace view best as select revenue from sales"], []),
        (["drop view best"], [("best", "query", None)]),
        (["alter view best rename to top"], [("best", "query", None)]),
        (["drop table if exists sales"], [("sales", "reads", "best"), ("sales", "writes", "sales")]),
        (["drop table pub.known"], []),
        (["begin", "drop view best", "rollback"], [("best", "query", None)]),  # Snowflake commits DDL at once
    ],
    ids=lambda value: "; ".join(map(str, value))[:70],
)
def test_what_a_change_would_break(folder, statements, expected):
    data = judged(folder, *statements)
    assert broken(data) == expected
    assert data["ok"] == (not expected)


def test_a_break_names_its_line_and_those_downstream(folder):
    (loss,) = judged(folder, "select 1", "-- soon\nalter table orders rename column amount to total")["losses"]
    assert (loss["renamed_to"], brief(loss["downstream"]), loss["downstream_readers"]) == ("total", ["best"], ["ann"])
    assert loss["where"] == "new.sql:3"


def test_days_say_which_queries_count(folder):
    assert broken(judged(folder, "alter table orders drop column old", days=90)) == [("orders.old", "query", None)]


def test_a_dropped_schema_takes_its_tables(folder):
    assert ("best", "query", None) in broken(judged(folder, "drop schema s cascade"))


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        (["select email from orders"], []),
        (["create table pub.fine as select city, md5(email) as h from orders"], []),
        (["select 1", LEAK], [("private", "new.sql:2")]),
        (["create table pub.leak as select * from orders"], [("private", "new.sql:1")]),
        (["create table pub.leak clone orders"], [("private", "new.sql:1")]),
        (
            ["create temp table t as select email e from orders", "create table pub.x as select e from t"],
            [("private", "new.sql:2")],
        ),
        (["create or replace table pub.hashes as select email as h from orders"], [("private", "new.sql:1")]),
        (["update pub.hashes set h = o.email from orders o"], [("private", "new.sql:1")]),
        (["insert into orders (amount) select revenue from best"], [("acyclic", "new.sql:1")]),
    ],
    ids=lambda value: "; ".join(map(str, value))[:70],
)
def test_only_new_violations_fail(folder, statements, expected):
    data = judged(folder, *statements)
    assert anew(data) == expected
    assert data["ok"] == (not expected)


def test_one_copy_too_many_is_shown_by_the_path_of_the_new_one(folder):
    rules = {"few": {"type": "max_copies", "tag": "PII", "max": 2}}
    data = configured(folder, **SETTINGS | {"rules": rules}).verify(sql=write("new.sql", LEAK))
    assert anew(data) == [("few", "new.sql:1")]
    assert brief(data["rules"][0]["violations"][0]["path"]) == ["orders.email", "dw.pub.leak.email"]


def test_a_fix_is_told_and_the_store_is_left_as_it_was(folder):
    before = configured(folder, **SETTINGS).export()
    data = judged(folder, "create or replace table pub.known as select md5(email) as email from orders", LEAK)
    assert [one["dataset"] for one in data["rules"][0]["fixed"]] == ["dw.pub.known@wh"]
    assert configured(folder, **SETTINGS).export() == before


@pytest.mark.parametrize("sql", ["insert into pub.x selec email from from orders", "drop table {{ name }}"])
def test_sql_that_is_not_understood_does_not_pass(folder, sql):
    data = judged(folder, "select 1", sql)
    assert not data["ok"]
    assert [problem["where"] for problem in data["problems"] if problem["error"]] == ["new.sql:2"]


@pytest.mark.parametrize(
    ("statements", "warned"),
    [
        (["alter table ordres drop column amount"], True),
        (["alter table orders drop column amuont"], True),
        (["drop table dev.s.orders"], True),
        (["alter table ordres rename to o2"], True),
        (["drop table if exists ordres"], False),
        (["create table t (a int, b int)", "alter table t drop column a", "drop table t"], False),
        (["alter table orders drop constraint c", "alter table orders alter column note drop not null"], False),
        (["alter table pub.known rename to pub.other"], False),
    ],
)
def test_taking_away_what_the_store_never_saw_is_a_warning(folder, statements, warned):
    data = judged(folder, *statements, strict=True)
    assert [(one["code"], one["error"]) for one in data["problems"]] == [("not-in-graph", False)] * warned
    assert not (warned and data["ok"])


def test_a_column_that_oracle_sets_unused_is_lost(tmp_path):
    bridge = configured(tmp_path, connections={"wh": {"dialect": "oracle", "database": "dw"}})
    bridge.mine(write("log.sql", "create table a (x int, y int);\ncreate table b as select x from a;"), connection="wh")
    data = bridge.verify(sql=write("new.sql", "alter table a set unused (x)"))
    assert broken(data) == [("dw.a.x", "reads", "dw.b")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_as_editors_save_it(folder, tmp_path, encoding, ending):
    text = "-- café; it's new\nselect 1;\n\nalter table orders\n  drop column amount;\n"
    (tmp_path / "new.sql").write_bytes(text.replace("\n", ending).encode(encoding))
    data = configured(folder, **SETTINGS).verify(sql="new.sql")
    assert broken(data) == [("orders.amount", "reads", "sales")]
    assert data["losses"][0]["where"] == "new.sql:4"


def test_a_folder_runs_in_the_order_of_its_numbers(folder):
    write("steps/V2__drop.sql", "alter table orders drop column paid")
    write("steps/V10__add.sql", "alter table orders add column paid int")
    assert configured(folder, **SETTINGS).verify(sql="steps")["ok"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sql": "missing.sql"}, "Cannot read missing.sql"),
        ({"sql": "empty.sql"}, "no SQL statement in empty.sql"),
        ({"sql": "empty.sql", "connection": "hw"}, "no connection `hw`"),
    ],
)
def test_what_cannot_be_judged_is_refused(folder, options, message):
    write("empty.sql", "-- nothing\n")
    with pytest.raises(BridgeError, match=message):
        configured(folder, **SETTINGS).verify(**options)


def test_the_command_reads_standard_input(folder):
    configured(folder, **SETTINGS)
    result = command(folder, "verify", "--sql", "-", input="alter table orders drop column amount")
    assert result.exit_code == 1
    assert "BREAKS standard input:1: the column amount of dw.s.orders@wh goes." in result.output
    result = command(folder, "verify", "--json", "--sql", "-", input="alter table orders drop column note")
    assert (result.exit_code, json.loads(result.stdout)["ok"]) == (0, True)


def test_one_job_is_not_the_new_version_of_another_on_the_same_tables(tmp_path):
    sales = "insert into ledger (id, v) select id, amount from orders"
    refunds = "insert into ledger (id, v) select id, -refund from orders where refund > 0"
    built(tmp_path, "create table orders (id int, amount int, refund int, back int)", sales, refunds)
    drop, breaks = "alter table orders drop column refund", [("orders.refund", "reads", "ledger")]
    assert broken(judged(tmp_path, drop, sales)) == breaks
    assert broken(judged(tmp_path, drop, sales.replace("amount", "abs(amount)"))) == breaks
    assert broken(judged(tmp_path, drop, refunds.replace("refund", "back"))) == []


def test_statements_that_touch_one_table_need_it(tmp_path):
    log = (
        ran("create table events (id int, what text, seen int, old int, spare int)", "01-01"),
        ran("insert into events (id, what) values (1, 'a')", "08-01", "app"),
        ran("update events set seen = 1", "08-01", "app"),
        ran("delete from events where old = 1", "08-02", "app"),
        ran("select id from other", "08-03"),
    )
    bridge = built(tmp_path, *log)
    needed = [
        c for c in ("what", "seen", "old", "spare") if broken(judged(tmp_path, f"alter table events drop column {c}"))
    ]
    assert needed == ["what", "seen", "old"]
    assert set(broken(judged(tmp_path, "drop table events"))) == {("events", "changes", None)}
    assert rows(bridge.report("orphans"), "orphans", "advice") == ["review: it is still being loaded"]
    assert rows(bridge.report("profile", "events"), "writers", "user", "runs") == [("app", 3)]


@pytest.mark.parametrize(
    "statement",
    [
        "merge into t using a on t.id = a.n when matched then update set x = a.x",
        "delete from t where id = 1",
        "insert into t (id, x) values (1, 2)",
    ],
)
def test_a_write_that_uses_its_own_table_does_not_count_if_the_sql_holds_its_new_version(tmp_path, statement):
    built(tmp_path, "create table t (id int, x int)", statement)
    rename = "alter table t rename column id to k"
    assert broken(judged(tmp_path, rename)) == [("t.id", "changes", None)]
    assert [role for _, role, _ in broken(judged(tmp_path, rename, statement))] == ["proposed"]
    assert broken(judged(tmp_path, rename, statement.replace("id", "k"))) == []


def test_an_earlier_wording_of_a_job_goes_with_it(tmp_path):
    load = "insert into t (id, x) select id, x from a"
    built(tmp_path, "create table t (id int, x int)", load, *(ran(f"{load} where id > 0", f"03-0{n}") for n in (2, 3)))
    assert (
        broken(judged(tmp_path, "alter table t drop column x", "insert into t (id) select id from a where id > 0"))
        == []
    )
