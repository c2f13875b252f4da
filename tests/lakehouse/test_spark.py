"""Real Spark, set up as the manual says, reads from MinIO what was exported there."""

import json
import os
import re
from pathlib import Path

from atlas_bridge.lakehouse import snapshots
from atlas_bridge.lakehouse.tables import TABLES
from tests.fixtures import spark_downloads as downloads
from tests.fixtures.programs import require
from tests.fixtures.s3 import Bucket
from tests.fixtures.spark import installed_spark
from tests.lakehouse import demo
from tests.lakehouse.lakes import ICEBERG_ON_S3
from tests.operations.running import cli

MANUAL = Path(__file__).parents[2] / "docs" / "lakehouse.md"
JOB = """
import json, sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
spark.sql("use lakehouse")
answers = {name: spark.sql(sql).collect() for name, sql in json.loads(sys.argv[1]).items()}
with open("answers.json", "w") as file:
    json.dump(answers, file)
"""


def test_spark_reads_every_table_from_minio_and_agrees_with_the_reports(minio, tmp_path, monkeypatch, clock):
    require("java")
    spark = installed_spark()
    jars = [*spark.jars("iceberg"), *downloads.maven(*ICEBERG_ON_S3, transitive=False)]
    bridge, reported = demo.make(tmp_path / "demo")
    place = {"location": Bucket(minio).url("lake"), "endpoint": minio}

    # By the last export, snapshots have been replaced and have expired, and a history's files have been joined.
    monkeypatch.setattr(snapshots, "SMALL_FILES", 2)
    config = tmp_path / "demo" / "atlas-bridge.yml"
    settings, done = config.read_text(), []
    for clock.days, domain in ((-20, "first"), (-10, "second"), (0, "sales")):
        config.write_text(settings.replace("  sales: [", f"  {domain}: ["))
        command = "lakehouse", "export", place["location"], "--endpoint", minio, "-c", str(config), "--json"
        done.append(json.loads(cli(*command).stdout))
    assert done[-1]["deleted_files"] > 0
    sql = "select snapshot_id from observability.exports where export_id = 2 and table_name = 'gold.assets'"
    [earlier] = bridge.lakehouse_query(sql, **place)["rows"]

    questions = demo.QUESTIONS | {
        # The hash makes Spark decode every value, where a count would be read from the manifests.
        "rows": " union all ".join(f"select '{name}', count(*), max(xxhash64(*)) from {name}" for name in TABLES),
        "earlier": f"""select asset_name from gold.assets version as of {earlier["snapshot_id"]}
            where asset_type = 'DataDomain'""",
        "history": """select export_id, asset_name, change_type from entity_history.entities
            where asset_type = 'DataDomain'""",
    }
    [catalog] = (tmp_path / "demo" / ".atlas-bridge").glob("lakehouse-*.db")
    ours = {"CATALOG_FILE": str(catalog), "LOCATION": place["location"], "ENDPOINT": minio}
    lines = re.findall(r"^(spark\.sql\S+) +(\S+)$", MANUAL.read_text(), re.MULTILINE)
    conf = {key: re.sub("|".join(ours), lambda match: ours[match[0]], value) for key, value in lines}
    conf |= {"spark.driver.extraClassPath": os.pathsep.join(map(str, jars)), "spark.sql.session.timeZone": "UTC"}
    spark.run(JOB, tmp_path / "job", json.dumps(questions), conf=conf, hook=False)

    answers = json.loads((tmp_path / "job" / "answers.json").read_text())
    found = {name: set(map(tuple, rows)) for name, rows in answers.items()}
    assert {name: found[name] for name in reported} == {name: set(rows) for name, rows in reported.items()}
    counts = {name: count for name, count, _ in found["rows"]}
    assert counts.pop("observability.exports") == 2 * len(counts)
    assert counts == {name: table["rows"] for name, table in done[-1]["tables"].items()}
    assert found["earlier"] == {("customers",), ("second",)}
    assert found["history"] == {
        *[(1, "customers", "CREATED"), (1, "first", "CREATED")],
        *[(2, "first", "DELETED"), (2, "second", "CREATED")],
        *[(3, "second", "DELETED"), (3, "sales", "CREATED")],
    }
