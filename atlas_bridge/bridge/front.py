"""`Bridge`: what the command line does, for programs."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from atlas_bridge.analysis.lineage import lineage
from atlas_bridge.analysis.network import Around, excerpt, network
from atlas_bridge.bridge.report import Report
from atlas_bridge.bridge.unattended.journal import by_hand
from atlas_bridge.bridge.workspace import PathLike, Workspace
from atlas_bridge.config.aws import AwsFlags
from atlas_bridge.config.loading import amended
from atlas_bridge.config.settings import ConnectionSection, SourceSection
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.reports import Progress
from atlas_bridge.store import Store

if TYPE_CHECKING:
    from datetime import datetime

    import networkx

    from atlas_bridge.bridge.jobs import Columns, Job, Names


class Bridge:
    """A configuration, its store and its Atlas. It holds nothing open between calls.

    `config` is atlas-bridge.yml in the current folder unless given, and need not exist then. `store` and `atlas` beat
    the file and the environment; `atlas=False` publishes nowhere. `progress` is called with (stage, done, total).
    Work that cannot start raises BridgeError. What goes wrong after that is in the report.
    """

    def __init__(
        self,
        config: PathLike | None = None,
        *,
        store: PathLike | None = None,
        atlas: str | Literal[False] | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._workspace = Workspace(config, store, atlas, progress)

    def mine(
        self,
        location: PathLike,
        *,
        dialect: str | None = None,
        connection: str | None = None,
        format: str | None = None,
        tables: PathLike | None = None,
        keys: Mapping[str, str] | None = None,
        duration_unit: str | None = None,
        timezone: str | None = None,
        log_line_prefix: str | None = None,
        since: str | None = None,
        until: str | None = None,
        users: Sequence[str] = (),
        databases: Sequence[str] = (),
        schemas: Sequence[str] = (),
        keep_noise: bool = False,
        workers: int | None = None,
        engine: Literal["local", "spark"] = "local",
        region: str | None = None,
        endpoint: str | None = None,
        profile: str | None = None,
        role_arn: str | None = None,
        refresh: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """Mine the query logs at a location that are new since the last run, and publish if there is an Atlas.

        The arguments mean what the settings of those names mean in atlas-bridge.yml. The `spark` engine reads
        and replays on the executors of the running Spark application, or of one that it starts and stops.
        """
        if workers is not None and workers < 1:
            raise BridgeError("The number of workers must be 1 or more.")
        if engine not in ("local", "spark"):
            raise BridgeError("The engine must be local or spark.")
        connection = connection or self._workspace.only_connection()
        source = amended(
            SourceSection,
            None,
            location=_location(location),
            connection=connection,
            format=format,
            keys=keys,
            duration_unit=duration_unit,
            timezone=timezone,
            log_line_prefix=log_line_prefix,
            since=since,
            until=until,
            users=users,
            databases=databases,
            schemas=schemas,
            keep_noise=keep_noise,
            workers=workers,
        )
        configured = self._workspace.config.settings.connections.get(connection)
        given = {connection: amended(ConnectionSection, configured, dialect=dialect, tables=tables)}
        flags = AwsFlags(region, endpoint, profile, role_arn)
        miner = self._workspace.wiring(source, flags, given).source(refresh=refresh, on_spark=engine == "spark")
        return Report(self._workspace.run_one(miner, dry_run))

    def scan(
        self,
        location: str,
        *,
        inventory: PathLike | None = None,
        patterns: Sequence[str] = (),
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        objects: Sequence[str] = (),
        max_datasets: int | None = None,
        region: str | None = None,
        endpoint: str | None = None,
        profile: str | None = None,
        role_arn: str | None = None,
        refresh: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """Catalogue the datasets under s3://bucket/folder, with their columns, and publish if there is an Atlas."""
        source = amended(
            SourceSection,
            None,
            type="s3",
            location=_location(location),
            inventory=None if inventory is None else _location(inventory),
            patterns=patterns,
            include=include,
            exclude=exclude,
            objects=objects,
            max_datasets=max_datasets,
        )
        flags = AwsFlags(region, endpoint, profile, role_arn)
        return Report(self._workspace.run_one(self._workspace.wiring(source, flags).source(refresh=refresh), dry_run))

    def ingest(
        self,
        location: PathLike,
        *,
        timezone: str | None = None,
        folders: Mapping[str, str] | None = None,
        region: str | None = None,
        endpoint: str | None = None,
        profile: str | None = None,
        role_arn: str | None = None,
        refresh: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """Take in new Spark spools, OpenLineage events and transfer logs, and publish if there is an Atlas."""
        where = _location(location)  # these types differ only in their settings: the bytes decide how a file is read
        source = amended(SourceSection, None, type="transfers", location=where, timezone=timezone, folders=folders)
        flags = AwsFlags(region, endpoint, profile, role_arn)
        return Report(self._workspace.run_one(self._workspace.wiring(source, flags).ingest(refresh=refresh), dry_run))

    def transfer(
        self,
        source: PathLike,
        target: PathLike,
        *,
        record_only: bool = False,
        overwrite: bool = False,
        retries: int = 3,
        region: str | None = None,
        endpoint: str | None = None,
        profile: str | None = None,
        role_arn: str | None = None,
        dry_run: bool = False,
    ) -> Report:
        """Copy a file, a folder's contents or a glob, record the movement, and publish if there is an Atlas.

        With `record_only` nothing is copied or raised, and every fault is a warning in the report.
        """
        from atlas_bridge.bridge import recording, transferring

        workspace = self._workspace
        if record_only:
            note = recording.Moved(workspace, source, target).note
            return Report(recording.record(workspace, note, strict=False, dry_run=dry_run))
        flags = AwsFlags(region, endpoint, profile, role_arn)
        return Report(
            transferring.transfer(
                workspace, source, target, flags, overwrite=overwrite, retries=retries, dry_run=dry_run
            )
        )

    def moved(
        self,
        source: PathLike,
        target: PathLike,
        *,
        size: int | None = None,
        checksum: str | None = None,
        seconds: float | None = None,
        user: str | None = None,
        strict: bool = False,
    ) -> None:
        """Record a copy that other code has just finished. A fault is logged, or with `strict`, raised."""
        from atlas_bridge.bridge.recording import Moved, record, warn

        moved = Moved(self._workspace, source, target, size, checksum, seconds, user)
        warn(record(self._workspace, moved.note, strict=strict))

    def job(
        self,
        name: str,
        *,
        inputs: "Names" = (),
        outputs: "Names" = (),
        columns: "Columns | None" = None,
        strict: bool = False,
    ) -> "Job":
        """A context manager and decorator that records each run. A fault is logged, or with `strict`, raised.

        `columns` maps an output column to the input column that it copies, or to a list of those it is computed from.
        The job's `add` takes more inputs, outputs and columns while it runs.
        """
        from atlas_bridge.bridge.jobs import Job

        job = Job(self._workspace, name, strict=strict)
        job.add(inputs=inputs, outputs=outputs, columns=columns)
        return job

    def run(self, *sources: str, refresh: bool = False, dry_run: bool = False) -> Report:
        """Run these sources of the configuration, or all, and publish. One that fails does not stop the others."""
        return Report(self._workspace.run(sources, refresh=refresh, dry_run=dry_run))

    def publish(
        self,
        file: PathLike | None = None,
        *,
        dry_run: bool = False,
        confirm_withdrawals: bool = False,
        reconcile: bool = False,
    ) -> Report:
        """Send Atlas what the store has and it has not.

        A file of declared lineage first replaces all that it declared before. With one, no Atlas is needed.
        `reconcile` compares every entity with Atlas, and repairs what was deleted or changed there.
        """
        if file is not None and reconcile:
            raise BridgeError("Publish the file first, and then reconcile without it.")
        if file is not None and confirm_withdrawals:
            raise BridgeError("Publish the file first, and then confirm the withdrawals without it.")
        if file is not None:
            source = amended(SourceSection, None, type="declared", location=_location(file))
            return Report(self._workspace.run_one(self._workspace.wiring(source).source(refresh=False), dry_run))
        return Report(
            self._workspace.publish(dry_run=dry_run, confirm_withdrawals=confirm_withdrawals, reconcile=reconcile)
        )

    def prune(
        self, *names: str, confirm: bool | Callable[[Report], bool] = False, force: bool = False, dry_run: bool = False
    ) -> Report:
        """List dropped tables, vanished datasets and outdated processes. With `confirm`, delete them.

        `names` keeps it to these datasets; * matches. A function as `confirm` is given the list, and decides.
        `confirm=True` stops before a large share of the graph, unless `force` is set too.
        """
        from atlas_bridge.bridge.upkeep.removing import prune

        return Report(prune(self._workspace, names, confirm, force=force, dry_run=dry_run))

    def forget(
        self, source: PathLike, *, confirm: bool | Callable[[Report], bool] = False, dry_run: bool = False
    ) -> Report:
        """Remove what only one source vouches for, with `confirm` as in `prune`. It is named, or a location."""
        from atlas_bridge.bridge.upkeep.removing import forget

        return Report(forget(self._workspace, os.fspath(source), confirm, dry_run=dry_run))

    def pull(self, *, refresh: bool = False, forget: bool = False, dry_run: bool = False) -> Report:
        """Bring other hooks' lineage, and what people wrote in Atlas, into the store. It is never published back.

        `refresh` reads every entity again. `forget` only removes all that was pulled, and needs no Atlas.
        """
        from atlas_bridge.bridge import pulling

        if forget and refresh:
            raise BridgeError("Either forget what was pulled or refresh it, not both.")
        if forget:
            return Report(pulling.forget(self._workspace, dry_run=dry_run))
        self._workspace.required_atlas()
        with by_hand(self._workspace.store, "pull", dry_run=dry_run) as entry:
            found = pulling.pull(self._workspace, refresh=refresh, dry_run=dry_run, problems=entry.problems)
            entry.figures = dict(found.figures)
        return Report(found)

    def rename(
        self, *, confirm: bool | Callable[[Report], bool] = False, keep_names: bool = False, dry_run: bool = False
    ) -> Report:
        """Move what is stored and published to the names that the settings now give it, if `confirm` agrees.

        A function is given the report of what would move. `keep_names` accepts the settings, and moves nothing.
        """
        from atlas_bridge.bridge.upkeep.renaming import rename

        return Report(rename(self._workspace, confirm, keep_names=keep_names, dry_run=dry_run))

    def export(
        self, name: str | None = None, *, up: bool = True, down: bool = True, depth: int | None = None
    ) -> dict[str, Any]:
        """The whole graph as sorted, plain data, or the part around a dataset."""
        with Store.open(self._workspace.store, "read") as store:
            return excerpt(store, Around(name, up, down, depth))

    def graph(
        self,
        name: str | None = None,
        *,
        columns: bool = False,
        up: bool = True,
        down: bool = True,
        depth: int | None = None,
    ) -> "networkx.DiGraph[Any]":
        """The same as a networkx graph. Its nodes are datasets' names, or with `columns`, (dataset, column) pairs."""
        with Store.open(self._workspace.store, "read") as store:
            return network(store, Around(name, up, down, depth), columns=columns)

    def lineage(self, name: str, *, up: bool = True, down: bool = True, depth: int | None = None) -> dict[str, Any]:
        """The edges upstream and downstream of a dataset or a column, nearest first."""
        with Store.open(self._workspace.store, "read") as store:
            return lineage(store, name, up=up, down=down, depth=depth).to_dict()

    def report(
        self,
        kind: str,
        name: str | None = None,
        *,
        depth: int | None = None,
        days: int | None = None,
        by: str | None = None,
    ) -> dict[str, Any]:
        """Answer a question, as `report --json` does: a `summary`, `tables` of rows by name, and `notes`."""
        from atlas_bridge.analysis.formats import to_dict
        from atlas_bridge.bridge.questions import asking

        return to_dict(asking.answer(self._workspace, kind, name, depth=depth, days=days, by=by))

    def status(self) -> dict[str, Any]:
        """Each source's last and next run, backlog and problems, and what waits for Atlas. `ok` sums it up."""
        from atlas_bridge.bridge.unattended.status import status

        return status(self._workspace)

    def tag_sensitive(self, name: str | None = None, *, dry_run: bool = False) -> dict[str, Any]:
        """Tag in Atlas the columns that `sensitive.columns` matches. The result is like a report's, with `ok`."""
        from atlas_bridge.analysis.formats import to_dict
        from atlas_bridge.bridge.questions.tagging import tag_matches

        answer, ok = tag_matches(self._workspace, name, dry_run=dry_run)
        return {"ok": ok, **to_dict(answer)}

    def verify(
        self,
        *rules: str,
        sql: PathLike | Sequence[PathLike] | None = None,
        connection: str | None = None,
        dialect: str | None = None,
        database: str | None = None,
        schema: str | None = None,
        tables: PathLike | None = None,
        days: int | None = None,
        strict: bool = False,
        dry_run: bool = False,
    ) -> dict[str, Any]:
        """Check these rules of the configuration, or all, as `verify --json` does. `ok` tells whether all is well.

        `sql` names files or folders of SQL that has not run. It is judged on a copy of the store.
        """
        from atlas_bridge.bridge.questions import verifying
        from atlas_bridge.bridge.questions.proposing import Sql

        if sql is not None:
            files = [sql] if isinstance(sql, str | os.PathLike) else sql
            given = Sql(files, connection, dialect, database, schema, tables)
            return verifying.verify_sql(self._workspace, rules, given, days=days, strict=strict)
        if connection or dialect or database or schema or tables or days:
            raise BridgeError("--connection, --dialect, --database, --schema, --tables and --days go with --sql.")
        return verifying.verify(self._workspace, rules, strict=strict, dry_run=dry_run)

    def lakehouse_export(
        self,
        location: PathLike | None = None,
        *,
        format: str | None = None,
        catalog: str | None = None,
        region: str | None = None,
        endpoint: str | None = None,
        profile: str | None = None,
        role_arn: str | None = None,
        dry_run: bool = False,
    ) -> dict[str, Any]:
        """Write the lakehouse's tables that have changed, and tell which. An export that fails raises BridgeError."""
        from atlas_bridge.bridge.lakehouse import Lakehouse

        flags = AwsFlags(region, endpoint, profile, role_arn)
        return Lakehouse(self._workspace, location, format, catalog, flags).export_by_hand(dry_run=dry_run)

    def lakehouse_query(
        self,
        sql: str,
        *,
        as_of: "str | datetime | None" = None,
        location: PathLike | None = None,
        catalog: str | None = None,
        region: str | None = None,
        endpoint: str | None = None,
        profile: str | None = None,
        role_arn: str | None = None,
    ) -> dict[str, Any]:
        """The `columns` and `rows` of a SELECT on the newest export, or on the one that was newest at a time."""
        from atlas_bridge.bridge.lakehouse import Lakehouse

        flags = AwsFlags(region, endpoint, profile, role_arn)
        return Lakehouse(self._workspace, location, None, catalog, flags).query(sql, as_of).to_dict()

    def check(self) -> list[dict[str, Any]]:
        """Test the store, each source and Atlas, changing nothing. Each result has `name`, `ok` and `message`."""
        from atlas_bridge.bridge.checks import run_checks

        return [check._asdict() for check in run_checks(self._workspace)]


def _location(given: PathLike) -> str:
    if not os.fspath(given):
        raise BridgeError("The location is empty. Give s3://bucket/prefix, a local file or folder, or -.")
    return os.fspath(given)
