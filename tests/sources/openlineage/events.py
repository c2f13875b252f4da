"""Events as the OpenLineage client makes them, and a store to take them in."""

import json
import uuid

from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import column_lineage_dataset, job_type_job, schema_dataset, sql_job, symlinks_dataset
from openlineage.client.serde import Serde

from atlas_bridge import Bridge
from atlas_bridge.sources.openlineage.events import NotAnEvent, read_event
from atlas_bridge.sources.openlineage.trimming import trimmed

PG = "postgres://db.example.com:5432"
PRODUCER = "https://github.com/apache/airflow/tree/providers-openlineage/2.20.0"
CONFIG = """
connections:
  wh: {dialect: postgres, aliases: {addresses: db.example.com, catalogs: pg}}
  lake: {dialect: athena, aliases: {catalogs: awsdatacatalog}}
  other-lake: {dialect: athena, aliases: {catalogs: "210987654321"}}
  snow: {dialect: snowflake, aliases: {addresses: acme-prod.snowflakecomputing.com}}
  bus: {aliases: {addresses: "k2:9092"}}
"""


def dataset(name, namespace=PG, *, schema=(), links=(), columns=None, rows=()):
    """`columns` maps a column to its sources, and `rows` lists sources. Each is ((namespace, name), field, *kinds)."""
    facets = {}
    if schema:
        facets["schema"] = schema_dataset.SchemaDatasetFacet(
            [schema_dataset.SchemaDatasetFacetFields(*column.split(" ", 1)) for column in schema]
        )
    if links:
        facets["symlinks"] = symlinks_dataset.SymlinksDatasetFacet([symlinks_dataset.Identifier(*one) for one in links])
    if columns or rows:
        fields = {
            column: column_lineage_dataset.Fields([_field(*source) for source in sources])
            for column, sources in (columns or {}).items()
        }
        facets["columnLineage"] = column_lineage_dataset.ColumnLineageDatasetFacet(
            fields, [_field(*source) for source in rows]
        )
    return namespace, name, facets


def _field(source, field, *kinds):
    steps = [column_lineage_dataset.Transformation(*kind.split("/")) for kind in kinds]
    return column_lineage_dataset.InputField(source[0], source[1], field, steps)


def event(type_, inputs=(), outputs=(), *, second=0, run=1, job="daily.load", by=("BATCH", "AIRFLOW"), sql=None):
    facets = {"jobType": job_type_job.JobTypeJobFacet(*by, "TASK")} | ({"sql": sql_job.SQLJobFacet(sql)} if sql else {})
    return RunEvent(
        eventTime=f"2026-03-01T08:00:{second:02}.000000+00:00",
        producer=PRODUCER,
        run=Run(str(uuid.UUID(int=run))),
        job=Job("prod", job, facets),
        eventType=RunState[type_],
        inputs=[InputDataset(*one[:2], facets=one[2]) for one in inputs],
        outputs=[OutputDataset(*one[:2], facets=one[2]) for one in outputs],
    )


def assert_trimming_loses_nothing(given):
    """The transport spools a trimmed event. Every event of these tests shows that it reads the same."""

    def read(one, keep_literals):
        skipped = []
        try:
            row = {key.lower(): value for key, value in one.items()}
            return read_event(row, keep_literals, lambda: skipped.append(1)), skipped
        except NotAnEvent as lack:
            return str(lack)

    for keep_literals in (False, True):
        assert read(trimmed(given), keep_literals) == read(given, keep_literals)


class Project:
    def __init__(self, folder):
        self.folder, self._files = folder, 0
        self.config = folder / "atlas-bridge.yml"
        self.config.write_text(CONFIG)
        (folder / "events").mkdir()

    @property
    def bridge(self):
        return Bridge(self.config)

    def ingest(self, *events, **options):
        self._files += 1
        lines = [json.dumps(one) if isinstance(one, dict) else Serde.to_json(one) for one in events]
        for line in lines:
            assert_trimming_loses_nothing(json.loads(line))
        (self.folder / "events" / f"{self._files:03}.jsonl").write_text("".join(f"{line}\n" for line in lines))
        return self.bridge.ingest(self.folder / "events", **options).to_dict()

    def processes(self):
        return [process for process in self.bridge.export()["processes"] if process["kind"] != "link"]

    def arrows(self):
        return {(a, b) for process in self.processes() for a in process["inputs"] for b in process["outputs"]}

    def edges(self):
        return {
            (edge["source"]["column"], edge["target"]["column"], edge["kind"])
            for process in self.processes()
            for edge in process["columns"]
        }


def codes(report):
    return [group["code"] for group in report["problems"]]
