"""Every example in the manual is run, or where it needs a server of the reader's, checked against the interface."""

import json
import re
import shlex
from pathlib import Path

import click
import pytest
import yaml
from click.testing import CliRunner

from atlas_bridge import Bridge
from atlas_bridge.cli import main
from atlas_bridge.config.loading import load
from atlas_bridge.config.settings import Settings
from tests.docs.pages import DOCS, PAGES, ROOT, blocks, examples
from tests.logs import column_edges

_COMMAND = re.compile(r"(?:^ *(?:\$ )?|&& |\$\()atlas-bridge ((?:'[^']*'|\"[^\"]*\"|[^'\"#|)<>&\n])+)", re.MULTILINE)


def command_lines(text):
    return [shlex.split(found) for found in _COMMAND.findall(text.replace("\\\n", ""))]


def every_command(command=main):
    yield command
    for inner in getattr(command, "commands", {}).values():
        yield from every_command(inner)


SHOWN = [block for page in PAGES for block in blocks(page, "sh", "console")]
SHOWN += [command.help for command in every_command()]


@pytest.mark.parametrize("words", [words for text in SHOWN for words in command_lines(text)], ids=" ".join)
def test_a_command_line_is_understood(words):
    command = main
    while isinstance(command, click.Group):
        command, words = command.commands[words[0]], words[1:]
    with command.make_context(command.name, words) as context:
        assert context.args == []


@pytest.mark.parametrize("block", examples("yaml"))
def test_settings_load_and_declared_lineage_is_taken(block):
    block = re.sub(r"\$\{\w+\}", "x", block)
    keys = yaml.safe_load(block).keys()
    if "processes" in keys:
        Path("lineage.yml").write_text(block)
        assert Bridge().publish("lineage.yml").exit_status() == 0
        assert Bridge().export()["processes"]
    elif keys == {"transport"}:
        from openlineage.client import OpenLineageClient

        client = OpenLineageClient(config=yaml.safe_load(block))
        assert type(client.transport).__module__.startswith("atlas_bridge")
    else:
        if "sources" in keys and "connections" not in keys:
            block += "connections: {warehouse: {dialect: snowflake}}\n"
        Path("atlas-bridge.yml").write_text(block)
        assert load(None).settings != Settings.model_validate({})


def test_the_readmes_log_line_gives_the_lineage_that_it_shows():
    readme = ROOT / "README.md"
    Path("log.json").write_text(blocks(readme, "json")[0])
    Path("tables.json").write_text(re.search(r"Given `(.*?)`", readme.read_text())[1])
    mine, lineage = command_lines(next(block for block in blocks(readme, "sh") if " mine " in block))[:2]
    assert CliRunner().invoke(main, ["mine", "log.json", *mine[2 : mine.index("--atlas")]]).exit_code == 0
    assert "shop.public.films.title@prod" in CliRunner().invoke(main, lineage).output
    assert len(column_edges(Bridge().export())) == 3


def test_the_python_on_the_page_of_commands_runs(capsys):
    assert CliRunner().invoke(main, ["demo"]).exit_code == 0
    exec(blocks(DOCS / "commands.md", "python")[0], {})
    assert "shop.raw.orders@demo-warehouse" in capsys.readouterr().out


def test_the_python_on_the_page_of_transfers_runs():
    names = {"write_report": lambda: "s3://reports/scores/"}
    exec(blocks(DOCS / "transfers.md", "python")[0], names)
    names["score"]()
    assert len(Bridge().export()["processes"]) == 3


def test_the_statement_on_the_page_of_sql_is_explained():
    (words,) = command_lines(blocks(DOCS / "sql.md", "sh")[0])
    assert json.loads(CliRunner().invoke(main, [*words, "--json"]).output)["outputs"] == ["s3://lake/spend/"]
