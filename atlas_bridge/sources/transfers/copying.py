"""Copying a file, a folder or a glob from one site to another."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

import tenacity

from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.paths import split_url
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.reports import Progress, counted
from atlas_bridge.sources.transfers.address import Address, parse
from atlas_bridge.sources.transfers.movements import Movements
from atlas_bridge.sources.transfers.selection import Found, Walk, join, split_glob
from atlas_bridge.sources.transfers.site import CHUNK, Entry, Interrupted, Site
from atlas_bridge.sources.transfers.stream import Stream, reader

FIRST_PAUSE_SECONDS = 1
_MOST_BROKEN_IN_A_ROW = 3
T = TypeVar("T")


class End(NamedTuple):
    address: Address
    site: Site


@dataclass
class Tally:
    copied: int = 0
    bytes: int = 0
    skipped: int = 0
    failed: int = 0
    files: list[dict[str, Any]] = field(default_factory=list)  # those that were copied


@dataclass
class Copier:
    source: End
    target: End
    movements: Movements
    tally: Tally
    problems: Problems
    progress: Progress
    overwrite: bool
    retries: int
    dry_run: bool

    def run(self) -> None:
        """Raises BridgeError if no file could even be tried."""
        started = clock.now()
        with closing(self.source.site), closing(self.target.site):
            try:
                plan = self._plan()
            except BridgeError:
                source, target = self.source.address, self.target.address
                self.movements.failed(source.url, landing(source.url, target.url), started)
                raise
            self._copy_all(plan)

    def _plan(self) -> list[tuple[Found, str]]:
        """Each file with its path at the target."""
        (source, from_site), (target, to_site) = self.source, self.target
        there = self._retried(lambda: to_site.stat(target.path))
        entry = self._retried(lambda: from_site.stat(source.path))
        if not entry and source.scheme != "s3" and "%" in source.path:  # perhaps a URL as browsers write it
            with suppress(BridgeError):
                decoded = parse(source.root + unquote(source.url.removeprefix(source.root)))
                if entry := self._retried(lambda: from_site.stat(decoded.path)):
                    source = decoded
        single = entry is not None and not entry.is_folder and not source.is_folder
        into = not single or target.is_folder or bool(there and there.is_folder)
        if into and there and not there.is_folder and target.scheme != "s3":
            raise BridgeError(f"{to_site.root}{target.path} is a file. Name a folder to copy into.")
        if entry and single:
            files = [Found(source.path, entry.name, entry)]
        else:
            folder, patterns = (source.path, []) if entry else split_glob(source)
            if not entry and not patterns:
                raise BridgeError(f"There is no {source.url}, or it may not be seen. Check the path and its case.")
            walk = Walk(source.root, lambda *at: self._retried(lambda: list(from_site.list(*at))), self.problems)
            files = list(walk.files(folder, patterns))
            if source.root == target.root and target.path.startswith(join(folder, "")) and target.path != folder:
                files = [file for file in files if not file.path.startswith(f"{target.path}/")]
        plan = [(file, join(target.path, file.below) if into else target.path) for file in files]
        if source.root == target.root and any(file.path == path for file, path in plan):
            raise BridgeError("The source and the target are the same place. Name another target.")
        if not plan:
            self.problems.add(Problem("nothing-to-copy", "There is no file here. Check the pattern.", source.url))
        return plan

    def _copy_all(self, plan: list[tuple[Found, str]]) -> None:
        broken = 0
        for number, (file, path) in enumerate(plan, 1):
            source, target, started = self.source.site.root + file.path, self.target.site.root + path, clock.now()
            try:
                if broken < _MOST_BROKEN_IN_A_ROW:
                    self._copy_if_new(file, path, f"Copying {file.entry.name} ({number} of {len(plan)}), bytes")
                    broken = 0
                    continue
                message = f"It was not tried, as the connection broke for {counted(broken, 'file')} in a row."
            except BridgeError as error:
                broken, message = broken + 1 if isinstance(error, Interrupted) else 0, str(error)
            except BaseException:
                self.movements.failed(source, target, started)
                raise
            self.tally.failed += 1
            self.movements.failed(source, target, started)
            self.problems.add(Problem("copy-failed", message, source, error=True))

    def _copy_if_new(self, file: Found, path: str, stage: str) -> None:
        site = self.target.site
        source, target, started = self.source.site.root + file.path, site.root + path, clock.now()
        there = self._retried(lambda: site.stat(path))
        if there and there.is_folder and self.target.address.scheme != "s3":
            raise BridgeError(f"{target} is a folder, so no file can take its name. Move it away.")
        if there and not self.overwrite and self._is_copy(file, path, there):
            self.tally.skipped += 1
            self.movements.found(source, target, there.size or 0, there.modified or 0, reader(site, path))
            return
        if self.dry_run:
            size, checksum, read = file.entry.size or 0, "", reader(self.source.site, file.path)
        else:
            stream = self._retried(lambda: self._copy(file.path, path, stage))
            size, checksum, read = stream.size, stream.checksum, stream.reader(site, path)
        self.tally.copied += 1
        self.tally.bytes += size
        self.tally.files.append({"source": source, "target": target, "bytes": size, "checksum": checksum or None})
        self.movements.copied(source, target, started, size, checksum, read)

    def _is_copy(self, file: Found, path: str, there: Entry) -> bool:
        """Size and time settle it only for a known copy under the same name, made in a later second."""
        original, source, target = file.entry, self.source.site, self.target.site
        if there.is_folder or there.size is None or there.size != original.size:
            return False
        if there.modified is None or original.modified is None or there.modified < original.modified:
            return False
        settled = there.name == original.name and there.modified > original.modified
        if settled and not self.movements.lacks(source.root + file.path, target.root + path):
            return True
        try:
            return self._retried(lambda: reader(source, file.path)(0, CHUNK) == reader(target, path)(0, CHUNK))
        except BridgeError:
            return False

    def _copy(self, source: str, target: str, stage: str) -> Stream:
        site = self.source.site
        entry = site.stat(source)  # anew, since a listing can be hours old
        if entry is None:
            raise BridgeError(f"{site.root}{source} is gone, or may not be read.")
        stream = Stream(site, source, entry, lambda done: self.progress(stage, done, entry.size))
        with closing(stream.chunks()) as chunks:
            self.target.site.write(target, chunks, entry.size)
        return stream

    def _retried(self, work: Callable[[], T]) -> T:
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Interrupted),
            stop=tenacity.stop_after_attempt(self.retries + 1),
            wait=tenacity.wait_exponential(FIRST_PAUSE_SECONDS, max=60),
            reraise=True,
        )(work)


def landing(source: str, target: str) -> str:
    """The URL at which a source ends up, as far as the way that both are written tells."""
    name = split_url(source)[1].rpartition("/")[2]
    many = not name or ("*" in name and "*" not in target)
    if many or target.endswith("/") or not split_url(target)[1]:
        return f"{target.removesuffix('/')}/{name}"
    return target
