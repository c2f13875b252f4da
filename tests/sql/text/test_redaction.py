from pathlib import Path

import pytest

from atlas_bridge.sql.text import conceal, redact, redact_expression
from atlas_bridge.sql.text.redaction import MAX_REDACTED

LINES = Path(__file__).with_name("secrets.txt").read_text(encoding="utf-8").splitlines()[1:]


@pytest.mark.parametrize("line", LINES)
def test_nothing_survives_wherever_the_statement_is_cut(line):
    dialect, whole = line.replace("<newline>", "\n").split(" | ", 1)
    for end in range(len(whole) + 1):
        sql = whole[:end]
        redacted = redact(sql, dialect)
        assert "private" not in redacted
        assert "777" not in redacted
        for text in (redacted, redact(sql, dialect, keep_literals=True), conceal(sql, dialect)):
            assert "hush" not in text


@pytest.mark.parametrize(
    ("dialect", "sql", "redacted"),
    [
        ("postgres", "/* a */ SELECT a - 1, -2 /* b */ FROM t -- c", "SELECT a - ?, ? FROM t"),
        ("postgres", "SELECT a::decimal(9, 2) FROM t GROUP BY 1", "SELECT a::decimal(9, 2) FROM t GROUP BY 1"),
        ("postgres", "SELECT a FROM t WHERE b IN (1, 'x', 3)", "SELECT a FROM t WHERE b IN (?)"),
        ("postgres", "INSERT INTO t VALUES (1, 'a'), (2, NULL)", "INSERT INTO t VALUES (?, ?)"),
        ("postgres", "SELECT password, token FROM u WHERE a = b", "SELECT password, token FROM u WHERE a = b"),
        ("postgres", "DO $x$ BEGIN SELECT 'a'; END $x$", "DO $x$ BEGIN SELECT ?; END $x$"),
        ("postgres", "COPY t FROM 'https://u:p@h/x.csv?sig=1'", "COPY t FROM 'https://h/x.csv'"),
        ("postgres", "SELECT 'O'Brien', a FROM t", "SELECT ?"),
        ("redshift", "UNLOAD ('SELECT ''a'' FROM t') TO 's3://b/p'", "UNLOAD ('SELECT ? FROM t') TO 's3://b/p'"),
        ("snowflake", "COPY INTO t FROM '@s/a b'", "COPY INTO t FROM '@s/a b'"),
        ("snowflake", "SELECT $1 FROM IDENTIFIER('d.t')", "SELECT $1 FROM IDENTIFIER('d.t')"),
        ("bigquery", "SELECT 1 FROM my-project-12.d.t", "SELECT ? FROM my-project-12.d.t"),
        ("spark", "CREATE TABLE t LOCATION 'abfss://c@a.net/p'", "CREATE TABLE t LOCATION 'abfss://c@a.net/p'"),
    ],
)
def test_what_tells_the_lineage_stays(dialect, sql, redacted):
    assert redact(sql, dialect) == redacted


def test_literals_and_comments_can_be_kept():
    sql = "SELECT 'a', 1 /* why */ FROM t WHERE password = {}"
    assert redact(sql.format("'b'"), "postgres", keep_literals=True) == sql.format("'***'")


def test_concealed_text_is_still_sql():
    sql = "SELECT a ->> 'k', 'x' FROM t /* c */ WHERE b = 5 AND secret = 's' ORDER BY 2"
    assert conceal(sql, "postgres") == "SELECT a ->> 'k', '' FROM t WHERE b = 0 AND secret = '' ORDER BY 2"


def test_a_concealed_statement_that_was_cut_short_still_is():
    assert conceal("DELETE FROM t WHERE a = 'x", "postgres") == "DELETE FROM t WHERE a = '"


def test_a_long_text_is_cut_without_showing_the_string_that_is():
    assert redact(f"SELECT '{'x' * MAX_REDACTED}' FROM t", "postgres", keep_literals=True) == "SELECT '***' ..."


@pytest.mark.parametrize(
    ("sql", "redacted"),
    [("SUM(t.a1) * b", "SUM(t.a1) * b"), ("-1", "?"), ("t.a + .5", "t.a + ?"), ("a = 'select b from c'", "a = ?")],
)
def test_expression(sql, redacted):
    assert redact_expression(sql, "postgres") == redacted


def test_a_string_that_is_selected_into_a_column_of_credentials_is_one():
    sql = "INSERT INTO t (d, api_key) SELECT f(d, 'day'), 'x7Gq' FROM u WHERE k = 'a' UNION SELECT d, 'y8Hr' FROM v"
    assert redact(sql, "postgres", keep_literals=True) == sql.replace("x7Gq", "***").replace("y8Hr", "***")
