import re
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_bridge.sql.dialects import DIALECTS
from atlas_bridge.sql.text import digits
from atlas_bridge.sql.text.digits import Keyer, plainly
from tests.sql.text.test_properties import junk

PIECES = (
    "select a1 from t2 | where x = 10| and y > 0.5| limit 0| limit 5| where 1 = 1| in (10, 2, 0)| in ('1', '20')|"
    " group by 1|, 'a 12'| /* 77 */| -- 5\n| from 's3://b/2026'| $1| 1e5| 0x1F| t.1|;| ; |\ngo 2\n| $a1$ 1; $a1$| é 3"
)
texts = st.lists(st.sampled_from(PIECES.split("|")) | junk, min_size=1, max_size=6).map("".join)
starts = st.sampled_from(["select ", "select ", "insert into t values (1) ", "copy t ", ""])
paddings = st.sampled_from(["", "", " ", "/* 1; */ ", "-- c\n", "\ufeff"])


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(starts, texts, st.sampled_from(DIALECTS), st.randoms(use_true_random=False), st.lists(paddings, min_size=1))
def test_whatever_digits_change_the_key_is_the_plain_one(start, text, dialect, rng, before):
    keyer = Keyer(dialect)
    for _ in range(25):
        changed = re.sub("[0-9]", lambda digit: rng.choice("012") if rng.random() < 0.2 else digit[0], start + text)
        sql = rng.choice(before) + changed
        assert keyer.keyed(sql) == plainly(sql, dialect)


@pytest.mark.parametrize(
    ("dialect", "known", "other"),
    [
        ("postgres", "select a from t where x in ('a', 15)", "select a from t where x in ('a', 05)"),
        ("postgres", "select a from t limit 5", "select a from t limit 0"),
        ("postgres", "select a from t ;", "/* ; */ select a from t ;"),
        ("tsql", "GO", "\nGO"),
    ],
)
def test_what_only_looks_alike_is_keyed_anew(dialect, known, other):
    keyer = Keyer(dialect)
    for sql in [known] * 3 + [other] * 3 + [known]:
        assert keyer.keyed(sql) == plainly(sql, dialect)


def test_data_is_passed_over_and_names_are_not():
    keyer = Keyer("snowflake")
    with mock.patch.object(digits, "plainly", side_effect=plainly) as slow:
        keys = {
            keyer.keyed(f"select a from t{n % 2} where id = {n} and day = '2026-03-{n % 28:02}';")[0][1]
            for n in range(100, 999)
        }
    assert len(keys) == 2
    assert slow.call_count < 8
