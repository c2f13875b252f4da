import os
import select
import signal
import subprocess
import sys

import pytest

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sql import limits
from atlas_bridge.sql.analyse import analyse
from atlas_bridge.sql.effects import Table
from atlas_bridge.sql.guard import Guard
from tests.sql.text.envs import Names

PLAIN = "INSERT INTO t (a) SELECT b FROM u"
ENDLESS = f"SELECT {'DATE(' * 60}a{')' * 60} FROM t"  # the parser's time doubles with each level
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


class Meddling(Names):
    """Does something when it is asked about a table."""

    def __init__(self, action):
        super().__init__()
        self._action = action

    def table(self, parts):
        return self._action()


@pytest.fixture(scope="module")
def guard():
    with Guard() as guard:
        yield guard


def codes(analysis):
    return [problem.code for problem in analysis.problems]


def process(guard):
    return guard._child._process


def assert_works(guard):
    analysis = guard.analyse(PLAIN, Names())
    assert analysis == analyse(PLAIN, Names())
    assert analysis.effects[0].rows.inputs == {"u"}


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TEMPORARY TABLE t AS SELECT a FROM u",
        "COPY INTO t FROM @s/p",
        "SELECT a FROM IDENTIFIER($v)",
        "SELECT '\ud800' AS é FROM",
    ],
    ids=["new table", "stage", "variable", "odd letters"],
)
def test_the_child_asks_the_parent(guard, sql):
    assert guard.analyse(sql, Names("snowflake")) == analyse(sql, Names("snowflake"))


@pytest.mark.parametrize(
    ("query", "inputs", "columns"),
    [
        (" UNION ALL ".join(f"SELECT a FROM u{n}" for n in range(2000)), 2000, 1),
        (f"SELECT {', '.join(f'c{n}' for n in range(1000))} FROM u", 1, 1000),
        (f"SELECT a FROM u WHERE b IN ({', '.join(map(str, range(100_000)))})", 1, 1),
        (f"SELECT a FROM u WHERE {' OR '.join(['b = c'] * 5000)}", 1, 1),
        ("SELECT a FROM (" * 500 + "SELECT a FROM u" + ") x" * 500, 1, 1),
    ],
    ids=["union", "columns", "in", "or", "subqueries"],
)
def test_generated_sql_is_within_the_limits(guard, query, inputs, columns):
    analysis = guard.analyse(f"CREATE TABLE t AS {query}", Names())
    rows = analysis.effects[-1].rows
    assert (codes(analysis), len(rows.inputs), len(rows.columns)) == ([], inputs, columns)


def test_ten_megabytes_of_values(guard):
    sql = "INSERT INTO t (a, b) VALUES " + ", ".join(f"({n}, 'some text or other')" for n in range(330_000))
    assert len(sql) > 10_000_000
    analysis = guard.analyse(sql, Names())
    assert (codes(analysis), analysis.effects[0].target) == ([], "t")


def test_a_statement_past_a_limit_is_refused_before_any_child_starts():
    with Guard() as guard:
        assert codes(guard.analyse("SELECT " + "a," * limits.MAX_CHARACTERS, Names())) == ["too-large"]
        assert codes(guard.analyse("SELECT * FROM (" * 8000, Names())) == ["too-deep"]
        assert guard._child is None


def test_a_stack_overflow_costs_one_statement(guard):
    assert codes(guard.analyse(f"SELECT {'NOT ' * 600_000}a", Names())) in (["parser-crash"], ["too-deep"])
    assert_works(guard)


@posix
def test_a_crash_costs_one_statement(guard):
    def crash():
        process(guard).send_signal(signal.SIGSEGV)
        process(guard).wait()

    assert codes(guard.analyse(PLAIN, Meddling(crash))) == ["parser-crash"]
    assert_works(guard)


def test_a_child_that_was_killed_while_idle_costs_nothing(guard):
    assert_works(guard)
    process(guard).kill()
    assert_works(guard)


def test_a_hang_costs_one_statement():
    with Guard(eager=False, seconds=0.5) as guard:
        assert codes(guard.analyse(ENDLESS, Names())) == ["too-slow"]
        assert_works(guard)


@posix
def test_so_does_a_child_that_stands_still():
    def stop():
        process(guard).send_signal(signal.SIGSTOP)
        os.waitpid(process(guard).pid, os.WUNTRACED)
        return Table("t")

    with Guard(seconds=0.3) as guard:
        assert codes(guard.analyse(PLAIN, Meddling(stop))) == ["too-slow"]


@pytest.mark.parametrize("eager", [True, False])
def test_an_unexpected_exception_is_a_problem_that_quotes_nothing(eager):
    with Guard(eager=eager) as guard:
        [problem] = guard.analyse(PLAIN, Meddling(lambda: "private")).problems
        assert problem.code == "internal-error"
        assert "AttributeError" in problem.message
        assert_works(guard)


def test_an_error_of_the_env_is_the_callers(guard):
    def fail():
        raise BridgeError("no catalog")

    with pytest.raises(BridgeError, match="no catalog"):
        guard.analyse(PLAIN, Meddling(fail))
    assert_works(guard)


def test_a_lazy_guard_starts_a_child_only_for_a_risky_statement():
    with Guard(eager=False) as guard:
        assert_works(guard)
        assert guard._child is None
        assert codes(guard.analyse(f"SELECT {'(' * 200}a{')' * 200} FROM t", Names())) == []
        child = process(guard)
    assert child.returncode is not None


def test_a_child_that_cannot_start_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with pytest.raises(BridgeError, match="Cannot start"):
        Guard().analyse(PLAIN, Names())


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the time limit ends a busy orphan")
def test_a_busy_child_dies_with_its_parent_and_never_runs_the_main_script(tmp_path):
    script = tmp_path / "job.py"
    script.write_text(f"""
from atlas_bridge.sql.guard import Guard
from tests.sql.text.envs import Names
guard = Guard(seconds=100)
guard.analyse("SELECT 1", Names())
print(guard._child._process.pid, flush=True)
guard.analyse({ENDLESS!r}, Names())
""")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, env=environment) as parent:
        child = os.pidfd_open(int(parent.stdout.readline()))
        assert not select.select([child], [], [], 0.3)[0]
        parent.kill()
        assert select.select([child], [], [], 30)[0]
        os.close(child)
