"""Exporting to the lakehouse that the settings name, and asking it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from atlas_bridge.bridge.questions.asking import policy
from atlas_bridge.bridge.unattended.journal import by_hand
from atlas_bridge.bridge.workspace import PathLike, Workspace
from atlas_bridge.config.aws import NO_FLAGS, AwsFlags
from atlas_bridge.config.lakehouse import LakehouseSection
from atlas_bridge.config.loading import amended
from atlas_bridge.model.errors import BridgeError, StoreBusy
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.sources.extras import require
from atlas_bridge.store import Store

if TYPE_CHECKING:
    from atlas_bridge.lakehouse.lake import Lake
    from atlas_bridge.lakehouse.query import Result

_LOCK_WAIT_SECONDS = 10


class Lakehouse:
    def __init__(
        self,
        workspace: Workspace,
        location: PathLike | None = None,
        format: str | None = None,
        catalog: str | None = None,
        flags: AwsFlags = NO_FLAGS,
    ) -> None:
        if location is not None and not os.fspath(location):
            raise BridgeError("The location is empty. Give a folder, or s3://bucket/prefix.")
        given = {"location": location and os.fspath(location), "format": format, "catalog_name": catalog}
        section = workspace.config.settings.lakehouse
        workspace.config.require("lakehouse", unless={name: value for name, value in given.items() if value})
        if catalog and catalog.lower() != section.catalog_name:  # the file describes another catalog
            section = section.model_copy(update={"catalog": {}})
        self._settings = amended(LakehouseSection, section, **given)
        self._workspace = workspace
        self._flags = flags
        for module in ("pyarrow", "pyiceberg", "sqlalchemy"):
            require(module, "lakehouse")
        _check_pyiceberg_settings()

    def export(self, problems: Problems, *, dry_run: bool = False) -> dict[str, Any]:
        from atlas_bridge.lakehouse.domains import Domains
        from atlas_bridge.lakehouse.export import export

        def warn(kind: str) -> None:
            message = f"The export is whole, but old snapshots or files were left ({kind}). The next one tries again."
            problems.add(Problem("lakehouse-not-tidied", message))

        folder, settings = self._workspace.store, self._settings
        Store.require(folder)
        with ExitStack() as stack:
            if not dry_run:
                stack.enter_context(self._alone())
            return export(
                Store.open(folder, "read"),
                stack.enter_context(self._open()),
                Domains(policy(self._workspace.config)),
                keep=settings.keep,
                dry_run=dry_run,
                progress=self._workspace.progress,
                warn=warn,
            )

    def export_by_hand(self, *, dry_run: bool) -> dict[str, Any]:
        from atlas_bridge.lakehouse.rows import TASK

        with by_hand(self._workspace.store, TASK, dry_run=dry_run) as entry:
            done = self.export(entry.problems, dry_run=dry_run)
            entry.figures = _figures(done)
        return done | {"problems": entry.problems.to_list()}

    def query(self, sql: str, as_of: str | datetime | None) -> "Result":
        require("duckdb", "lakehouse")
        from atlas_bridge.lakehouse.query import query

        with self._open() as lake:
            return query(lake, sql, as_of)

    def _open(self) -> AbstractContextManager["Lake"]:
        from atlas_bridge.lakehouse.opening import Place, open_lake

        settings = self._settings
        return open_lake(
            Place(
                settings.location,
                settings.format,
                settings.catalog_name,
                settings.catalog,
                settings.namespace_prefix,
                self._workspace.store,
                self._workspace.surroundings(self._flags).aws,
            )
        )

    @contextmanager
    def _alone(self) -> Iterator[None]:
        try:
            with FileLock(self._workspace.store / "lakehouse.lock", timeout=_LOCK_WAIT_SECONDS):
                yield
        except Timeout:
            raise StoreBusy("Another atlas-bridge is exporting this store. Try again when it ends.") from None


def scheduled(workspace: Workspace, problems: Problems) -> dict[str, Any]:
    return _figures(Lakehouse(workspace).export(problems))


def _check_pyiceberg_settings() -> None:
    """pyiceberg reads them on import, and its error quotes the line, which may hold a secret."""
    from pyiceberg.utils.config import Config

    try:
        Config()
    except Exception as error:
        mark = getattr(error, "problem_mark", None)
        where = f"Line {mark.line + 1} of .pyiceberg.yaml" if mark else ".pyiceberg.yaml, or a PYICEBERG_ variable,"
        raise BridgeError(
            f"{where} cannot be read ({type(error).__name__}). Mend it: the file lies in PYICEBERG_HOME, your home or "
            "this folder, and takes no {} or []."
        ) from None


def _figures(done: Mapping[str, Any]) -> dict[str, Any]:
    written = sum(table["changed"] for table in done["tables"].values())
    return {"tables_written": written, **{key: done[key] for key in ("export_id", "history_rows", "deleted_files")}}
