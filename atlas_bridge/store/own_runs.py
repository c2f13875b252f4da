"""The record of our own runs."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from atlas_bridge.model.graph import Outcome
from atlas_bridge.model.records import storable
from atlas_bridge.store.database import transaction

Kind = Literal["source", "command", "task"]
RunState = Literal["running", "succeeded", "failed", "stopped", "killed"]

KEPT = 1000  # runs of each source and task, and of all commands together
KILLED = "It was killed, or its machine went down. What it had committed is kept, and the next run goes on from there."
_COLUMNS = "id, task, started, duration, outcome, error, figures, problems, kind, ticket"
_OF = "kind = :kind AND task = :task"


class OwnRun(NamedTuple):
    id: int
    task: str
    started: int
    duration: int | None
    outcome: str  # an Outcome's value
    error: str | None
    figures: Mapping[str, Any]
    problems: Sequence[Mapping[str, Any]]
    kind: Kind = "source"

    @property
    def state(self) -> RunState:
        if self.outcome == Outcome.UNKNOWN:
            return "running" if self.duration is None else "stopped"
        if self.outcome == Outcome.SUCCEEDED:
            return "succeeded"
        return "killed" if self.duration is None else "failed"


class Standing(NamedTuple):
    running: OwnRun | None = None
    last: OwnRun | None = None  # that has ended
    last_success: OwnRun | None = None
    failures: int = 0  # since then


class OwnRuns:
    """`ticket` is this process's own, and `is_there` tells whether the holder of one is alive."""

    def __init__(
        self, db: sqlite3.Connection, ticket: str | None = None, is_there: Callable[[str], bool] = bool
    ) -> None:
        self._db = db
        self._ticket = ticket
        self._is_there = is_there

    def all(self) -> Iterator[OwnRun]:
        """Oldest first."""
        return self._runs("ORDER BY started, id")

    def standing(self, kind: Kind, task: str) -> Standing:
        running = last = None
        failures = 0
        for run in self._runs(f"WHERE {_OF} ORDER BY id DESC", kind=kind, task=storable(task)):
            if run.state == "running":
                running = running or run
                continue
            last = last or run
            if run.state == "succeeded":
                return Standing(running, last, run, failures)
            failures += run.state != "stopped"
        return Standing(running, last, None, failures)

    def names(self, kind: Kind) -> list[str]:
        """The one that ran last comes first."""
        rows = self._db.execute("SELECT task FROM own_run WHERE kind = ? GROUP BY 1 ORDER BY max(id) DESC", (kind,))
        return [task for (task,) in rows]

    def newest_start(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(started), 0) FROM own_run").fetchone()[0])

    def totals(self, kind: Kind, task: str) -> dict[str, int]:
        return dict(self._db.execute(f"SELECT state, runs FROM own_total WHERE {_OF}", {"kind": kind, "task": task}))

    def begin(self, kind: Kind, task: str, started: int) -> int:
        """Committed before the work, so that a run which is killed leaves its row."""
        db = self._db
        with transaction(db):
            for id_, ticket in db.execute("SELECT id, ticket FROM own_run WHERE ticket NOT NULL").fetchall():
                if not self._is_there(ticket):
                    self._close(id_, "killed", outcome=Outcome.FAILED, error=KILLED)
            made = db.execute(
                "INSERT INTO own_run (task, started, outcome, kind, ticket) VALUES (?, ?, ?, ?, ?)",
                (storable(task), started, Outcome.UNKNOWN, kind, self._ticket),
            )
            among = "kind = :kind" if kind == "command" else _OF
            db.execute(
                f"""DELETE FROM own_run WHERE {among} AND ticket IS NULL
                    AND id <= (SELECT id FROM own_run WHERE {among} ORDER BY id DESC LIMIT 1 OFFSET :kept)
                    AND id IS NOT (SELECT max(id) FROM own_run WHERE {_OF} AND outcome = 'succeeded')""",
                {"kind": kind, "task": storable(task), "kept": KEPT},
            )
        assert made.lastrowid
        return made.lastrowid

    def end(self, run: OwnRun) -> None:
        with transaction(self._db):
            self._close(
                run.id,
                run.state,
                duration=run.duration,
                outcome=run.outcome,
                error=run.error and storable(run.error),
                figures=json.dumps(run.figures, default=str),
                problems=json.dumps(run.problems),
            )

    def _close(self, id_: int, state: RunState, **values: object) -> None:
        changes = ", ".join(f"{column} = ?" for column in values)
        self._db.execute(f"UPDATE own_run SET {changes}, ticket = NULL WHERE id = ?", (*values.values(), id_))
        self._db.execute(
            """INSERT INTO own_total SELECT kind, task, ?, 1 FROM own_run WHERE id = ? AND kind != 'command'
               ON CONFLICT (kind, task, state) DO UPDATE SET runs = runs + 1""",
            (state, id_),
        )

    def _runs(self, clause: str, **values: str) -> Iterator[OwnRun]:
        for *row, figures, problems, kind, ticket in self._db.execute(
            f"SELECT {_COLUMNS} FROM own_run {clause}", values
        ):
            run = OwnRun._make((*row, json.loads(figures), json.loads(problems), kind))
            killed = ticket and not self._is_there(ticket)
            yield run._replace(outcome=Outcome.FAILED.value, error=KILLED) if killed else run
