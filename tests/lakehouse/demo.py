"""The demo's store, and questions that both the lakehouse and the reports can answer."""

import json

from atlas_bridge import Bridge
from tests.operations.running import cli

ORDERS = "shop.raw.orders@demo-warehouse"
_DATASETS = "asset_type in ('Table', 'View', 'Directory', 'File', 'Dashboard') and status = 'ACTIVE'"
# In Spark's SQL.
QUESTIONS = {
    "edges": "select distinct input_name, output_name from gold.lineage_edges",
    "columns": """select distinct input_dataset, input_column, output_dataset, output_column, kind
        from gold.column_lineage""",
    "coverage": f"select count(*), count_if(has_lineage) from gold.assets where {_DATASETS}",
    "owners": f"""select count_if(description is not null), count_if(owner_users != array()),
        count_if(term_guids != array()) from gold.assets where {_DATASETS}""",
    "hubs": """select asset_qualified_name,
        count(distinct case when output_guid = guid then input_guid end),
        count(distinct case when input_guid = guid then output_guid end)
        from gold.assets join gold.lineage_edges on guid in (input_guid, output_guid) group by 1""",
    "reads": """select dataset_name, sum(read_count) from usage_analytics.reads where column_name is null group by 1""",
    "users": """select username, run_count, active_days, cast(cast(last_seen_at as date) as string)
        from usage_analytics.users""",
    "jobs": "select job_name, count(*), count_if(status_code = 200) from observability.job_metrics group by 1",
    "rules": "select asset_name, dq_rule_latest_result = 'PASS' from gold.data_quality_details",
}


def make(folder):
    """Returns the Bridge, and what the reports say to each of the questions."""
    cli("demo", str(folder))
    config = folder / "atlas-bridge.yml"
    rules = json.loads(cli("verify", "--json", "-c", str(config), status=1).stdout)["rules"]
    bridge = Bridge(config)
    processes = bridge.export()["processes"]

    def report(kind, table, *columns, **options):
        return [tuple(row[name] for name in columns) for row in bridge.report(kind, **options)["tables"][table]]

    edges = (edge for process in processes for edge in process["columns"])
    return bridge, {
        "edges": {(source, target) for one in processes for source in one["inputs"] for target in one["outputs"]},
        "columns": {(*_end(edge["source"]), *_end(edge["target"]), edge["kind"]) for edge in edges},
        "coverage": report("coverage", "overall", "datasets", "with_lineage"),
        "owners": [
            tuple(map(sum, zip(*report("completeness", "counts", "description", "owner", "term"), strict=True)))
        ],
        "hubs": report("hubs", "hubs", "dataset", "upstream", "downstream"),
        "reads": report("usage", "datasets", "dataset", "reads", days=3650),
        "users": report("usage", "users", "user", "runs", "active_days", "last_seen", days=3650),
        "jobs": report("jobs", "own_runs", "task", "runs", "succeeded"),
        "rules": [(rule["name"], rule["status"] == "passed") for rule in rules],
    }


def _end(end):
    return end["dataset"], end["column"]
