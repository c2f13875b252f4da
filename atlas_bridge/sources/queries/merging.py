"""One batch of a replay's records, in which each statement and each query stands once, with all its runs."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from atlas_bridge.model.records import Logged, Query, Ran, RanOften, Record, Statement, Withdrawn


@dataclass(slots=True)
class _Runs:
    statement: Statement
    keys: list[int]
    last: Ran
    ordinal: int
    place: int  # among the records


class Merger:
    """A statement stands where it first ran. All other records keep their order, which the store depends on."""

    def __init__(self) -> None:
        self._records: list[Record | _Runs] = []
        self._runs: dict[Hashable, _Runs] = {}  # by statement, and by its likeness
        self._logged: dict[Hashable, Logged] = {}  # by query, and by its likeness
        self._withdrawn: dict[int, int] = {}  # where each key last was
        self._count = 0

    def __len__(self) -> int:
        return len(self._records)

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            if isinstance(record, Ran):
                self._add_run(record)
                continue
            if isinstance(record, Withdrawn):
                self._withdrawn[record.key] = len(self._records)
            self._records.append(record)

    def log(self, query: Query) -> list[Any]:
        """The values of the query's `Logged`, for the caller to add to."""
        logged = self._logged.get(query)
        if logged is None:
            logged = self._logged[query] = self._logged.setdefault(query.likeness, Logged(query, []))
        return logged.values

    def merged(self) -> list[Record]:
        records: list[Record] = [
            RanOften(one.statement, one.keys, one.last, one.ordinal) if isinstance(one, _Runs) else one
            for one in self._records
        ]
        return records + [logged for key, logged in self._logged.items() if key is logged.query]

    def _add_run(self, ran: Ran) -> None:
        statement, key, run = ran
        self._count += 1
        runs = self._runs.get(statement) or self._runs.get(statement.likeness)
        if runs is None or runs.place < self._withdrawn.get(key, 0):
            runs = self._runs[statement.likeness] = _Runs(statement, [], ran, 0, len(self._records))
            self._records.append(runs)
        self._runs[statement] = runs
        runs.keys.append(key)
        if (runs.last.run.started or 0) <= (run.started or 0):
            runs.last, runs.ordinal = ran, self._count
