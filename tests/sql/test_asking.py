from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_bridge.model.graph import Column
from atlas_bridge.sql import asking
from atlas_bridge.sql.analyse import analyse
from atlas_bridge.sql.child import Child
from atlas_bridge.sql.effects import Table
from atlas_bridge.sql.guard import Guard
from tests.sql.text.envs import Names

STATEMENTS = [
    "INSERT INTO a SELECT * FROM b JOIN c USING (x)",
    "INSERT INTO b SELECT * FROM IDENTIFIER($v), a",
    "CREATE TABLE c AS SELECT y FROM IDENTIFIER($v)",
    "COPY INTO a FROM (SELECT $1 FROM @s)",
    "SELECT * FROM c, b, a",
]


class World(Names):
    """Notes what it is asked."""

    def __init__(self, columns, variable="a"):
        super().__init__("snowflake")
        self._columns, self._variable, self.asked = columns, variable, {}

    def table(self, parts):
        self.asked[parts] = None
        return Table(parts[-1], tuple(map(Column, self._columns.get(parts[-1], "x"))))

    def variable(self, name):
        self.asked[name] = None
        return self._variable


@pytest.fixture(scope="module")
def guard():
    with Guard() as guard:
        yield guard


columns = st.dictionaries(st.sampled_from("abc"), st.sampled_from(["xy", "yx"]), max_size=2)
turns = st.tuples(st.sampled_from(STATEMENTS), columns, st.sampled_from(["a", "a", "d", None]))


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(turns, min_size=3, max_size=10), st.sampled_from([0, 40, 1000]))
def test_whatever_changed_the_same_is_asked_and_the_same_comes_out(guard, turns, room):
    with mock.patch.object(asking, "_MAX_REMEMBERED", room):
        for sql, *facts in turns:
            near, far = World(*facts), World(*facts)
            assert guard.analyse(sql, far) == analyse(sql, near)
            assert list(far.asked) == list(near.asked)


def test_a_known_answer_is_not_waited_for_and_one_that_changes_costs_one_restart():
    counts = []
    with Guard() as guard, mock.patch.object(Child, "_exchange", autospec=True, side_effect=Child._exchange) as sent:
        guard.analyse("SELECT 1", World({}))
        for names in ("xy", "xy", "yx", "xy", "yx"):
            sent.reset_mock()
            guard.analyse("SELECT * FROM c, b, a", World({"b": names}))
            counts.append(sent.call_count)
    assert counts == [4, 1, 5, 2, 2]


def test_nothing_is_assumed_for_a_long_statement(guard):
    sql = " UNION ALL ".join(["SELECT * FROM long"] * 500)
    guard.analyse("SELECT * FROM long", World({}))
    with mock.patch.object(Child, "_exchange", autospec=True, side_effect=Child._exchange) as sent:
        guard.analyse(sql, World({}))
    assert sent.call_count == 2
