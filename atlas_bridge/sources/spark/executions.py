"""The flows of data in one line of the spool: a root execution, those inside it, and the checkpoints that they read."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from atlas_bridge.model.graph import DatasetKind
from atlas_bridge.sources.spark.datasets import Datasets, Found
from atlas_bridge.sources.spark.plans import Plan
from atlas_bridge.sources.spark.spool import Execution, Executions, Node, Place
from atlas_bridge.sources.spark.values import NOTHING, Rows, Uses, Value, doubt, joined
from atlas_bridge.sources.spark.writes import BATCHES, WRAPPERS, Write, target_of, write_of

_MADE_UP = ("LocalRelation", "Range", "OneRowRelation", "EmptyRelation", "CommandResult")
_MOVES = {"LoadDataCommand": "LOAD", "AlterTableRenameCommand": "RENAME", "RenameTable": "RENAME"}
_DROPS = ("DropTable", "DropTableCommand")
_BRIEF = doubt(
    "too-large",
    "The plan is too large for its columns to be spooled, so it gives table edges alone. Write a part of it to a "
    "table first.",
)
_OMITTED = doubt("too-large", "The plan has too many nodes or paths, so some of its inputs may be missing.")
_THROUGH_RDD = doubt(
    "columns-lost",
    "Rows come from an RDD, so their columns have no lineage. The files and JDBC tables that the RDD still leads "
    "to are its inputs; one that was broadcast in a join is missing. Keep to DataFrames, or declare the lineage.",
)
_WHICH_CHECKPOINT = doubt(
    "columns-lost", "Several checkpoints have the same columns, so only the lineage that they share is kept."
)


class Flow(NamedTuple):
    operation: str
    target: Found
    rows: Rows
    execution: Execution | None = None  # None for a view's definition, which is no run of the job
    node: int = 0
    may_skip: bool = False  # it writes nothing if the target exists
    replaces: bool = False  # all that the target held


class _Command(NamedTuple):
    execution: Execution
    node: int
    write: Write
    wraps: bool = False  # nothing inside it has written


class Line:
    def __init__(self, line: Executions, datasets: Datasets) -> None:
        self.flows: list[Flow] = []
        self.dropped: list[tuple[str, int]] = []  # tables, and when
        self.doubts = NOTHING  # about what gave no flow
        self._datasets = datasets
        self._checkpoints: dict[int, Rows] = {}
        self._batch: tuple[tuple[str, ...], Rows] | None = None  # what foreachBatch hands to the job's code
        self._batch_rdds: set[int | None] = set()
        for execution in line.executions[-1:]:
            self._open_batch(execution, line.checkpoints)
        for checkpoint in line.checkpoints:
            if checkpoint.plan:
                self._checkpoints[checkpoint.id] = self._columns(checkpoint, self._plan(checkpoint).rows(0))
        commands: list[_Command] = []
        for execution in line.executions:
            for command in self._commands(execution):
                inner = commands[-1] if commands and commands[-1].execution.id > execution.id else None
                if inner and command.wraps:
                    commands[-1] = _around(inner, command)
                elif inner and command.write.operation == "STREAM" and inner.write[:2] == command.write[:2]:
                    commands[-1] = command  # some sinks run the batch's plan under an execution of their own
                else:
                    commands.append(command)
        for command in commands:
            self._add(command)

    def _open_batch(self, root: Execution, checkpoints: tuple[Execution, ...]) -> None:
        if root.plan and root.plan[0].type in BATCHES and "query" in root.plan[0].plans:
            for checkpoint in checkpoints:  # those that the stream itself is joined with
                if checkpoint.plan and checkpoint.id < root.id:
                    self._checkpoints[checkpoint.id] = self._plan(checkpoint).rows(0)
            rows = self._plan(root).rows(root.plan[0].plans["query"])
            self._batch = root.plan[0].output, self._columns(root, rows)

    def _plan(self, execution: Execution) -> Plan:
        if self._batch:  # a self-join gives one of its sides new attributes
            leaves = (node for node in execution.plan if node.rdd is not None and not node.checkpoints)
            self._batch_rdds.update(node.rdd for node in leaves if node.output == self._batch[0])
        return Plan(execution, self._leaf, self._view)

    def _commands(self, execution: Execution) -> Iterator[_Command]:
        if execution.unreadable:
            message = f"The listener could not read a plan ({execution.unreadable}). Declare its lineage."
            self.doubts |= doubt("unknown-node", message)
        plan = self._plan(execution)
        for at, node in enumerate(execution.plan):
            if not node.command:
                continue
            if write := write_of(plan, at):
                write = write._replace(rows=self._columns(execution, write.rows))
                yield _Command(execution, at, write, node.type in WRAPPERS)
            elif node.type in _MOVES:
                yield _Command(execution, at, self._moved(plan, node))
            elif node.type in _DROPS:
                if not execution.failure:
                    found = self._datasets.find(target_of(plan, node))
                    self._datasets.found.remove(found)
                    self.dropped += [(dataset.name, execution.ended) for dataset in found.datasets]
            else:
                yield _Command(execution, at, self._unknown(plan, node))

    def _moved(self, plan: Plan, node: Node) -> Write:
        target = target_of(plan, node)
        origin = node.origin or target
        if node.type != "LoadDataCommand":
            name = node.renamed or target.table
            name = (*origin.table[:-1], *name) if len(name) == 1 else name
            target = Place(catalog=origin.catalog, table=name[1:] if name[:1] == (origin.catalog,) else name)
            if origin.jdbc and origin.jdbc.source:
                target.jdbc = origin.jdbc.model_copy(update={"source": ".".join(target.table)})
            elif len(origin.table) < 2:  # a temporary view
                return Write("RENAME", Place(internal=True), (), Rows())
        rows = self._datasets.read(origin, ())
        lost = doubt(
            "columns-lost", f"The plan of a {_MOVES[node.type]} has no columns, so it gives a table edge alone."
        )
        return Write(_MOVES[node.type], target, (), joined([rows], (), lost))

    def _unknown(self, plan: Plan, node: Node) -> Write:
        """A command with one query, and a target that can be named, writes the one to the other."""
        queries = [plan.rows(at) for field, at in node.plans.items() if field in ("query", "source", "sourceTable")]
        inputs = frozenset[str]().union(*(rows.inputs for rows in queries))
        lost = doubt("unknown-node", f"No rule covers Spark's {node.type}, so it gives a table edge at most.")
        return Write("WRITE", target_of(plan, node), (), Rows((), inputs, lost))

    def _add(self, command: _Command) -> None:
        execution, at, write, wraps = command
        if write.mode == "Ignore" and wraps and not execution.failure:
            return
        place, is_view = write.place, write.operation == "VIEW"
        if any("/_delta_log/" in (folder or "") for folder in place.folders) or (is_view and len(place.table) < 2):
            return
        truncates = place.jdbc is not None and place.jdbc.truncate and write.mode == "Overwrite"
        appends = truncates or (write.mode == "Append" and place.catalog is None)
        target = self._datasets.find(place, write.columns, _kind(is_view), appends=appends)
        run = None if is_view and not execution.failure else execution
        may_skip = write.mode == "Ignore" and not (wraps or execution.wrote)
        # Whether an overwrite of a partitioned table spares the other partitions depends on the job's settings.
        overwrites = write.mode == "Overwrite" and not place.partitions
        replaces = overwrites or (write.operation == "CTAS" and write.mode not in ("Append", "Ignore", "Overwrite"))
        self.flows.append(Flow(write.operation, target, write.rows, run, at, may_skip, replaces))

    def _columns(self, execution: Execution, rows: Rows) -> Rows:
        return joined([rows], rows.values, _BRIEF) if execution.brief else rows

    def _view(self, node: Node, definition: Rows) -> Rows:
        place = node.place or Place()
        self.flows.append(Flow("VIEW", self._datasets.find(place, node.columns, DatasetKind.VIEW), definition))
        return self._datasets.read(place, node.columns, DatasetKind.VIEW)

    def _leaf(self, node: Node) -> Rows:
        if node.place:
            return self._datasets.read(node.place, node.columns)
        if node.rdd is not None:
            return self._rdd(node)
        if node.type == "Omitted":
            return _without_columns(node, [], _OMITTED)
        message = f"No rule covers Spark's {node.type}, so what it reads is left out. Declare the lineage."
        return _without_columns(node, [], NOTHING if node.type in _MADE_UP else doubt("unknown-source", message))

    def _rdd(self, node: Node) -> Rows:
        if self._batch and node.rdd in self._batch_rdds:
            return self._batch[1]
        if node.checkpoints and all(id_ in self._checkpoints for id_ in node.checkpoints):
            return reduce(_shared, (self._checkpoints[id_] for id_ in node.checkpoints))
        behind = [self._datasets.read(place, ()) for place in node.behind]
        return _without_columns(node, behind, _THROUGH_RDD)


def _kind(is_view: bool) -> DatasetKind:
    return DatasetKind.VIEW if is_view else DatasetKind.TABLE


def _without_columns(node: Node, parts: list[Rows], doubts: Uses) -> Rows:
    return joined(parts, [Value()] * len(node.output), doubts)


def _shared(first: Rows, second: Rows) -> Rows:
    if first == second:
        return first
    values = (Value(one.uses & other.uses, one.text) for one, other in zip(first.values, second.values, strict=False))
    return Rows(tuple(values), first.inputs & second.inputs, first.indirect & second.indirect | _WHICH_CHECKPOINT)


def _around(inner: _Command, outer: _Command) -> _Command:
    """Neither tells all: for a new table, the inner command has its folder and the outer one its name."""
    known = {field: getattr(inner.write.place, field) for field in inner.write.place.model_fields_set}
    place = outer.write.place.model_copy(update=known)
    operation = "WRITE" if outer.write.mode == "Append" else outer.write.operation
    write = inner.write._replace(operation=operation, place=place)
    return _Command(outer.execution, outer.node, write, inner.wraps)
