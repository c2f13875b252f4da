"""A scan: list or read the inventory, group, sample what changed, and mark what is gone."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import digest
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.records import Record, Saved
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.base import Work
from atlas_bridge.sources.extras import require
from atlas_bridge.sources.locations import Files, files_at
from atlas_bridge.sources.s3.bucket import WORKERS, Bucket, seconds, split_location
from atlas_bridge.sources.s3.catalogue import ARCHIVED, Candidate, Catalogue, Found
from atlas_bridge.sources.s3.contents import contents, path_keys
from atlas_bridge.sources.s3.inventory import Coverage, read_reports
from atlas_bridge.sources.s3.listing import listed
from atlas_bridge.sources.s3.notes import Note
from atlas_bridge.sources.s3.reports import newest_reports
from atlas_bridge.sources.s3.rules import Rules

_BATCH = 1000


@dataclass(frozen=True)
class Scan:
    location: str
    inventory: str | None
    patterns: Sequence[re.Pattern[str]]  # its own
    path_patterns: Sequence[re.Pattern[str]]  # those of all sources, which may be meant for other places
    include: Sequence[str]
    exclude: Sequence[str]
    objects: Sequence[str]
    max_datasets: int
    refresh: bool


class S3Source:
    def __init__(self, scan: Scan, aws: AwsSettings) -> None:
        bucket, self._prefix = split_location(scan.location)
        self.name = f"s3://{bucket}/{self._prefix}"
        self._scan = scan
        self._bucket = Bucket(bucket, aws)
        self._files_at: Callable[[str], Files] = partial(files_at, aws=aws)
        self._selection = _selection(scan, self._prefix)
        self._scope = f"scan:{bucket}"  # scans of one bucket may overlap

    def check(self) -> str:
        if self._scan.inventory:
            require("pyarrow", "parquet")
            reports = newest_reports(self._files_at, self._scan.inventory, self._bucket.name, Problems())
            return f"the newest inventory is {reports[0].name}"
        if not self._bucket.holds(self._prefix):
            raise BridgeError(f"There is nothing at {self.name}. Check the path; an S3 prefix is case-sensitive.")
        return f"{self.name} can be listed"

    def batches(self, work: Work) -> Iterator[list[Record]]:
        now = clock.now()
        catalogue, covered = self._catalogue(work, now)
        datasets = catalogue.datasets()
        work.report.unit, work.report.statements = "key", catalogue.keys
        if not datasets:
            message = (
                "There is no file to catalogue in this folder, so nothing was changed. Check the path and the "
                "filters. For one file or a glob, scan its folder with --include."
            )
            work.problems.add(Problem("no-files", message, self.name, error=True))
            return
        for pattern in self._scan.patterns:
            if pattern in catalogue.rules.unmatched:
                message = (
                    f"The pattern `{pattern.pattern}` matches no key, so it groups nothing. It is a regular "
                    "expression, not a glob, and is case-sensitive. Mend or remove it."
                )
                work.problems.add(Problem("unused-pattern", message, self.name))
        work.report.described = len(datasets)
        notes = {name: Note.loads(text) for name, text in work.checkpoint.state(self._scope).items()}
        sought = partial(self._was_sought, catalogue.rules, covered)
        rest = iter(datasets)
        with ThreadPoolExecutor(WORKERS) as pool:
            while some := list(islice(rest, _BATCH)):
                renewed = {}
                results = pool.map(lambda found: self._renewed(found, notes.get(found.name), sought, now), some)
                for found, (note, problems) in zip(some, results, strict=True):
                    renewed[found.name] = note
                    for problem in problems or ():
                        work.problems.add(problem)
                    work.report.files_read += problems is not None
                    work.report.datasets.append(_line(found.name, _rule(found), note, notes.get(found.name)))
                    work.progress("Reading columns", len(work.report.datasets), len(datasets))
                yield self._records(renewed)
        present = {found.name for found in datasets}
        gone = {
            name: replace(note, gone=now, sampled="")
            for name, note in notes.items()
            if name not in present and not note.gone and sought(name, note)
        }
        work.report.datasets += (_line(name, "", note, notes[name]) for name, note in sorted(gone.items()))
        yield self._records(gone)

    def _catalogue(self, work: Work, now: int) -> tuple[Catalogue, list[Coverage]]:
        scan, bucket = self._scan, self._bucket.name
        exclude = list(scan.exclude)
        reports = newest_reports(self._files_at, scan.inventory, bucket, work.problems) if scan.inventory else []
        exclude += (report.name.rsplit("/", 2)[0] + "/" for report in reports if report.name.startswith(self.name))
        patterns = [*scan.patterns, *scan.path_patterns]
        rules = Rules(bucket, self._prefix, patterns, scan.include, exclude, scan.objects)
        catalogue = Catalogue(rules, scan.max_datasets)
        if scan.inventory:
            return catalogue, read_reports(self._files_at(scan.inventory), reports, catalogue, work.progress)
        for page in listed(self._bucket, rules.starts):
            for item in page:
                archived = item.get("StorageClass") in ARCHIVED
                catalogue.add(item["Key"], item["Size"], seconds(item["LastModified"]), archived, item.get("ETag", ""))
            work.progress("Listing", catalogue.keys, None)
        return catalogue, [Coverage("", now)]

    def _renewed(
        self, found: Found, old: Note | None, sought: Callable[[str, Note], bool], now: int
    ) -> tuple[Note, Sequence[Problem] | None]:
        """The new note, and the problems of sampling if that was needed."""
        note, tally = old or Note(), found.tally
        # A narrower filter, or an older or narrower inventory, may show less of a dataset than there is.
        less = (tally.modified * 1000, tally.objects) < (note.modified or 0, note.objects or 0)
        partly = less and not (note.gone or self._scan.refresh or sought(found.name, note))
        if partly and note.columns:
            return note, None
        note = replace(note, gone=None)
        whole = found.name.startswith(self.name) and not partly
        if whole:
            sized = any(candidate.size is not None for candidate in tally.candidates) or tally.bytes
            size, modified = tally.bytes if sized else None, tally.modified * 1000 or None
            note = replace(note, selection=self._selection, objects=tally.objects, bytes=size, modified=modified)
        state = (tally.objects, tally.bytes, tally.modified) if found.marker or not tally.modified else None
        newest = tally.candidates[0] if tally.candidates else Candidate(0, "", None)
        sampled = digest(newest.rank, newest.key, newest.size, found.marker, state)
        rewritten = newest.etag and note.etag not in ("", newest.etag)
        if sampled == note.sampled and not (rewritten or self._scan.refresh):
            return note, None
        read = contents(self._bucket, found)
        note = note.with_contents(read, now, whole=whole)
        return replace(note, sampled=sampled if read.settled and whole else "", etag=newest.etag), read.problems

    def _was_sought(self, rules: Rules, covered: list[Coverage], name: str, note: Note) -> bool:
        """Whether all keys that the dataset could have were read, by a listing that is newer than the dataset."""
        path = name.removeprefix(rules.root).partition("*")[0]
        return (
            note.selection.startswith(self._selection)
            and path.startswith(rules.prefix)
            and not (rules.exclude and re.match(rules.exclude, path))
            and any(path.startswith(prefix) and (note.modified or 0) <= time for prefix, time in covered)
        )

    def _records(self, notes: dict[str, Note]) -> list[Record]:
        saved = Saved(self._scope, {name: note.dumps() for name, note in notes.items()})
        return [*(note.record(name) for name, note in notes.items()), saved]


def _selection(scan: Scan, prefix: str) -> str:
    """Stands for what a scan can see. That of a scan without filters is the start of the same scan's with them."""
    # Choices are relative to the location, and a hidden folder is seen only from inside it.
    added = digest(sorted(scan.objects), prefix if scan.objects or re.search("(^|/)[_.]", prefix) else "")
    return added + (digest(sorted(scan.include), sorted(scan.exclude), prefix) if scan.include or scan.exclude else "")


def _rule(found: Found) -> str:
    if found.role:
        return found.role
    if path_keys(found):
        return "partitions"
    if not found.name.endswith("/"):
        return "family" if "*" in found.name else "file"
    folder = found.newest[: found.newest.rfind("/") + 1]
    return "folder" if folder == found.name.split("/", 3)[3] else "dated folders"


def _line(name: str, rule: str, note: Note, old: Note | None) -> dict[str, str | int | None]:
    same = old and old.record(name) == note.record(name)
    return {
        "name": name,
        "rule": rule or None,
        "status": "gone" if note.gone else "unchanged" if same else "changed" if old else "new",
        "format": note.format,
        "columns": len({*note.columns, *note.partitions}),
        "objects": note.objects,
        "bytes": note.bytes,
    }
