"""What the side panel and the highlights show, beyond the shape of the graph."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator

from atlas_bridge.analysis.answer import Answer, Table
from atlas_bridge.analysis.copies import Copy, copies
from atlas_bridge.analysis.formats import heading, text
from atlas_bridge.analysis.forms import Form
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.policy import Policy
from atlas_bridge.analysis.question import Question
from atlas_bridge.analysis.reports.profile import profile_of
from atlas_bridge.analysis.subjects import by_subject
from atlas_bridge.store import Store
from atlas_bridge.store.reading.usage import ProcessRun
from atlas_bridge.viewer.outline import Json
from atlas_bridge.viewer.scope import Scope

RUNS = 10
ROWS = 10
_SHOWN_ELSEWHERE = ("name", "kind", "made_from", "feeds")
_TITLES = {
    "columns": "Notes and reads by column",
    "writers": "Writers",
    "readers": "Readers",
    "reading": "Statements that read it",
    "changes": "Schema changes",
}


def profiles(scope: Scope, store: Store, names: Collection[str]) -> Iterator[Json]:
    writers = by_subject(store.usage.writers(names))
    for name in filter(store.catalogue.dataset, names):
        answer = profile_of(Question(store, scope.policy), name, writers[Subject(name)])
        yield {"id": name, "atlas": scope.pages.of(store, name) if scope.pages else None, **_profile(answer)}


def _profile(answer: Answer) -> Json:
    record, *tables = answer.tables
    facts = dict(zip(record.columns, record.rows[0], strict=True))
    hidden = (*_SHOWN_ELSEWHERE, "likely_owner", "because") if facts["owner"] else _SHOWN_ELSEWHERE
    return {
        "facts": [(heading(key), _readable(key, text(cell))) for key, cell in facts.items() if key not in hidden],
        "tables": [sheet for table in tables if table.name in _TITLES and (sheet := _sheet(table))["rows"]],
        "notes": answer.notes,
    }


def work(store: Store, keys: Collection[str]) -> list[Json]:
    """Each process's SQL, and its last runs with the newest first."""
    runs: dict[str, deque[ProcessRun]] = defaultdict(lambda: deque(maxlen=RUNS))
    for run in store.usage.runs(keys):
        runs[run.process].appendleft(run)
    return [
        {
            "id": process.key,
            "text": process.text,
            "details": [(heading(key), str(value)) for key, value in process.details.items()],
            "runs": [run._asdict() for run in runs[process.key] or filter(None, [process.last_run])],
        }
        for process in filter(None, map(store.catalogue.process, keys))
    ]


def sensitive(store: Store, policy: Policy) -> list[tuple[str, list[tuple[str | None, Json]]]]:
    """By dataset and column. A count or a sum of sensitive values is no copy of them."""
    found: dict[str, dict[str | None, Json]] = defaultdict(dict)
    for copy in copies(store, policy.sensitive):
        if copy.form is not Form.AGGREGATED:
            finding = found[copy.at.dataset].setdefault(copy.at.column, {"copy": True, "why": []})
            finding["copy"] &= copy.parent is not None
            finding["why"].append(_why(copy))
    return [(name, list(findings.items())) for name, findings in found.items()]


def _why(copy: Copy) -> str:
    return f"{copy.tag}: a {copy.form} copy of {copy.origin}" if copy.parent else copy.tag


def _sheet(table: Table) -> Json:
    """Without the columns that are empty. The dataset's own columns are listed above, so only the telling ones."""
    rows = [row for row in table.rows if table.name != "columns" or any(row[2:])]
    cells = [[_readable(key, text(cell)) for key, cell in zip(table.columns, row, strict=True)] for row in rows[:ROWS]]
    shown = [place for place in range(len(table.columns)) if any(row[place] for row in cells)]
    return {
        "title": _TITLES[table.name],
        "heads": [heading(table.columns[place]) for place in shown],
        "rows": [[row[place] for place in shown] for row in cells],
        "more": len(rows) - len(cells),
    }


def _readable(key: str, value: str) -> str:
    is_time = key in ("first", "last", "time", "removed", "last_run", "last_written", "last_read")
    return value.replace("T", " ").replace("Z", " UTC") if is_time else value
