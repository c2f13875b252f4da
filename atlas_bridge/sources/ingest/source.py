"""Reading the files of a location that are new since the last run, each with the reader that recognises it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import Outcome
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.records import Attempted, Finished, Record, Saved, storable
from atlas_bridge.sources.base import BATCH_SECONDS, Work
from atlas_bridge.sources.ingest.base import Context, Reader
from atlas_bridge.sources.locations import Files
from atlas_bridge.sources.locations.listing import in_order, no_files, unreadable
from atlas_bridge.sources.locations.prefetch import prefetched
from atlas_bridge.sources.unwrap import Document, Unreadable, documents

BATCH_RECORDS = 5000


class IngestSource:
    def __init__(
        self, files: Files, kinds: Sequence[type[Reader]], context: Callable[[Work], Context], *, refresh: bool = False
    ) -> None:
        self.name = files.name
        self._files = files
        self._kinds = kinds
        self._context = context
        self._refresh = refresh

    def batches(self, work: Work) -> Iterator[list[Record]]:
        work.report.unit = "run"
        context = self._context(work)
        readers: dict[type[Reader], Reader] = {}  # made on first need, as some load a state that other sources use too
        records = self._records(readers, context, work)
        while True:
            batch, due = [], time.monotonic() + BATCH_SECONDS
            for record in islice(records, BATCH_RECORDS):
                batch.append(record)
                if time.monotonic() > due:
                    break
            if not batch:
                break
            _count(batch, work)
            yield [*batch, *_state(readers.values())]
        for reader in readers.values():
            reader.finish()
        # Files that another source has read give this one nothing. The scope's name tells that it has them too.
        yield [*_state(readers.values()), Saved(storable(f"files:{self.name}"), {})]

    def check(self) -> str:
        listed = in_order(self._files)
        for item in listed[:1]:
            try:
                with self._files.open(item.name) as stream:
                    document = next(documents(item.name, stream, Problems()), None)
            except OSError as error:
                raise BridgeError(f"{item.name}: {unreadable(item, error).message}") from None
            if document and not self._kind_of(document):
                raise BridgeError(f"{item.name}: {self._unknown()}")
        return f"{self.name} can be read" + ("." if listed else ", but has no file yet.")

    def _records(self, readers: dict[type[Reader], Reader], context: Context, work: Work) -> Iterator[Record]:
        work.progress(f"Listing {self.name}", 0, None)
        listed = in_order(self._files)
        if not listed:
            work.problems.add(no_files(self._files))
        notes = {} if self._refresh else work.checkpoint.notes([storable(item.name) for item in listed])
        due = [item for item in listed if not item.version or notes.get(storable(item.name)) != item.version]
        work.report.files_unchanged = len(listed) - len(due)
        understood, problems_before = False, len(work.problems)
        for done, (item, opened) in enumerate(prefetched(self._files, due)):
            work.progress("Reading files", done, len(due))
            finished, problems, gave = False, len(work.problems), False
            try:
                with opened() as stream:
                    for document in documents(item.name, stream, work.problems):
                        if kind := self._kind_of(document):
                            if kind not in readers:
                                readers[kind] = kind(context)
                            for record in readers[kind].read(document):
                                gave = True
                                yield record
                        else:
                            document.require_whole()
                            work.problems.add(Problem("unknown-format", self._unknown(), document.name))
                finished = gave or len(work.problems) == problems  # otherwise it says why again next run
            except Unreadable as error:
                work.problems.add(Problem(error.code, str(error), item.name, error=True))
            except OSError as error:
                work.problems.add(unreadable(item, error))
            understood |= gave or finished
            work.report.files_read += 1
            if finished:
                yield Finished(storable(item.name), item.version or "")
        if not (understood or work.report.files_unchanged) and len(work.problems) > problems_before:
            work.problems.add(Problem("nothing-read", "No run could be read from any file.", self.name, error=True))

    def _kind_of(self, document: Document) -> type[Reader] | None:
        return next((kind for kind in self._kinds if kind.recognises(document)), None)

    def _unknown(self) -> str:
        kinds = ", or ".join(kind.description for kind in self._kinds)
        return f"This is not {kinds}. Query logs are read by `atlas-bridge mine`."


def _state(readers: Iterable[Reader]) -> list[Record]:
    return [record for reader in readers for record in reader.state()]


def _count(batch: list[Record], work: Work) -> None:
    attempts = [record for record in batch if isinstance(record, Attempted)]
    new = {attempt.key: attempt for attempt in attempts}
    for key in work.checkpoint.attempted(list(new)):
        del new[key]
    failed = sum(attempt.run.outcome is Outcome.FAILED for attempt in new.values())
    work.report.statements += len(new)
    work.report.repeated += len(attempts) - len(new)
    work.report.failed += failed
    work.report.with_lineage += sum(
        bool(attempt.statement.inputs) and attempt.run.outcome is not Outcome.FAILED for attempt in new.values()
    )
