"""Reading the files that the Spark listener spools."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pydantic import ValidationError

from atlas_bridge.model.graph import ColumnEdge, EdgeKind, Outcome, ProcessKind, Run
from atlas_bridge.model.names import short_name
from atlas_bridge.model.problems import Problem
from atlas_bridge.model.records import (
    Attempted,
    Connected,
    Described,
    Ran,
    Record,
    Removed,
    Statement,
    record_key,
    view_key,
)
from atlas_bridge.sources.ingest.base import Context, Reader
from atlas_bridge.sources.spark.datasets import Datasets
from atlas_bridge.sources.spark.executions import Flow, Line
from atlas_bridge.sources.spark.spool import MARK, VERSION, Dropped, Executions, Malformed, RddWrite
from atlas_bridge.sources.spark.values import Uses, uses_of
from atlas_bridge.sources.spark.writes import CHANGES
from atlas_bridge.sources.unwrap import Document
from atlas_bridge.sources.unwrap.values import loads

_MARKED = re.compile(rf'"{MARK}"\s*:')
_COPY_AGAIN = "The line is skipped. If the file was edited or cut short, copy it again."


class SpoolReader(Reader):
    description = "a Spark spool"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._datasets = Datasets(context)
        self._connected: set[str] = set()

    @classmethod
    def recognises(cls, document: Document) -> bool:
        return _MARKED.search(document.head) is not None

    def read(self, document: Document) -> Iterator[Record]:
        for number, text in document.lines():
            if text.strip():
                yield from self._line(text, f"{document.name}:{number}")

    def _line(self, text: str, where: str) -> list[Record]:
        problems: list[Problem] = []
        records: list[Record] = []
        try:
            records = list(self._event(_parsed(text), problems))
        except ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"][:6]))
            problems = [Problem("bad-record", f"`{key}` is missing or not as the listener writes it. {_COPY_AGAIN}")]
        except Malformed as error:
            problems = [Problem("bad-record", f"This is not as the listener writes it: {error}. {_COPY_AGAIN}")]
        for problem in sorted(set(problems), key=lambda problem: (problem.code, problem.message)):
            self.context.work.problems.add(replace(problem, where=where))
        return records

    def _event(self, event: object, problems: list[Problem]) -> Iterator[Record]:
        if not isinstance(event, dict) or type(event.get(MARK)) is not int:
            raise Malformed(f"it has no `{MARK}` with a version")
        if event[MARK] > VERSION:
            message = (
                f"The line has version {event[MARK]} of the spool's format, and this atlas-bridge reads version "
                f"{VERSION}. Upgrade it, and read the spool again with --refresh."
            )
            problems.append(Problem("newer-spool", message, error=True))
        elif event.get("event") == "dropped":
            lost = Dropped.model_validate(event)
            message = f"The listener of {lost.application} dropped {lost.count} of its events: {lost.reason[:300]}"
            problems.append(Problem("spool-dropped", message))
        elif event.get("event") == "rdd_write":
            problems.append(_unplanned(RddWrite.model_validate(event)))
        elif event.get("event") == "executions":
            yield from self._executions(Executions.model_validate(event), problems)
        else:
            raise Malformed("its `event` is not known")

    def _executions(self, event: Executions, problems: list[Problem]) -> Iterator[Record]:
        self._datasets.found.clear()
        line = Line(event, self._datasets)
        problems += _problems(line.doubts)
        attempts = []
        for flow in line.flows:
            if flow.target.datasets or flow.target.doubts:
                problems += _problems(flow.target.doubts | flow.rows.indirect | uses_of(flow.rows.values))
            if flow.target.datasets:
                attempts.append(self._attempt(event, flow))
        yield from (Removed(table, time) for table, time in line.dropped)
        yield from attempts
        # A view's definition is no run, but when it held decides between it and another.
        began = min((execution.started or execution.ended for execution in event.executions), default=None)
        views = (attempt for attempt in attempts if attempt.run.started is None and attempt.statement.inputs)
        yield from (Ran(statement, key, run._replace(started=began)) for statement, key, run, _ in views)
        done = [attempt.statement for attempt in attempts if attempt.run.outcome is not Outcome.FAILED]
        touched = {name for statement in done for name in (*statement.inputs, *statement.outputs)}
        time = max((execution.ended for execution in event.executions), default=None)
        for datasets, _, connection, _ in self._datasets.found:
            if connection and connection.name not in self._connected:
                self._connected.add(connection.name)
                yield Connected(connection.name, connection.dialect, guessed=True)
            yield from (Described(one, time, vouched=False, adds=True) for one in datasets if one.name in touched)

    def _attempt(self, event: Executions, flow: Flow) -> Attempted:
        execution, details = flow.execution, {"application_id": event.application, "spark_version": event.spark}
        job = self.context.naming.job(event.name) if execution else None
        statement = _statement(flow, job)
        if execution is None:
            key = view_key(statement.outputs, statement.inputs, statement.edges)
            return Attempted(statement, key, Run(None, None, None, Outcome.SUCCEEDED), {})
        outcome = Outcome.FAILED if execution.failure else Outcome.UNKNOWN if flow.may_skip else Outcome.SUCCEEDED
        started = execution.ended if execution.started is None else execution.started
        run = Run(started, None if execution.started is None else execution.ended - started, event.user, outcome)
        key = record_key(f"spark {event.application} {execution.id} {execution.ended} {flow.node}")
        return Attempted(statement, key, run, details | ({"failure": execution.failure} if execution.failure else {}))


def _parsed(text: str) -> object:
    try:
        return loads(text)
    except (ValueError, RecursionError):
        raise Malformed("it is not one whole JSON object") from None


def _unplanned(write: RddWrite) -> Problem:
    method = write.method[:50]
    if method.startswith("foreach"):
        what = f"handed rows to its own code with {method}. Whatever that code wrote has no lineage"
    else:
        what = f"wrote an RDD with {method}. Spark tells no plan or path for that, so it has no lineage"
    return Problem("rdd-write", f"The job {write.name[:200]} {what}. Write a DataFrame, or declare the lineage.")


def _statement(flow: Flow, job: str | None) -> Statement:
    outputs = tuple(dataset.name for dataset in flow.target.datasets)
    edges = {edge for output in outputs for edge in _edges(flow, output)}
    # As in SQL, a target is an input only if its own columns feed a written value.
    feeding = {edge.source_dataset for edge in edges if edge.target_column}
    is_read = flow.operation not in CHANGES and not feeding
    inputs = tuple(sorted(name for name in flow.rows.inputs if name not in outputs or name in feeding or is_read))
    replaces = (flow.replaces or flow.operation == "VIEW") and set(inputs).isdisjoint(outputs)
    return Statement(
        ProcessKind.SPARK if job is not None else ProcessKind.QUERY,
        inputs,
        outputs,
        tuple(sorted((edge for edge in edges if edge.source_dataset in inputs), key=ColumnEdge.sort_key)),
        name=f"{job}: {short_name(outputs[0])}" if job else f"{flow.operation} {short_name(outputs[0])}",
        operation=flow.operation,
        job=job,
        # An overwrite and an append with the same edges are two statements.
        shape="overwrite" if replaces and job is not None else "",
        replaces=replaces,
    )


def _edges(flow: Flow, output: str) -> Iterator[ColumnEdge]:
    for name, value in zip(flow.target.columns, flow.rows.values, strict=False):
        for dataset, column, kind in value.uses if name else ():
            is_kept = flow.operation in CHANGES and (dataset, column, kind) == (output, name, EdgeKind.IDENTITY)
            if isinstance(dataset, str) and not is_kept:
                yield ColumnEdge(dataset, column, output, name, kind, None if value.text == column else value.text)
    for dataset, column, kind in flow.rows.indirect:
        if isinstance(dataset, str):
            yield ColumnEdge(dataset, column, output, None, kind)


def _problems(uses: Uses) -> list[Problem]:
    return [use.dataset for use in uses if isinstance(use.dataset, Problem)]
