"""`Bridge.job`: a context manager and decorator that records what a piece of code read and wrote."""

import asyncio
import functools
import inspect
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from atlas_bridge.bridge.recording import record, warn
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import ColumnEdge, EdgeKind, Outcome, Run
from atlas_bridge.model.naming import Naming, is_local
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.sources.transfers.address import local
from atlas_bridge.sources.transfers.notes import Note, local_user

Name = str | os.PathLike[str]
Names = Name | Iterable[Name]
Columns = Mapping[str, str | Sequence[str]]
F = TypeVar("F", bound=Callable[..., Any])

# The runs in progress in this thread or task, innermost last, each with the job that it is a run of.
_active: ContextVar[tuple[tuple["Job", "Job"], ...]] = ContextVar("atlas_bridge_jobs", default=())


class Job:
    """Each `with`, and each call of a function that it decorates, is a run of its own."""

    def __init__(self, workspace: Workspace, name: str, *, strict: bool) -> None:
        self._workspace, self._name, self._strict = workspace, name, strict
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []
        self._columns: list[Any] = []
        self._started, self._clock = clock.now(), time.monotonic()

    def add(self, *, inputs: Names = (), outputs: Names = (), columns: Columns | None = None) -> None:
        """Add to the run in progress; outside any, to all later runs."""
        run = self._current() or self
        run._inputs += map(_anchored, _listed(inputs))
        run._outputs += map(_anchored, _listed(outputs))
        run._columns += [] if columns is None else [dict(columns) if isinstance(columns, Mapping) else columns]

    def __enter__(self) -> "Job":
        run = self._begin()
        _active.set((*_active.get(), (self, run)))
        return run

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if run := self._current():
            _leave(run)
            run._finish(error)

    async def __aenter__(self) -> "Job":
        return self.__enter__()

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if run := self._current():
            _leave(run)
            await run._finish_aside(error)

    def __call__(self, function: F) -> F:
        def plain(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            async with self:
                return await function(*args, **kwargs)

        # Generators take turns in one context, so each is the run in progress only while it has its turn.
        def generator(*args: Any, **kwargs: Any) -> Any:
            run, error = self._begin(), None
            try:
                items = function(*args, **kwargs)
                step, given = items.send, None
                while True:
                    with self._turn(run):
                        item = step(given)
                    try:
                        step, given = items.send, (yield item)
                    except BaseException as thrown:
                        step, given = items.throw, thrown
            except StopIteration as end:
                return end.value
            except BaseException as raised:
                error = raised
                raise
            finally:
                run._finish(error)

        async def async_generator(*args: Any, **kwargs: Any) -> Any:
            run, error = self._begin(), None
            try:
                items = function(*args, **kwargs)
                step, given = items.asend, None
                while True:
                    with self._turn(run):
                        item = await step(given)
                    try:
                        step, given = items.asend, (yield item)
                    except BaseException as thrown:
                        step, given = items.athrow, thrown
            except StopAsyncIteration:
                return
            except BaseException as raised:
                error = raised
                raise
            finally:
                await run._finish_aside(error)

        wrappers: dict[Callable[[Any], bool], Callable[..., Any]] = {
            inspect.isgeneratorfunction: generator,
            inspect.iscoroutinefunction: coroutine,
            inspect.isasyncgenfunction: async_generator,
        }
        wrapper = next((wrapper for fits, wrapper in wrappers.items() if fits(function)), plain)
        return cast(F, functools.wraps(function)(wrapper))

    def _begin(self) -> "Job":
        run = Job(self._workspace, self._name, strict=self._strict)
        run._inputs, run._outputs, run._columns = [*self._inputs], [*self._outputs], [*self._columns]
        if self._strict:  # better before the work than after it
            naming = self._workspace.surroundings().naming(Problems())
            for name in (*run._inputs, *run._outputs):
                _graph_name(naming, name)
        return run

    def _current(self) -> "Job | None":
        return next((run for job, run in reversed(_active.get()) if job is self), None)

    @contextmanager
    def _turn(self, run: "Job") -> Iterator[None]:
        _active.set((*_active.get(), (self, run)))
        try:
            yield
        finally:
            _leave(run)

    async def _finish_aside(self, error: BaseException | None) -> None:
        if _in_asyncio():
            await asyncio.to_thread(self._finish, error)
        else:
            self._finish(error)

    def _finish(self, error: BaseException | None) -> None:
        ended_well = isinstance(error, GeneratorExit | None) or (isinstance(error, SystemExit) and not error.code)
        duration = round((time.monotonic() - self._clock) * 1000)
        run = Run(self._started, duration, local_user(), Outcome.SUCCEEDED if ended_well else Outcome.FAILED)
        # The job's own exception is never replaced by ours.
        warn(record(self._workspace, functools.partial(self._note, run), strict=self._strict and ended_well))

    def _note(self, run: Run, problems: Problems) -> Note:
        if not isinstance(self._name, str) or not self._name.strip():
            raise BridgeError('A job needs a name, as in @bridge.job("load orders").')
        naming = self._workspace.surroundings().naming(problems)
        inputs, outputs = (self._names(given, naming, problems) for given in (self._inputs, self._outputs))
        if not (inputs and outputs) and run.outcome is Outcome.SUCCEEDED:
            message = "It has no input or no output, so it gives no lineage. Name both, or add them while it runs."
            problems.add(Problem("job-without-lineage", message, self._name))
        edges = tuple(self._edges(inputs, outputs, naming, problems)) if inputs and outputs else ()
        return Note(job=naming.job(self._name), inputs=inputs, outputs=outputs, run=run, edges=edges)

    def _names(self, given: list[Any], naming: Naming, problems: Problems) -> tuple[str, ...]:
        names = set()
        for name in given:
            try:
                names.add(_graph_name(naming, name))
            except BridgeError as error:
                problems.add(Problem("bad-name", str(error), self._name, error=True))
        return tuple(sorted(names))

    def _edges(
        self, inputs: tuple[str, ...], outputs: tuple[str, ...], naming: Naming, problems: Problems
    ) -> Iterator[ColumnEdge]:
        # If a name was refused, a bare column may be that dataset's.
        sure = not problems.has_errors
        for mapping in self._columns:
            for target, sources in mapping.items() if isinstance(mapping, dict) else [(None, None)]:
                kind = EdgeKind.IDENTITY if isinstance(sources, str) else EdgeKind.TRANSFORMATION
                try:
                    made = _column(naming, target, outputs, "outputs", sure)
                    for source in _listed(sources):
                        yield ColumnEdge(*_column(naming, source, inputs, "inputs", sure), *made, kind)
                except BridgeError as error:
                    problems.add(Problem("bad-column", str(error), self._name, error=True))


def _leave(run: Job) -> None:
    _active.set(tuple(entry for entry in _active.get() if entry[1] is not run))


def _anchored(name: Any) -> Any:
    """A local path as a URL, before the job changes its folder."""
    with suppress(OSError, TypeError):
        if isinstance(name, os.PathLike) or (isinstance(name, str) and is_local(name)):
            return local(name).url
    return name


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


def _graph_name(naming: Naming, name: object) -> str:
    if not isinstance(name, str):
        raise BridgeError(f"A dataset's name is a string or a path, not {type(name).__name__}.")
    return naming.typed(name)


def _column(naming: Naming, text: object, datasets: tuple[str, ...], side: str, sure: bool) -> tuple[str, str]:
    if not isinstance(text, str) or not text or text.endswith("#"):
        raise BridgeError('Write columns like {"email": "mail", "total": ["price", "quantity"]}.')
    written, _, column = text.rpartition("#")
    if not written and (len(datasets) > 1 or not sure):
        raise BridgeError(f"The column {column} could be of several {side}. Write it as DATASET#{column}.")
    dataset = naming.typed(written) if written else datasets[0]
    if dataset not in datasets:
        raise BridgeError(f"The column {column} is of {dataset}, which is not among the job's {side}. Add it there.")
    return dataset, naming.column(dataset, column)


def _in_asyncio() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop() is not None
    return False
