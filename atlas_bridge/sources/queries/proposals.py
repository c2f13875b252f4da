"""Replaying SQL that has not run, to learn what it would add and what it would take away."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from atlas_bridge.model import clock
from atlas_bridge.model.clock import DAY
from atlas_bridge.model.graph import Column, Dataset
from atlas_bridge.model.identifiers import spell_dotted, split_spelled, unquote
from atlas_bridge.model.names import DEFAULT_SCHEMAS, Connection, TableNamer, is_qualified, split_table
from atlas_bridge.model.problems import Problem
from atlas_bridge.model.proposal import Loss, Proposal, Proposed, verb_of
from atlas_bridge.model.records import Ran, Withdrawn, record_key
from atlas_bridge.sources.queries.entries import Entry
from atlas_bridge.sources.queries.selection import Selection, is_system_table
from atlas_bridge.sources.queries.translation import Translator, ticket
from atlas_bridge.sources.schemas.declared import Declared, declare
from atlas_bridge.sql.catalog import Catalog
from atlas_bridge.sql.effects import StatementType
from atlas_bridge.sql.facts import Cleared, Defined, Dropped, Flowed, Step
from atlas_bridge.sql.session import Replayer

# After these the statement's tables are still known, and the rules treat its missing columns as a doubt.
_MILD = ("unknown-columns", "ambiguous-column", "assumed-columns")
_REBUILDS = ("VIEW", "CTAS", "CREATE", "CLONE")
_TAKES_AWAY = re.compile(r"\s*alter\s+table\b.*\b(drop|rename|change|unused)\b", re.IGNORECASE | re.DOTALL)
_CONTAINER = re.compile(
    r"(?:DROP|CREATE\s+OR\s+REPLACE|(?P<alter>ALTER))\s+(?:TRANSIENT\s+|EXTERNAL\s+)?(?:SCHEMA|DATABASE)\s+"
    r"(?:IF\s+EXISTS\s+)?(?P<names>.+?)(?(alter)\s+(?:RENAME|SWAP)\b|(?:\s+(?:CASCADE|RESTRICT|CLONE|WITH|FORCE)\b|$))",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Ground:
    """What the SQL would run on."""

    own: Connection
    connections: Collection[Connection]
    patterns: Sequence[re.Pattern[str]]
    stages: Mapping[str, str]
    saved: Mapping[str, str]  # what the logs' DDL taught
    declared: Sequence[Declared]
    tables: Collection[str]  # graph names of all the connection's tables that exist, be they only read
    described: Sequence[Dataset]  # those that the SQL may name, with every column that anything tells of


def propose(entries: Sequence[Entry], ground: Ground) -> Proposal:
    """Each file is one session, and they run in order, after all that the logs show."""
    start = clock.now() + 2 * DAY  # a log's clock may be a day ahead
    entries = [entry._replace(started=start + number) for number, entry in enumerate(entries)]
    proposal, catalog = Proposal(), _catalog(ground, assume_whole=False)
    namer = TableNamer(ground.own, ground.connections)
    translator = Translator(
        ground.own.dialect, namer, ground.patterns, catalog, Selection(), assume_column_names=True, keep_noise=True
    )
    for position, (entry, step) in enumerate(_replay(entries, ground, catalog)):
        where, records = f"{entry.object}:{entry.line}", translator.records(step, entry.started)
        proposal.records += records
        reads = {translator.name(place): columns for place, columns in step.reads.items()}
        statements = tuple(one.statement for one in records if isinstance(one, Ran))
        changes = frozenset((namer.name(change.table), change.column) for change in step.changes)
        proposal.steps.append(Proposed(where, reads, statements, verb_of(step.text), changes))
        for taken_back in (record for record in records if isinstance(record, Withdrawn)):
            _withdraw(proposal.steps, position, taken_back)
        proposal.rebuilt = dict.fromkeys(map(namer.name, _rebuilt(step)), entry.started or start) | proposal.rebuilt
        for problem in (*step.problems, *_unplaced(step, ground, namer)):
            proposal.problems.append(replace(problem, where=where, error=problem.code not in _MILD))
    _find_losses(entries, ground, namer, proposal)
    proposal.problems = list(dict.fromkeys(proposal.problems))
    for loss in proposal.losses:
        if loss.column is None:
            proposal.rebuilt.pop(loss.dataset, None)
    return proposal


def _catalog(ground: Ground, *, assume_whole: bool) -> Catalog:
    catalog = Catalog(ground.saved)
    declare(catalog, ground.declared)
    for stage, url in ground.stages.items():
        catalog.declare_stage(".".join(spell_dotted(stage.lstrip("@"), ground.own.dialect)), url)
    for dataset in ground.described:
        table = dataset.name.rpartition("@")[0]
        if not ((known := catalog.lookup(table)) and known.columns):
            complete, ordered = dataset.complete or assume_whole, dataset.ordered or assume_whole
            if not (known and known.temporary) and table in catalog.tables:
                del catalog.tables[table]
            catalog.declare(table, dataset.columns, kind=dataset.kind, complete=complete, ordered=ordered)
    return catalog


def _replay(entries: Sequence[Entry], ground: Ground, catalog: Catalog) -> Iterator[tuple[Entry, Step]]:
    """A transaction that a file leaves open is taken to commit, and a procedure that it defines to be called."""
    own = ground.own
    schema = own.schema or DEFAULT_SCHEMAS.get(own.dialect)
    uncalled: dict[str, Entry] = {}
    with Replayer(own.dialect, catalog, database=own.database, schema=schema) as replayer:

        def run(entry: Entry) -> tuple[Entry, Step]:
            mark = ticket(record_key(f"proposed\0{entry.object}\0{entry.line}\0{entry.sql}"), entry)
            statements = replayer.keyed(entry.sql)
            step = replayer.run(statements, session=entry.object, database=None, schema=None, time=None, ticket=mark)
            return entry, step

        for entry, following in zip(entries, [*entries[1:], None], strict=True):
            yield run(entry)
            if re.match(r"\s*(call|exec)", entry.sql, re.IGNORECASE):
                words = re.findall(r"[\w$]+", entry.sql.lower())
                uncalled = {name: at for name, at in uncalled.items() if _last_part(name) not in words}
            for key, text in catalog.procedures.changes().items():
                uncalled.update({key.partition(":")[2]: entry} if text else {})
            if following is None or following.object != entry.object:
                for name, defining in uncalled.items():
                    yield run(defining._replace(sql=f"EXEC {name}" if own.dialect == "tsql" else f"CALL {name}()"))
                uncalled = {}
                yield run(entry._replace(sql="COMMIT"))


def _last_part(name: str) -> str:
    return unquote(split_spelled(name)[-1]).lower()


def _withdraw(steps: list[Proposed], position: int, record: Withdrawn) -> None:
    for at in range(position):
        if any(one is record.statement for one in steps[at].statements):
            kept = tuple(one for one in steps[at].statements if one is not record.statement)
            steps[at] = steps[at]._replace(statements=kept)


def _rebuilt(step: Step) -> Iterator[str]:
    for fact in step.facts:
        match fact:
            case Dropped():
                yield fact.table
            case Cleared() if fact.operation in _REBUILDS:
                yield fact.table
            case Flowed(flow) if flow.replaces and flow.operation in _REBUILDS and isinstance(flow.target, str):
                yield flow.target


def _unplaced(step: Step, ground: Ground, namer: TableNamer) -> Iterator[Problem]:
    """A name with too few parts would miss its table in the graph, and so pass every rule."""
    places = {*step.reads, *(fact.table for fact in step.facts if isinstance(fact, Defined | Dropped))}
    places.update(fact.flow.target for fact in step.facts if isinstance(fact, Flowed))
    dialect = ground.own.dialect
    for table in sorted(place for place in places if isinstance(place, str)):
        parts = split_spelled(table)
        if is_qualified(parts, dialect) or is_system_table(table, dialect) or namer.name(table) in ground.tables:
            continue
        if any(len(split_table(known)[0]) > len(parts) for known in ground.tables):
            message = (
                f"It is not known which database or schema {table} is in. Give --database and --schema, set them for "
                "the connection, or write its full name."
            )
            yield Problem("unqualified-table", message)


def _find_losses(entries: Sequence[Entry], ground: Ground, namer: TableNamer, proposal: Proposal) -> None:
    """A second replay takes all that is known of a table for its whole list of columns, so that each can be missed."""
    catalog = _catalog(ground, assume_whole=True)
    tables = [dataset.name.rpartition("@")[0] for dataset in ground.described]
    first = {table: catalog.lookup(table) for table in tables}
    now = {table: _names(known.columns) for table, known in first.items() if known}
    original = {table: set(names or ()) for table, names in now.items()}
    losses: dict[tuple[str, str | None], Loss] = {}
    unlisted: dict[str, Problem] = {}
    existing = set(ground.tables)
    for position, (entry, step) in enumerate(_replay(entries, ground, catalog)):
        where = f"{entry.object}:{entry.line}"
        for name in _contained(step.text, ground):
            losses[name, None] = Loss(name, None, where, position)
        renames = {
            namer.name(source): namer.name(fact.flow.target)
            for fact in step.facts
            if isinstance(fact, Flowed) and fact.flow.operation == "RENAME" and isinstance(fact.flow.target, str)
            for source in fact.flow.rows.inputs
            if isinstance(source, str)
        }
        told = [fact for fact in step.facts if isinstance(fact, Defined | Dropped)]
        for fact in told:
            name = namer.name(fact.table)
            if missed := _missed(fact, step.text, name in existing or name in renames.values(), now.get(fact.table)):
                message = f"The store does not know {missed} {name}, so it cannot tell what needs it. Check the name."
                proposal.problems.append(Problem("not-in-graph", message, where))
            existing.add(name)
            if isinstance(fact, Defined):
                losses.pop((name, None), None)
            elif not fact.scaffolding and name in ground.tables:
                losses[name, None] = Loss(name, None, where, position, renames.get(name))
        for table in now if told or step.type is StatementType.DDL else ():
            name, known = namer.name(table), catalog.lookup(table)
            if known is None:
                losses.setdefault((name, None), Loss(name, None, where, position))
                continue
            before, after = now[table], _names(known.columns)
            if after == before:
                continue
            now[table] = after
            unlisted.pop(name, None)
            if after is None:
                message = f"The new columns of {name} are not known, so it may lose some. List them, or give --tables."
                unlisted[name] = Problem("unknown-columns", message, where, error=True)
                continue
            moved = (
                _renamed(before or [], after) if re.search(r"\b(rename|change|sp_rename)\b", step.text, re.I) else {}
            )
            for column in original[table]:
                if column in after:
                    losses.pop((name, column), None)
                elif earlier := losses.get((name, column)):
                    losses[name, column] = earlier._replace(
                        new_name=moved.get(earlier.new_name or "", earlier.new_name)
                    )
                else:
                    losses[name, column] = Loss(name, column, where, position, moved.get(column))
    found = [loss for loss in losses.values() if loss.column is None or (loss.dataset, None) not in losses]
    proposal.losses = sorted(found, key=lambda loss: (loss.position, loss.dataset, loss.column or ""))
    proposal.problems += (problem for name, problem in unlisted.items() if (name, None) not in losses)


def _missed(fact: Defined | Dropped, text: str, exists: bool, before: list[str] | None) -> str | None:
    """What a statement takes away that was never seen. A misspelt name or a wrong schema would seem harmless."""
    if re.search(r"\bif\s+exists\b", text, re.IGNORECASE):
        return None
    if isinstance(fact, Dropped):
        return None if exists or fact.scaffolding else "the table"
    if not _TAKES_AWAY.match(text):
        return None
    if not exists:
        return "the table"
    is_unchanged = before is not None and _names(fact.columns) == before
    return "this column of" if is_unchanged and re.search(r"\bdrop\b", text, re.IGNORECASE) else None


def _names(columns: Iterable[Column] | None) -> list[str] | None:
    return None if columns is None else [column.name for column in columns]


def _renamed(before: list[str], after: list[str]) -> dict[str, str]:
    pairs = zip(before, after, strict=True) if len(before) == len(after) else ()
    return {old: new for old, new in pairs if old not in after and new not in before}


def _contained(text: str, ground: Ground) -> Iterator[str]:
    """The tables of a schema or a database that a statement drops, replaces or renames."""
    match = _CONTAINER.match(text.strip().rstrip(";"))
    for written in match["names"].split(",") if match else ():
        parts = spell_dotted(written.strip(), ground.own.dialect)
        is_database = "database" in text.lower().split()[:5]
        for table in ground.tables:
            place = split_table(table)[0][:-1]
            in_default = len(place) <= len(parts) or ground.own.database in (None, place[0])
            if place[: len(parts)] == parts if is_database else place[-len(parts) :] == parts and in_default:
                yield table
