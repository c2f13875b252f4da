import pytest

from atlas_bridge.sql.facts import Defined, Dropped, Undone
from tests.sql.session.logs import HOUR, Log

BUILD = "CREATE TABLE x_new AS SELECT a FROM src"


def test_a_table_built_aside_leaves_one_edge_under_the_ticket_of_its_build():
    log = Log()
    log.run(BUILD, "ALTER TABLE x RENAME TO x_old", "ALTER TABLE x_new RENAME TO x", "DROP TABLE x_old")
    assert log.edges == ["src -> x"]
    assert [(flowed.ticket, flowed.flow.operation) for flowed in log.flows] == [((1,), "CTAS")]
    assert log.tables == {"x": True}
    assert Dropped("x_new", scaffolding=True) in log.facts


def test_inside_a_transaction_nothing_needs_taking_back():
    log = Log()
    log.run("BEGIN", BUILD, "DROP TABLE x", "ALTER TABLE x_new RENAME TO x", "COMMIT")
    assert log.edges == ["src -> x"]
    assert not any(isinstance(fact, Undone) for fact in log.facts)


@pytest.mark.parametrize("session", ["s", None])
def test_the_cycle_can_repeat_after_a_first_plain_build(session):
    log = Log()
    log.run("CREATE TABLE x AS SELECT a FROM first", session=session)
    for _ in range(2):
        log.run(BUILD, "ALTER TABLE x RENAME TO x_old", "ALTER TABLE x_new RENAME TO x", session=session)
        log.run("DROP TABLE x_old", session=session)
    assert log.edges == ["first -> x", "src -> x", "src -> x"]
    assert log.tables == {"x": True}


def test_a_backup_can_be_dropped_by_another_session():
    log = Log()
    log.run(BUILD, "ALTER TABLE x RENAME TO x_bak", "ALTER TABLE x_new RENAME TO x")
    assert log.edges == ["src -> x", "x -> x_bak"]
    log.run("DROP TABLE x_bak", session="cleaner")
    assert log.edges == ["src -> x"]


def test_a_deep_copy_leaves_no_cycle():
    log = Log("redshift", {"x": ["a"]})
    log.run("ALTER TABLE x RENAME TO x_old", "CREATE TABLE x (a int)", "INSERT INTO x SELECT * FROM x_old")
    log.run("DROP TABLE x_old")
    log.run("CREATE TABLE x_new AS SELECT * FROM x", "DROP TABLE x", "ALTER TABLE x_new RENAME TO x")
    assert (log.edges, log.tables) == ([], {"x": True})


def test_readers_of_the_scaffolding_read_the_final_table():
    log = Log()
    log.run(BUILD, "INSERT INTO audit (n) SELECT count(a) FROM x_new", "CREATE TEMP TABLE t AS SELECT a FROM x_new")
    log.run("ALTER TABLE x_new RENAME TO x", "INSERT INTO y (a) SELECT a FROM t")
    assert log.edges == ["src -> x", "x -> audit", "x -> y"]


def test_a_swap_with_a_new_table_leaves_one_edge():
    log = Log("snowflake")
    log.run(BUILD, "ALTER TABLE x SWAP WITH x_new", "DROP TABLE x_new")
    assert (log.edges, log.tables) == (["src -> x"], {"x": True})


def test_a_swap_finds_the_new_table_when_both_were_just_created():
    log = Log("snowflake")
    log.run("CREATE TABLE IF NOT EXISTS x (a int)", BUILD, "ALTER TABLE x SWAP WITH x_new")
    assert log.edges == ["src -> x"]


def test_established_tables_swap_with_a_flow_each_way():
    log = Log("snowflake", {"a": ["p"], "b": ["q"]})
    log.run("ALTER TABLE a SWAP WITH b")
    assert log.edges == ["a -> b", "b -> a"]
    assert log.catalog.lookup("a").columns[0].name == "q"


def test_tables_that_trade_places_through_a_third_name():
    log = Log("mysql")
    log.run("RENAME TABLE a TO tmp, b TO a, tmp TO b")
    assert (log.edges, log.tables) == (["a -> b", "b -> a"], {"a": True, "b": True})


def test_a_plain_rename_is_a_flow_that_a_later_drop_does_not_erase():
    log = Log(tables={"a": ["p"]})
    log.run("ALTER TABLE a RENAME TO b", "DROP TABLE b")
    (flowed,) = log.flows
    assert (flowed.flow.operation, [column.name for column in flowed.flow.rows.columns]) == ("RENAME", ["p"])
    assert log.tables == {"a": False, "b": False}


@pytest.mark.parametrize(
    ("between", "renamer"),
    [({"session": "other"}, {}), (None, {"session": "other"}), (None, {"session": None, "time": 30 * HOUR})],
)
def test_a_table_that_others_used_or_that_lasted_is_not_scaffolding(between, renamer):
    log = Log()
    log.run("CREATE TABLE draft AS SELECT a FROM src", session=None if "time" in renamer else "s", time=0)
    if between:
        log.run("INSERT INTO draft SELECT a FROM src", **between)
    log.run("ALTER TABLE draft RENAME TO x", **renamer)
    assert set(log.edges) == {"src -> draft", "draft -> x"}


