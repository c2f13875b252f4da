"""`Bridge.transfer`: the configuration, the two sites and the store put together."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from atlas_bridge.bridge import pending
from atlas_bridge.bridge.findings import Findings
from atlas_bridge.bridge.surroundings import Surroundings
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.config.aws import AwsFlags
from atlas_bridge.config.loading import Config
from atlas_bridge.config.settings import split_address
from atlas_bridge.model.errors import BridgeError, StoreBusy
from atlas_bridge.model.problems import Problem
from atlas_bridge.model.reports import counted
from atlas_bridge.sources.transfers.address import Address, Login, complete, parse
from atlas_bridge.sources.transfers.copying import Copier, End, Tally
from atlas_bridge.sources.transfers.ftp import FtpSite
from atlas_bridge.sources.transfers.local import LocalSite
from atlas_bridge.sources.transfers.movements import Movements
from atlas_bridge.sources.transfers.notes import Note, local_user
from atlas_bridge.sources.transfers.s3 import S3Site
from atlas_bridge.sources.transfers.site import Site
from atlas_bridge.store import Store


@dataclass
class TransferFindings(Findings):
    tally: Tally = field(default_factory=Tally)

    def to_dict(self) -> dict[str, Any]:
        return {"transfer": asdict(self.tally)} | super().to_dict()

    @property
    def verdict(self) -> str:
        if not self.problems.has_errors:
            return super().verdict
        if self.tally.failed:
            return f"Failed: {counted(self.tally.failed, 'file')} not copied. Run it again to copy what is missing."
        if self._count("unsafe-name") or self._count("unreadable-folder"):
            return "Failed: some of the source was left out."
        return "Failed: the files are in place, but their lineage is not yet."

    def _headline(self) -> str:
        if self.tally.copied:
            return "Done"
        return "Nothing new since the last run" if self.tally.skipped else "Nothing was copied"


def transfer(
    workspace: Workspace,
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    flags: AwsFlags,
    *,
    overwrite: bool,
    retries: int,
    dry_run: bool,
) -> Findings:
    addresses = parse(os.fspath(source)), parse(os.fspath(target))
    findings, around = TransferFindings(dry_run), workspace.surroundings(flags)
    reading, writing = (End(address, _site(address, workspace.config, around)) for address in addresses)
    problems, user = findings.problems, reading.site.user or writing.site.user or local_user()
    movements = Movements(around.naming(problems), partial(_known, workspace.store), problems, user)
    copier = Copier(
        reading, writing, movements, findings.tally, problems, workspace.progress, overwrite, retries, dry_run
    )
    try:
        copier.run()
    except BridgeError:
        if notes := movements.notes():
            _record(workspace, notes, findings)
        raise
    except BaseException:
        with suppress(BridgeError):
            pending.leave(workspace.store, [] if dry_run else movements.notes())
        raise
    _record(workspace, movements.notes(), findings)
    return findings


def publish_waiting(workspace: Workspace, findings: Findings, unsaved: list[Note]) -> None:
    try:
        with workspace.adding(findings.dry_run, findings) as (store, _):
            pending.write(store, unsaved)
    except StoreBusy:
        message = "The store is busy, so the run waits beside it. The next command that writes there takes it in."
        findings.problems.add(Problem("run-waiting", message))


def _record(workspace: Workspace, notes: list[Note], findings: Findings) -> None:
    """The files have been moved by now, so what goes wrong is reported and not raised."""
    try:
        pending.leave(workspace.store, [] if findings.dry_run else notes)
        publish_waiting(workspace, findings, notes if findings.dry_run else [])
    except BridgeError as error:
        findings.problems.add(Problem("not-recorded", str(error), error=True))


def _known(folder: Path, source: str, target: str) -> bool:
    with suppress(BridgeError), Store.open(folder, "read") as store:
        return pending.has_movement(store, source, target)
    return False


def _site(address: Address, config: Config, around: Surroundings) -> Site:
    if address.scheme == "file":
        return LocalSite(address.path)
    if address.scheme == "s3":
        return S3Site(address.root, around.aws("s3"))
    login = complete(address, _configured(address, config))
    if address.scheme != "sftp":
        return FtpSite(address, login)
    from atlas_bridge.sources.transfers.sftp import SftpSite

    return SftpSite(address, login)


def _configured(address: Address, config: Config) -> Login:
    """The entry for this host and port, or else the one for this host."""
    names = {split_address(name): name for name in config.settings.servers}
    name = names.get((address.host, address.port)) or names.get((address.host, None))
    if name is None:
        return Login()
    config.require("servers", name)
    return Login(**config.settings.servers[name].model_dump())
