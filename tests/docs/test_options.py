import inspect
from collections import Counter

import click

from atlas_bridge.cli import main
from tests.docs.pages import DOCS, assert_generated

COMMON = ("--config", "--store", "--atlas", "--dry-run", "--json", "--strict")
COMMON += ("--region", "--endpoint", "--profile", "--role-arn")


def commands(command=main, path=()):
    if isinstance(command, click.Group):
        for name, inner in command.commands.items():
            yield from commands(inner, (*path, name))
    else:
        yield " ".join(path), command


def options_of(command):
    """Each option's flags and meaning, by its long name."""
    context = click.Context(command)
    options = (option for option in command.params if isinstance(option, click.Option) and not option.hidden)
    return {option.opts[-1]: option.get_help_record(context) for option in options}


def table(records):
    cells = [[" ".join(text.split()).replace("|", "\\|") for text in record] for record in records]
    return ["", "| Option | Meaning |", "|---|---|", *(f"| `{flags}` | {meaning} |" for flags, meaning in cells)]


def reference():
    uses = Counter(item for _, command in commands() for item in options_of(command).items())
    common = {flag: next(record for (name, record), _ in uses.most_common() if name == flag) for flag in COMMON}
    yield from table(common.values())
    for name, command in commands():
        usage = " ".join([name, *command.collect_usage_pieces(click.Context(command))[1:]]).strip()
        yield from ("", f"## `{usage}`", "", " ".join(inspect.cleandoc(command.help).partition("\b")[0].split()))
        options = options_of(command)
        usual = [flag for flag, record in options.items() if common.get(flag) == record]
        if len(usual) < len(options):
            yield from table(record for flag, record in options.items() if flag not in usual)
        if usual:
            yield from ("", f"Common options: {', '.join(f'`{flag}`' for flag in usual)}.")


def test_the_reference_of_options_is_current():
    assert_generated(DOCS / "options.md", "## Common options\n", reference())


def test_every_command_shows_an_example_and_explains_its_options():
    assert [name for name, command in commands() if f"atlas-bridge {name}" not in command.help] == []
    options = [option for _, command in commands() for option in command.params if isinstance(option, click.Option)]
    assert [option.opts for option in options if not option.help] == []
