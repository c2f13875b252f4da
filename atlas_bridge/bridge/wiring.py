"""From a source's section of the configuration to the source itself."""

import re
from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from atlas_bridge.bridge.surroundings import Surroundings
from atlas_bridge.config.settings import SourceSection
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problems
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.base import Source, Work
from atlas_bridge.sources.ingest.base import Context
from atlas_bridge.sources.ingest.source import IngestSource
from atlas_bridge.sources.queries.engine import Engine, LocalEngine
from atlas_bridge.sources.queries.entries import Entry, Reading, ReadOptions
from atlas_bridge.sources.queries.feeds import Feed, FileFeed, PollingFeed
from atlas_bridge.sources.queries.job import Job
from atlas_bridge.sources.queries.miner import QuerySource
from atlas_bridge.sources.queries.selection import Names, Selection
from atlas_bridge.sources.times import parse_time


class Wiring:
    def __init__(self, section: SourceSection, surroundings: Surroundings) -> None:
        self._section = section
        self._around = surroundings

    def source(self, *, refresh: bool, on_spark: bool = False) -> Source:
        if self._section.type == "declared":
            return self._declared()
        if self._section.type == "s3":
            return self._scan(refresh)
        if self._section.connection is None:
            return self.ingest(refresh=refresh)
        return QuerySource(self._job(self._section.connection, refresh, on_spark))

    def ingest(self, *, refresh: bool) -> Source:
        from atlas_bridge.sources.openlineage.reader import EventReader
        from atlas_bridge.sources.spark.reader import SpoolReader
        from atlas_bridge.sources.transfers.logs import READERS

        files = self._around.files(self._section.location or "")
        return IngestSource(files, [SpoolReader, EventReader, *READERS], self._context, refresh=refresh)

    def _declared(self) -> Source:
        from atlas_bridge.sources.declared.source import DeclaredSource

        around = self._around
        files = around.files(self._section.location or "")
        return DeclaredSource(files, around.naming(Problems()), around.connections("generic"))

    def _scan(self, refresh: bool) -> Source:
        from atlas_bridge.sources.s3.source import S3Source, Scan

        given = self._section
        patterns = (given.patterns, self._around.settings.path_patterns)
        choices = (given.include, given.exclude, given.objects)
        scan = Scan(given.location or "", given.inventory, *patterns, *choices, given.max_datasets, refresh)
        return S3Source(scan, self._around.aws("s3"))

    def _context(self, work: Work) -> Context:
        around = self._around
        return Context(
            work,
            around.naming(work.problems),
            lambda connection: around.declared(connection.name, connection.dialect),
            around.settings.keep_literals,
            self._section.timezone,
            self._section.folders,
        )

    def _job(self, name: str, refresh: bool, on_spark: bool) -> Job:
        source, connection, settings = self._section, self._around.section(name), self._around.settings
        dialect = connection.dialect or (None if source.type == "queries" else source.type)
        keys = {str(field): key for field, key in source.keys.items()}
        return Job(
            self._feed(name),
            name,
            ReadOptions(
                source.format,
                dialect,
                keys,
                source.duration_unit,
                source.timezone,
                source.log_line_prefix,
                source.keep_noise,
            ),
            connections=self._around.connections,
            declared=partial(self._around.declared, name),
            stages=connection.stages,
            selection=Selection(
                self._time("since", source.since),
                self._time("until", source.until),
                *(Names(tuple(patterns)) for patterns in (source.users, source.databases, source.schemas)),
            ),
            patterns=settings.path_patterns,
            keep_literals=settings.keep_literals,
            assume_column_names=connection.assume_column_names,
            refresh=refresh,
            engine=self._spark() if on_spark else LocalEngine(source.workers),
        )

    def _spark(self) -> Engine:
        from atlas_bridge.sources.queries.cluster.engine import SparkEngine

        aws = self._around.aws("s3") if "://" in (self._section.location or "") else AwsSettings()
        return SparkEngine(aws, keep_literals=self._around.settings.keep_literals)

    def _feed(self, connection: str) -> Feed:
        source = self._section
        if source.location is not None:
            return FileFeed(self._around.files(source.location))
        if source.type == "redshift":
            name = f"redshift:{source.views}"
            poll = partial(self._poll_redshift, self._around.dsn(connection, "a source of type redshift"))
        else:
            aws = self._around.aws("athena")
            name = ":".join(["athena", *filter(None, (aws.region, aws.role_arn, aws.profile)), *source.workgroups])
            poll = partial(self._poll_athena, aws)
        return PollingFeed(name, poll, source.look_back // timedelta(milliseconds=1))

    def _poll_redshift(self, dsn: str, reading: Reading, since: int | None) -> Iterator[Entry]:
        from atlas_bridge.sources.queries.polling import redshift

        return redshift.entries(dsn, reading, since=since, views=self._section.views)

    def _poll_athena(self, aws: AwsSettings, reading: Reading, since: int | None) -> Iterator[Entry]:
        from atlas_bridge.sources.queries.polling import athena

        return athena.entries(aws, reading, since=since, workgroups=self._section.workgroups)

    def _time(self, setting: str, text: str | None) -> int | None:
        time = None if text is None else parse_time(text, self._section.timezone)
        if text is not None and (time is None or re.fullmatch(r"\d{1,7}", text)):
            raise BridgeError(f"`{setting}` is not a time. Write it like 2026-03-01 or 2026-03-01T08:00:00Z.")
        return time
