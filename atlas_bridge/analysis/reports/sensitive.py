"""Where the copies of sensitive columns are, who made and reads them, and which could go."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.copies import Copy, Marks, marks, path_of, trace, walk
from atlas_bridge.analysis.copy_use import Need, Needs
from atlas_bridge.analysis.forms import Form
from atlas_bridge.analysis.lookup import Subject, find
from atlas_bridge.analysis.question import Question
from atlas_bridge.analysis.recent import window
from atlas_bridge.analysis.spread import Spread
from atlas_bridge.model.clock import iso
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import EdgeKind, Outcome, ProcessKind
from atlas_bridge.model.names import is_path
from atlas_bridge.model.reports import counted
from atlas_bridge.store import Store
from atlas_bridge.store.reading.derivations import Write

Found = dict[str, dict[Subject, Copy]]  # by tag
Row = list[Cell]

_NOTHING = (
    "No column is marked as sensitive. Tag columns in Atlas and run `atlas-bridge pull`, or give patterns under "
    "`sensitive.columns` in the configuration."
)


def answer(question: Question) -> Answer:
    store, spread = question.store, Spread(question.store)
    marked = marks(store, question.policy.sensitive)
    found = _traced(question, spread, marked)
    every = [copy for tag in found for copy in sorted(found[tag].values(), key=_order)]
    origins, copies = [c for c in every if c.parent is None], [c for c in every if c.parent]
    needs = Needs(store, spread, {copy.at.dataset for copy in every})
    use = {copy.at: needs.of(copy.at) for copy in copies}
    readers, makers = _Readers(store, spread, needs, every), _makers(store, spread, found)
    counts = Counter((copy.tag, copy.origin) for copy in copies if use[copy.at] is not Need.GONE)
    spare, gaps = list(_spare(copies, origins, needs, use)), list(_gaps(spread, every))
    tables = (
        Table(
            "copies",
            "Copies",
            ("tag", "dataset", "column", "form", "use", "made_by", "readers", "last_read"),
            [[c.tag, *c.at, str(c.form), str(use[c.at]), makers[c.tag, c.at][0], *readers.of(c.at)] for c in copies],
        ),
        Table("could_go", "Copies that could go", ("dataset", "kind", "what", "columns", "why", "feeds"), spare),
        Table("gaps", "Where copies may be hidden", ("dataset", "columns", "process", "writes", "why"), gaps),
        Table(
            "origins",
            "Origins",
            ("tag", "dataset", "column", "marked_by", "copies", "readers", "last_read"),
            [[c.tag, *c.at, marked.reasons[c.tag][c.at], counts[c.tag, c.at], *readers.of(c.at)] for c in origins],
        ),
        Table(
            "paths",
            "How each copy came to be",
            ("tag", "dataset", "column", "process", "last_made", "path"),
            [
                [c.tag, *c.at, c.write and c.write.name, makers[c.tag, c.at][1], " -> ".join(path_of(c, found[c.tag]))]
                for c in copies
            ],
        ),
        Table("sources", "What the origins are filled from", ("dataset", "column", "fills"), _sources(store, every)),
    )
    live = {copy.at: copy for copy in reversed(copies) if use[copy.at] is not Need.GONE}
    summary = _summary(origins, live.values(), len({str(row[0]) for row in spare}), len(gaps)) if origins else _NOTHING
    return Answer(summary, tables, tuple(_notes(question, marked, copies, use)))


def chosen(store: Store, name: str, marked: Marks) -> dict[str, list[Subject]] | Subject:
    """What a name means here: a tag with its columns, or else a dataset or a column."""
    if tags := {tag: list(found) for tag, found in marked.reasons.items() if tag.lower() == name.lower()}:
        return tags
    try:
        return find(store.catalogue, name)
    except BridgeError as error:
        known = f"The tags of sensitive columns are: {', '.join(sorted(marked.reasons))}." if marked.reasons else ""
        raise BridgeError(f"{error}\n{known}".strip()) from None


def _traced(question: Question, spread: Spread, marked: Marks) -> Found:
    store = question.store
    wanted = chosen(store, question.name, marked) if question.name else marked.reasons
    if not isinstance(wanted, Subject):
        return {tag: trace(store, spread, tag, wanted[tag]) for tag in sorted(wanted)}
    found = {}
    for tag, reasons in sorted(marked.reasons.items()):
        whole = trace(store, spread, tag, reasons)
        starts = [at for at in whole if at.dataset == wanted.dataset and wanted.column in (None, at.column)]
        for at in starts:
            reasons.setdefault(at, f"{whole[at].form} copy of {whole[at].origin}")
        found[tag] = walk(spread, tag, starts, {at: whole[at].form for at in starts})
    if not any(found.values()):
        raise BridgeError(f"{wanted} is not marked as sensitive, and holds no known copy. Tag it, or add a pattern.")
    return found


def _order(copy: Copy) -> tuple[int | str, ...]:
    return copy.form, copy.at.dataset, copy.at.column or ""


class _Readers:
    def __init__(self, store: Store, spread: Spread, needs: Needs, copies: list[Copy]) -> None:
        self._spread, self._needs = spread, needs
        self._uses = defaultdict(list)
        for use in store.usage.readers({copy.at.dataset for copy in copies}, columns=True):
            self._uses[Subject(use.dataset, use.column)].append(use)
        for use in store.usage.readers({copy.at.dataset for copy in copies if copy.at.column is None}):
            self._uses[Subject(use.dataset)].append(use)

    def of(self, at: Subject) -> tuple[list[str], str | None]:
        """Those who read it through a view count."""
        named, blind = list(self._uses[at]), self._needs.blind_readers(at.dataset)
        seen, waiting = {at}, [at]
        while waiting:
            for target, _, write in self._spread.onward(waiting.pop()):
                if write.operation == "VIEW" and target not in seen:
                    seen.add(target)
                    waiting.append(target)
                    named += self._uses[target]
        users = {use.user for use in named if use.user}.union(*(read.users for read in blind))
        users.update(name for *_, write in self._spread.onward(at) if not write.is_past for name in _who(write))
        times = [use.last for use in named] + [read.last for read in blind]
        return sorted(users), iso(max(filter(None, times), default=None))


def _makers(store: Store, spread: Spread, found: Found) -> dict[tuple[str, Subject], tuple[list[str], str | None]]:
    """All who ran a process that brings the values there, by any path. A link is made by whoever wrote its source."""
    writes = defaultdict(list)
    for tag, copies in found.items():
        for at in copies:
            for carry in spread.onward(at):
                writes[tag, carry.target].append(carry.write)
    users = defaultdict(set)
    for run in store.usage.runs({write.process for some in writes.values() for write in some}):
        if run.outcome != Outcome.FAILED:
            users[run.process].add(run.user)
    makers: dict[tuple[str, Subject], tuple[list[str], str | None]] = {}
    for tag, copies in found.items():
        for at, copy in copies.items():
            some = writes[tag, at]
            names = {name for write in some for name in _who(write, users[write.process])}
            last = max(filter(None, (write.started for write in some)), default=None)
            makers[tag, at] = sorted(names), iso(last)
            if copy.parent and all(write.kind == ProcessKind.LINK for write in some):
                makers[tag, at] = makers[tag, copy.parent]
    return makers


def _who(write: Write, users: Iterable[str | None] = ()) -> set[str]:
    """A process whose users are not known stands for them."""
    return set(filter(None, (write.user, *users))) or (set() if write.kind == ProcessKind.LINK else {f"({write.name})"})


def _spare(copies: list[Copy], origins: list[Copy], needs: Needs, use: Mapping[Subject, Need]) -> Iterator[Row]:
    """A dataset that holds an origin is never offered whole, and a table's own files go with it."""
    kept = {origin.at.dataset for origin in origins}
    spare = defaultdict(set)
    for copy in copies:
        if (
            use[copy.at] in (Need.INTERMEDIATE, Need.NEVER_READ)
            and copy.form is not Form.AGGREGATED
            and not copy.linked
        ):
            spare[use[copy.at], copy.at.dataset].add(copy.at)
    for (need, dataset), subjects in sorted(spare.items(), key=lambda item: (-item[0][0], item[0][1])):
        is_whole = dataset not in kept and needs.of(Subject(dataset)) == need
        yield [
            dataset,
            needs.kinds[dataset].value,
            "the dataset" if is_whole else "the columns",
            sorted(at.column for at in subjects if at.column),
            "never read" if need is Need.NEVER_READ else "only an intermediate step",
            sorted({target for at in ([Subject(dataset)] if is_whole else subjects) for target in needs.feeds(at)}),
        ]