@pytest.mark.parametrize("sessions", ["ssss", "abcd", [None] * 4])
@pytest.mark.parametrize("kind", ["TABLE", "VIEW"])
def test_dbt_scaffolding_never_reaches_the_graph(sessions, kind):
    log = Log()
    statements = [
        f"CREATE {kind} m.x__dbt_tmp AS SELECT a FROM raw.src",
        "ALTER TABLE m.x RENAME TO x__dbt_backup",
        "ALTER TABLE m.x__dbt_tmp RENAME TO x",
        f"DROP {kind} IF EXISTS m.x__dbt_backup CASCADE",
    ]
    for sql, session in zip(statements, sessions, strict=True):
        log.run(sql, session=session)
    defined, flowed = log.facts
    assert (defined.table, defined.kind, flowed.ticket) == ("m.x", kind.lower(), (1,))
    assert log.edges == ["raw.src -> m.x"]
    assert log.save() == {}


@pytest.mark.parametrize(("dialect", "kind"), [("athena", "TABLE"), ("snowflake", "TEMPORARY VIEW")])
def test_dbt_incremental_runs_across_sessions_have_one_shape(dialect, kind):
    log = Log(dialect)
    for run in ("_20260101", "_20260102"):
        log.run(f"CREATE {kind} m.x__dbt_tmp{run} AS SELECT a FROM raw.src", session="one" + run)
        log.run(f"INSERT INTO m.x (a) SELECT a FROM m.x__dbt_tmp{run}", session="two" + run)
    assert log.edges == ["raw.src -> m.x"] * 2
    assert len({flowed.flow.shape for flowed in log.flows}) == 1


def test_a_renamed_column_is_defined_anew():
    log = Log(tables={"a": ["p", "q"]})
    (fact,) = log.run("ALTER TABLE a RENAME COLUMN p TO r").facts
    assert isinstance(fact, Defined)
    assert [column.name for column in fact.columns] == ["r", "q"]
    assert log.catalog.lookup("a").columns == fact.columns


@pytest.mark.parametrize("built", ["x_new", "tmp_x", "x_20260301"])
def test_a_table_named_for_its_place_may_be_built_by_several_sessions(built):
    log = Log()
    log.run(f"CREATE TABLE {built} (a int)", session="one")
    log.run("BEGIN", f"INSERT INTO {built} SELECT a FROM src", "COMMIT", session="two")
    log.run("DROP TABLE x", f"ALTER TABLE {built} RENAME TO x", session="three")
    assert (log.edges, log.tables) == (["src -> x"], {"x": True})


def test_a_rename_does_not_release_what_another_session_has_not_committed():
    log = Log()
    log.run("CREATE TABLE x_new (a int)", "BEGIN", "INSERT INTO x_new SELECT a FROM src", session="one")
    log.run("ALTER TABLE x_new RENAME TO x", session="two")
    log.run("ROLLBACK", session="one")
    assert log.edges == ["x_new -> x"]


@pytest.mark.parametrize(("second", "replaces"), [("more", [True, False]), ("x", [False])])
def test_a_table_put_in_place_replaces_the_old_one_unless_it_took_its_rows(second, replaces):
    log = Log()
    log.run("CREATE TABLE x_new (a int)", *(f"INSERT INTO x_new SELECT a FROM {name}" for name in ("src", second)))
    log.run("DROP TABLE x", "ALTER TABLE x_new RENAME TO x")
    assert [flowed.flow.replaces for flowed in log.flows] == replaces


def scratch_job(name):
    return (
        f"CREATE TABLE {name} AS SELECT sum(v) AS a FROM src",
        f"INSERT INTO x (total) SELECT a FROM {name}",
        f"DROP TABLE {name}",
    )


@pytest.mark.parametrize(
    ("name", "sessions", "folded"),
    [
        ("tmp_sums", "sss", True),
        ("scratch.sums", "sss", True),
        ("sums_1a2b3c4d", "abc", True),
        ("sums_20260301", [None] * 3, True),
        ("sums", "sss", False),
        ("tmp_sums", "ssz", False),
        ("tmp_sums", [None] * 3, False),
    ],
)
def test_an_ordinary_table_that_served_as_a_temporary_one_is_folded_when_dropped(name, sessions, folded):
    log = Log()
    for sql, session in zip(scratch_job(name), sessions, strict=True):
        log.run(sql, session=session)
    assert set(log.edges) == ({"src -> x"} if folded else {f"src -> {name}", f"{name} -> x"})
    assert (name in log.tables) != folded


@pytest.mark.parametrize(
    "between", ["TRUNCATE TABLE tmp_sums", "CREATE TEMP TABLE kept AS SELECT a FROM tmp_sums", "DELETE FROM tmp_sums"]
)
def test_a_scratch_table_stays_when_folding_could_join_the_wrong_tables(between):
    log = Log()
    build, use, drop = scratch_job("tmp_sums")
    log.run(build, use, between, "INSERT INTO tmp_sums SELECT b FROM other", "INSERT INTO y SELECT a FROM tmp_sums")
    log.run(drop)
    assert log.edges == ["other -> tmp_sums", "src -> tmp_sums", "tmp_sums -> x", "tmp_sums -> y"]


@pytest.mark.parametrize(
    "job",
    [
        "; ".join(scratch_job("sums_{run}")),
        "CREATE TABLE x_{run} AS SELECT a FROM src; DROP TABLE x; ALTER TABLE x_{run} RENAME TO x",
        "CREATE TEMP TABLE t_{run} AS SELECT a FROM src; INSERT INTO x (a) SELECT t_{run}.a FROM t_{run}",
    ],
)
def test_names_that_change_with_each_run_leave_one_shape(job):
    log = Log()
    log.run(*(job.format(run=run) for run in ("1767225600", "9f86d081884c")))
    assert log.edges == ["src -> x"] * 2
    assert len({flowed.flow.shape for flowed in log.flows}) == 1
