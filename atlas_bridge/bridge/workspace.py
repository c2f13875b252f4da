"""A configuration with its store and its Atlas, and the steps that every run goes through."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.bridge import pending
from atlas_bridge.bridge.destination import NO_ATLAS, atlas_settings
from atlas_bridge.bridge.findings import PUBLISH_BUSY, PUBLISH_FAILED, SOURCE_FAILED, Findings
from atlas_bridge.bridge.unattended import stopping
from atlas_bridge.bridge.unattended.journal import PUBLISH, Listener, no_listener, recorded
from atlas_bridge.bridge.unattended.turns import Turns
from atlas_bridge.config.aws import NO_FLAGS, AwsFlags
from atlas_bridge.config.loading import Config, load, suggest
from atlas_bridge.config.settings import AwsSection, ConnectionSection, SourceSection
from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError, StoreBusy
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.reports import Progress, SourceReport, no_progress
from atlas_bridge.sources.base import Source, Work
from atlas_bridge.store import Store
from atlas_bridge.store.own_runs import Kind

if TYPE_CHECKING:
    from atlas_bridge.bridge.surroundings import Surroundings
    from atlas_bridge.bridge.wiring import Wiring

PathLike = str | os.PathLike[str]
_PUBLISHING = "the publishing"


class Workspace:
    def __init__(
        self,
        config: PathLike | None,
        store: PathLike | None = None,
        atlas: str | Literal[False] | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._loaded: tuple[Config, Path] | str
        try:
            loaded = load(None if config is None else Path(config))
            self._loaded = loaded, Path(os.path.expanduser(store or loaded.settings.store)).absolute()
        except BridgeError as error:  # raised on use, so that it cannot break a job that is only being recorded
            self._loaded = str(error)
        self.atlas_url = atlas
        self.progress = progress or no_progress
        self.tell: Listener = no_listener

    def run(self, sources: Sequence[str], *, refresh: bool = False, dry_run: bool = False) -> Findings:
        names = self.source_names(sources)
        with self.adding(dry_run) as (store, findings):
            for name in names:
                try:
                    self.add("source", name, partial(self.source, name, refresh=refresh), store, findings)
                except BridgeError as error:
                    findings.problems.add(Problem(SOURCE_FAILED, str(error), name, error=True))
        return findings

    def publish(self, *, dry_run: bool, confirm_withdrawals: bool, reconcile: bool = False) -> Findings:
        atlas = self.required_atlas()
        if not pending.waiting(self.store):
            Store.require(self.store)
        findings = Findings(dry_run)
        with Store.open(self.store, "scratch" if dry_run else "share") as store:
            pending.take_in(self.store, store, findings.problems, dry_run=dry_run)
            findings.retired += store.retirement.settle(self.config.settings.retirement.limits)
            findings.graph = store.graph.size()
            self._publish(store, atlas, findings, confirmed=confirm_withdrawals, reconcile=reconcile)
        return findings

    @property
    def config(self) -> Config:
        return self._settled()[0]

    @property
    def store(self) -> Path:
        return self._settled()[1]

    def _settled(self) -> tuple[Config, Path]:
        if isinstance(self._loaded, str):
            raise BridgeError(self._loaded)
        return self._loaded

    def surroundings(
        self,
        flags: AwsFlags = NO_FLAGS,
        *,
        aws: AwsSection | None = None,
        connections: Mapping[str, ConnectionSection] = {},
    ) -> "Surroundings":
        from atlas_bridge.bridge.surroundings import Surroundings

        return Surroundings(self.config, self.atlas, aws or AwsSection(), flags, connections)

    @contextmanager
    def adding(
        self, dry_run: bool, findings: Findings | None = None, *, publish: bool = True
    ) -> Iterator[tuple[Store, Findings]]:
        """The store for sources to add to. It is tidied and published afterwards."""
        from atlas_bridge.bridge.upkeep import naming_guard

        atlas, findings = self.atlas(), findings or Findings(dry_run)
        with Store.open(self.store, "scratch" if dry_run else "share") as store:
            naming_guard.notice(store, self.config, None)
            pending.take_in(self.store, store, findings.problems, dry_run=dry_run)
            yield store, findings
            findings.retired += store.retirement.settle(self.config.settings.retirement.limits)
            newest = min(store.workload.newest() or 0, clock.now())
            store.workload.roll_up(newest - timedelta(self.config.settings.history_days) // timedelta(milliseconds=1))
            findings.graph = store.graph.size()
            if atlas and publish:
                try:
                    self._publish(store, atlas, findings)
                except StoreBusy as error:
                    advice = "What was read is stored, and the next publish sends it."
                    findings.problems.add(Problem(PUBLISH_BUSY, f"{error} {advice}"))
                except naming_guard.NamesChanged as error:
                    findings.problems.add(Problem("names-changed", str(error), error=True))
                except BridgeError as error:
                    message = str(error) if dry_run else f"{error} `atlas-bridge publish` then sends what is waiting."
                    findings.problems.add(Problem(PUBLISH_FAILED, message, error=True))

    def run_one(self, source: Source, dry_run: bool) -> Findings:
        with self.adding(dry_run) as (store, findings):
            self.add("command", source.name, lambda: source, store, findings)
        return findings

    def add(self, kind: Kind, name: str, make: Callable[[], Source], store: Store, findings: Findings) -> None:
        """Run one source, and record that."""
        stopping.check()
        counts = SourceReport(name)
        findings.sources.append(counts)
        with store.hold(f"the source {name}"), recorded(store, kind, name, findings.problems, self.tell) as entry:
            try:
                self._add(make(), store, counts, entry.problems)
            finally:
                entry.figures = {key: value for key, value in vars(counts).items() if isinstance(value, int)}

    def _add(self, source: Source, store: Store, counts: SourceReport, problems: Problems) -> None:
        dialects = store.graph.dialects()
        with ExitStack() as stack:
            turns = Turns(store, counts.name, stack, self.progress)
            for batch in source.batches(Work(turns, counts, problems, self.progress)):
                turns.write(batch)
                stopping.check()
        for name, dialect in store.graph.dialects().items():
            if dialects.get(name, dialect) != dialect:
                counts.hints.append(
                    f"The connection {name} was {dialects[name]} and is now {dialect}, which can change its tables' "
                    f"names. If that is a mistake, mine the same logs again with --dialect {dialects[name]}."
                )

    def _publish(
        self,
        store: Store,
        atlas: AtlasSettings,
        findings: Findings,
        *,
        confirmed: bool = False,
        reconcile: bool = False,
    ) -> None:
        from atlas_bridge.atlas.publisher import publish
        from atlas_bridge.bridge.unattended.behind import behind
        from atlas_bridge.bridge.upkeep.naming_guard import require_same_names

        def progress(stage: str, done: int, total: int | None) -> None:
            stopping.check()
            self.progress(stage, done, total)

        findings.atlas = atlas.url
        with store.hold(_PUBLISHING), recorded(store, "task", PUBLISH, findings.problems, self.tell) as entry:
            try:
                require_same_names(store, self.config, atlas)
                findings.published = sent = publish(
                    store,
                    atlas,
                    problems=entry.problems,
                    dry_run=findings.dry_run,
                    confirm_withdrawals=confirmed,
                    reconcile=reconcile,
                    progress=progress,
                )
            except BridgeError:
                entry.figures = {"to_send": behind(store, atlas)["to_send"]}
                raise
            entry.figures = {key: value for key, value in vars(sent).items() if isinstance(value, int)}
            entry.figures["to_send"] = sent.rejected + sent.waiting

    def source(self, name: str, *, refresh: bool = False) -> Source:
        self.config.require("sources", name)
        return self.wiring(self.config.settings.sources[name]).source(refresh=refresh)

    def wiring(
        self,
        source: SourceSection,
        flags: AwsFlags = NO_FLAGS,
        connections: Mapping[str, ConnectionSection] = {},
    ) -> "Wiring":
        from atlas_bridge.bridge.wiring import Wiring

        return Wiring(source, self.surroundings(flags, aws=source.aws, connections=connections))

    def source_names(self, wanted: Sequence[str]) -> list[str]:
        known = list(self.config.settings.sources)
        if not known:
            document = self.config.document
            raise BridgeError(
                f"{document.path} has no `sources`. Add one, or use `atlas-bridge mine`."
                if document
                else "There is no atlas-bridge.yml here. `atlas-bridge init` writes one, and -c names another."
            )
        for name in wanted:
            if name not in known:
                advice = suggest(name, known) or f"The sources are: {', '.join(known)}."
                raise BridgeError(f"There is no source `{name}`. {advice}")
        return list(dict.fromkeys(wanted)) or known

    def only_connection(self) -> str:
        known = list(self.config.settings.connections)
        if len(known) == 1:
            return known[0]
        advice = f"one of {', '.join(known)}" if known else "as in --connection prod. It ends every table's name"
        raise BridgeError(f"Name the system that ran these statements with --connection: {advice}.")

    def atlas(self) -> AtlasSettings | None:
        return None if self.atlas_url is False else atlas_settings(self.config, self.atlas_url)

    def required_atlas(self) -> AtlasSettings:
        if atlas := self.atlas():
            return atlas
        raise BridgeError(NO_ATLAS)