def _gaps(spread: Spread, copies: list[Copy]) -> Iterator[Row]:
    columns = defaultdict(set)
    for at in {copy.at for copy in copies if copy.form is not Form.AGGREGATED}:
        for _, write, reason in spread.gaps(at):
            columns[at.dataset, write.name, write.target, reason].add(at.column)
    for (dataset, process, target, reason), names in sorted(columns.items()):
        yield [dataset, sorted(filter(None, names)), process, target, reason]


def _sources(store: Store, copies: list[Copy]) -> list[Row]:
    """What goes into an origin as it is holds the same values, though nothing marks it."""
    seen = {copy.at for copy in copies}
    level = [copy.at for copy in copies if copy.parent is None]
    rows: list[Row] = []
    while level:
        near = level.pop()
        flows = store.catalogue.flows(near.dataset, near.column, incoming=True) if near.column else []
        found = [Subject(f.source_dataset, f.source_column) for f in flows if f.kind == EdgeKind.IDENTITY]
        for process in store.catalogue.processes_at(near.dataset, writing=True):
            if all(edge.target_dataset != near.dataset for edge in process.edges):
                found += [Subject(dataset) for dataset in process.inputs if is_path(dataset)]
        for far in sorted(set(found) - seen, key=str):
            seen.add(far)
            level.append(far)
            rows.append([*far, str(near) if far.column else near.dataset])
    return sorted(rows, key=str)


