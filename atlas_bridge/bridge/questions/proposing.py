"""Reading the files of `verify --sql`, and finding what they would run on."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from atlas_bridge.bridge.workspace import PathLike, Workspace
from atlas_bridge.config.loading import amended, suggest
from atlas_bridge.config.settings import ConnectionSection
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import Column, Dataset, DatasetKind
from atlas_bridge.model.names import is_path, short_name
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.proposal import Proposal
from atlas_bridge.sources.queries.entries import Entry, Reading, ReadOptions
from atlas_bridge.sources.queries.formats.script import SQL_NAME, Script
from atlas_bridge.sources.queries.proposals import Ground, propose
from atlas_bridge.sources.unwrap.text import decoded
from atlas_bridge.store import Store

MAX_BYTES = 4 << 20  # of one file


class Sql(NamedTuple):
    """The files, and the flags that say where they would run."""

    files: Sequence[PathLike]
    connection: str | None = None
    dialect: str | None = None
    database: str | None = None
    schema: str | None = None
    tables: PathLike | None = None


def proposal_of(sql: Sql, workspace: Workspace, store: Store) -> Proposal:
    mined, configured = store.graph.dialects(), workspace.config.settings.connections
    name = _connection(sql.connection, list(dict.fromkeys([*configured, *mined])))
    base = configured.get(name)
    dialect = sql.dialect or (base and base.dialect) or mined.get(name)
    if not dialect:
        raise BridgeError(f"The dialect of {name} is not known. Give it, as in --dialect snowflake.")
    section = amended(
        ConnectionSection, base, dialect=dialect, database=sql.database, schema=sql.schema, tables=sql.tables
    )
    dialect = section.dialect or dialect
    around = workspace.surroundings(connections={name: section})
    problems: list[Problem] = []
    entries = [entry for path in _paths(sql.files) for entry in _entries(path, dialect, problems)]
    if not entries:
        raise BridgeError(f"There is no SQL statement in {', '.join(map(str, sql.files))}.")
    existing = {*store.catalogue.names(), *store.activity.read_names()} - store.derivations.vanished()
    tables = {table for table in existing if table.endswith(f"@{name}") and not is_path(table)}
    text = "\n".join(entry.sql for entry in entries).lower()
    words = set(re.findall(r"\w+", text))
    named = sorted(table for table in tables if words.issuperset(re.findall(r"\w+", short_name(table).lower())))
    connections = around.connections(dialect)
    ground = Ground(
        connections[name],
        connections.values(),
        around.settings.path_patterns,
        section.stages,
        store.writer("proposed SQL").state(f"catalog:{name}"),
        list(around.declared(name, dialect)),
        tables,
        [_described(store, table) for table in named],
    )
    proposal = propose(entries, ground)
    proposal.problems[:0] = problems
    return proposal


def _connection(given: str | None, known: list[str]) -> str:
    if given in known or (given is None and len(known) == 1):
        return given or known[0]
    listed = f"The connections are: {', '.join(known)}." if known else "Add it under `connections`."
    if given is None:
        raise BridgeError(f"Name the system that would run this SQL with --connection. {listed}")
    raise BridgeError(f"There is no connection `{given}`. {suggest(given, known) or listed}")


def _paths(given: Sequence[PathLike]) -> list[str]:
    """A folder's files go by their names, with V2 before V10."""
    paths = []
    for path in (os.fspath(one) for one in given):
        found = (str(file) for file in Path(path).rglob("*") if SQL_NAME.search(file.name) and file.is_file())
        paths += sorted(found, key=_natural) if os.path.isdir(path) else [path]
    return list(dict.fromkeys(paths))


def _natural(name: str) -> list[int | str]:
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"([0-9]{1,30})", name))]


def _entries(path: str, dialect: str, problems: list[Problem]) -> list[Entry]:
    name = "standard input" if path == "-" else path
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BridgeError(f"Cannot read {name}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise BridgeError(
            f"{name} has more than {MAX_BYTES >> 20} MB, which is the limit. Split it, or leave data out."
        )
    found = Problems()
    text = "".join(decoded(name, iter([data]), found))
    entries = list(Script(Reading(ReadOptions(dialect=dialect), found)).read(name, enumerate(text.split("\n"), 1)))
    problems += (sample for group in found for sample in group.samples)
    if not entries:
        problems.append(Problem("nothing-read", "It holds no statement.", name))
    return entries


def _described(store: Store, name: str) -> Dataset:
    dataset = store.catalogue.dataset(name) or Dataset(name, DatasetKind.TABLE)
    if dataset.complete:
        return dataset
    read = {column for one in store.derivations.reads(name) for column in one.columns}
    more = sorted(read - {column.name for column in dataset.columns})
    return replace(dataset, columns=(*dataset.columns, *map(Column, more)), ordered=False)
