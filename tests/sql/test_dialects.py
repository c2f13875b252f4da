from sqlglot.dialects.dialect import Dialects

from atlas_bridge.sql.dialects import DIALECTS


def test_the_dialects_are_sqlglots():
    assert list(DIALECTS) == sorted(dialect.value or "generic" for dialect in Dialects)