def _summary(origins: list[Copy], copies: Iterable[Copy], spare: int, gaps: int) -> str:
    copies = list(copies)
    marked = counted(len({origin.at for origin in origins}), "sensitive column")
    hidden = f" More may be hidden, as column lineage is missing in {counted(gaps, 'place')}." if gaps else ""
    if not copies:
        return f"No copy of {marked} is known.{hidden}"
    forms = ", ".join(f"{count:,} {form}" for form, count in sorted(Counter(copy.form for copy in copies).items()))
    places = counted(len({copy.at.dataset for copy in copies}), "dataset")
    many = "1 copy" if len(copies) == 1 else f"{len(copies):,} copies"
    could_go = f" {counted(spare, 'dataset')} {'has' if spare == 1 else 'have'} copies that could go." if spare else ""
    return f"There {'is' if len(copies) == 1 else 'are'} {many} of {marked} in {places}: {forms}.{could_go}{hidden}"


def _notes(question: Question, marked: Marks, copies: list[Copy], use: Mapping[Subject, Need]) -> Iterator[str]:
    for tag, pattern in marked.idle:
        yield f"The pattern {pattern} of {tag} matches no column."
    if marked.reasons and not question.policy.sensitive.tags and marked.reasons.keys() - marked.matched.keys():
        yield "Every tag of a column counts as sensitive. `sensitive.tags` narrows that."
    if not copies:
        return
    yield window(question.store, None).note
    if any(is_path(at.dataset) and need is not Need.READ for at, need in use.items()):
        yield "Files may also be read by programs that no source logs. Check the access logs before deleting any."
    if Need.UNKNOWN in use.values():
        yield "A copy's use is unknown where no log shows who reads it: a dashboard, or a system with no SELECT logged."
