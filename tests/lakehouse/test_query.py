import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from atlas_bridge.cli import main
from atlas_bridge.lakehouse.tables import TABLES
from tests.lakehouse.lakes import declare, export, rows, state
from tests.operations.running import cli

TEXT = '=SUM(1)\x1b[2J [red]ünï[/] "quoted",\nnext'


@pytest.fixture
def exported():
    declare("b", b=TEXT)
    return export(format="parquet")


def ask(*arguments, status=0):
    return cli("lakehouse", "query", *arguments, status=status)


def test_text_stays_text_in_every_format(exported):
    sql = "select description from assets where asset_name = 'b'"
    answer = json.loads(ask(sql, "--json").stdout)
    assert (answer["rows"], answer["exported_at"]) == ([{"description": TEXT}], exported["exported_at"])
    cells = list(csv.reader(io.StringIO(ask(sql, "--format", "csv").stdout)))
    assert cells == [["description"], ["'" + TEXT.replace("\x1b", "\\x1b")]]
    shown = ask(sql).stdout
    assert "[red]ünï[/]" in shown
    assert "\x1b" not in shown


def test_results_of_any_shape(exported):
    sql = "select 1 a, 2 a, 1.50, 'nan'::double, date '2026-03-01', to_timestamp(0), [1], {'k': null}, sum(2)"
    assert rows(sql) == [(1, 2, 1.5, "nan", "2026-03-01", "1970-01-01T00:00:00Z", [1], {"k": None}, 2)]
    assert rows("show tables") == [(name,) for name in sorted(TABLES)]
    for source in ('GOLD."Lineage_Edges"', "lineage_edges", "query_table('gold.lineage' || '_edges')"):
        assert rows(f"select count(*) from {source}") == [(1,)]
    many = ask("from range(2500)")
    assert (len(many.stdout.splitlines()), "2,500 rows" in many.stderr) == (101, True)
    piped = CliRunner().invoke(main, ["lakehouse", "query", "--format", "csv"], input="-- all\nfrom range(2500);\n")
    assert piped.stdout.split() == ["range", *map(str, range(2500))]


def test_what_cannot_be_answered_is_explained_and_nothing_is_written(exported):
    for arguments, said in [
        (["delete from gold.assets"], "Give one SELECT"),
        (["select 1; select 2"], "Give one SELECT"),
        (["copy gold.assets to 'out.csv'"], "Give one SELECT"),
        (["explain analyze copy gold.assets to 'out.csv'"], "disabled"),
        (["from read_text('lineage.yml')"], "disabled"),
        (["pivot gold.assets on status"], "must list its values"),
        (["selec 1"], "The query failed"),
        (["from gold_asset"], 'Did you mean "gold.assets"'),
        (["select 1", "--as-of", "yesterday"], "Write the time like"),
        (["select 1", "--as-of", "1d"], "plain Parquet keeps only the newest"),
        (["select 1", "--location", "elsewhere"], "There is no export in"),
    ]:
        assert said in " ".join(ask(*arguments, status=2).output.split())
    assert not Path("out.csv").exists()
    assert not Path("elsewhere").exists()
    assert state() == "b"
