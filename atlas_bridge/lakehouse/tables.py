"""The exported tables. This is a stored format: a table or a column may be added, and none changed or taken away.

Each line is a column's name, its type and its meaning, from which docs/lakehouse-tables.md is made.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from atlas_bridge.model.errors import BridgeError

FORMAT = 1  # rises only if an older release would harm what a newer one wrote
EXPORTS = "observability.exports"
Row = Mapping[str, Any]  # a time is milliseconds since 1970, and a date is days


class Field(NamedTuple):
    name: str
    type: str
    meaning: str


class Layout(NamedTuple):
    meaning: str
    fields: tuple[Field, ...]
    key: tuple[str, ...] = ()  # what tells the rows apart, in a table that has a history


def _table(meaning: str, *blocks: str, key: tuple[str, ...] = ()) -> Layout:
    lines = (line.split(maxsplit=2) for block in blocks for line in block.strip().splitlines())
    return Layout(meaning, tuple(map(Field._make, lines)), key)


def require_format(found: int, where: str) -> None:
    if found > FORMAT:
        raise BridgeError(
            f"{where} was written by a newer atlas-bridge (format {found}; this one reads up to {FORMAT}). "
            "Upgrade atlas-bridge. Nothing was changed."
        )


_ASSET = """
    guid string The key of `gold.assets`.
    asset_type string As in `gold.assets`.
    status string `ACTIVE` or `DELETED`.
    asset_name string Its short name."""
_HASH = "row_hash string Changes when any other column does."

TABLES = {
    "gold.assets": _table(
        "One row for each asset. Times are milliseconds since 1970, as in Atlan.",
        """
        guid string Made from the asset's name, so it is the same in every export and every store.
        asset_type string See [the types](lakehouse.md#assets).
        status string `ACTIVE`, or `DELETED` for what was dropped or is gone but is still in the store.
        asset_name string Its short name.
        asset_qualified_name string Its name in atlas-bridge. A column's is `dataset#column`.
        parent_guid string A column's dataset, a table's schema, a schema's database, a term's glossary.
        connector_name string The connection's dialect, a path's scheme, or a process's kind.
        connector_qualified_name string The connection's name, or a path's bucket or server.
        description string From Atlas, or declared.
        owner_users list The owner, from Atlas or declared.
        certificate_status string `VERIFIED`, `DRAFT` or `DEPRECATED`, if a label or a tag of its own is so named.
        term_guids list Its glossary terms.
        domain_guids list A dataset's or a column's domain.
        has_lineage boolean Whether a process reads or writes it.
        popularity_score double For a dataset or a column: its readers, times ln(1 + its reads).
        created_at long When its entity in Atlas was made. This and the next three date the metadata, not the data.
        created_by string By whom.
        updated_at long When its entity in Atlas last changed.
        updated_by string By whom.
        source_updated_at long The last write of the data that was seen.
        source_updated_by string By whom.
        atlas_guid string Its entity in Atlas, once pulled.""",
    ),
    "gold.relational_asset_details": _table(
        "Databases, schemas, tables, views, files, folders, topics and columns. Each fills the columns that fit it.",
        _ASSET,
        """
        database_name string The database that it is, or lies in.
        database_qualified_name string The same, with the connection.
        schema_name string The schema that it is, or lies in. Null in systems that have only databases.
        schema_qualified_name string The same, with the database and the connection.
        database_schemas list A database's schemas.
        schema_tables list The tables directly in a schema or a database.
        schema_views list Likewise, its views.
        table_columns list The columns of any dataset but a view.
        view_columns list The columns of a view.
        table_column_count long How many columns a dataset is known to have.
        table_size_bytes long From a scan, or declared.
        table_object_count long How many files it has.
        table_format string Such as `parquet`.
        table_location string The dataset that holds a table's files.
        table_partition_keys list The names of its partition columns.
        table_total_read_count long Reads of any dataset but a view, in all the history that the store has.
        table_recent_users list Its last 20 readers, the latest first.
        view_definition string The statement that made a view, redacted.
        view_total_read_count long As for a table.
        view_recent_users list As for a table.
        column_datatype string A column's type, if known.
        column_order long Its position from 1, if the order is known.
        column_table_name string The name of its dataset, unless that is a view.
        column_view_name string The name of its view.
        column_total_read_count long As for a table.
        column_recent_users list As for a table.
        last_read_at timestamp The last read of a dataset or a column.""",
    ),
    "gold.pipeline_details": _table(
        "Each process, and each dataset that a process reads or writes.",
        _ASSET,
        """
        input_guids_to_processes list For a dataset: the processes that read it.
        output_guids_from_processes list For a dataset: the processes that write it.
        inputs list For a process, as are the rest: the datasets that it reads.
        outputs list The datasets that it writes.
        process_kind string `query`, `spark`, `movement`, `declared`, `link` or `pulled`.
        operation string Such as `INSERT` or `COPY`.
        job_name string The job that it is part of.
        sql string The text of its last run, redacted.
        run_count long Its runs.
        failed_run_count long Those of its runs that failed.
        last_run_at timestamp When the last run started.
        last_run_duration_ms long How long it took.
        last_run_by string Its user.
        last_run_status string `succeeded`, `failed` or `unknown`.""",
    ),
    "gold.glossary_details": _table(
        "Glossary terms that were pulled, with their glossaries and categories.",
        _ASSET,
        """
        anchor_guid string The glossary of a term or a category.
        terms list The terms of a glossary or a category.
        categories list The categories of a glossary or a term.
        assigned_entities list The datasets and columns that have a term.
        details string JSON: a term's abbreviation, usage, examples, synonyms and the like.""",
    ),
    "gold.bi_asset_details": _table(
        "Dashboards, reports and notebooks, which are [declared](declared.md).",
        _ASSET,
        """
        inputs list The datasets that feed it directly.
        column_count long How many fields it is known to have.
        last_refreshed_at timestamp The last run of a process that writes it.""",
    ),
    "gold.data_mesh_details": _table(
        "One row for each of the `domains` in the configuration. `finance/tax` lies in `finance`.",
        _ASSET,
        """
        parent_domain string The guid of the domain that it lies in.
        subdomains list The domains that lie in it.
        stakeholders list The owners of its datasets.
        asset_count long The datasets directly in it.""",
    ),
    "gold.data_quality_details": _table(
        "The latest result of each rule of `verify`.",
        _ASSET,
        """
        dq_rule_type string The kind of rule.
        dq_rule_latest_result string `PASS`, `FAIL`, or `ERROR` if it could not be judged.
        dq_rule_latest_result_computed_at timestamp When it was last checked.
        dq_rule_result_since timestamp Since when it has had this result.
        dq_rule_message string What the check said.
        dq_rule_violation_count long How often it is broken.""",
    ),
    "gold.data_quality_violations": _table(
        "Where rules are broken: at most 1,000 rows for each.",
        """
        rule_guid string The rule, in `gold.data_quality_details`.
        rule_name string Its name.
        asset_guid string The dataset or column that breaks it, if there is one.
        asset_qualified_name string Its name.
        message string What is wrong.
        path list The names along the lineage that shows it.""",
    ),
    "gold.lineage_edges": _table(
        "Every input of every process, paired with every output.",
        """
        process_guid string The process.
        input_guid string The dataset that it reads.
        input_name string Its qualified name.
        input_type string Its asset type.
        output_guid string The dataset that it writes.
        output_name string Its qualified name.
        output_type string Its asset type.""",
    ),
    "gold.column_lineage": _table(
        "Every column edge of every process.",
        """
        process_guid string The process.
        input_guid string The column that is read.
        input_dataset string The qualified name of its dataset.
        input_column string Its name.
        output_guid string The column that is made, or the dataset if the edge has no column.
        output_dataset string The qualified name of that dataset.
        output_column string Null for `filter`, `join`, `group_by` and `sort`.
        kind string One of [the kinds of edge](columns.md).
        is_direct boolean Whether the value itself flows: `identity`, `transformation` or `aggregation`.
        expression string What defines the column, redacted.""",
    ),
    "entity_metadata.entities": _table(
        "One row for each asset, with its definition. Counts of runs and reads, sizes and times are left out.",
        """
        guid string The key of `gold.assets`.
        asset_type string As in `gold.assets`, as are the next six.
        status string `ACTIVE` or `DELETED`.
        asset_name string Its short name.
        asset_qualified_name string Its name in atlas-bridge.
        parent_guid string What it lies in.
        description string From Atlas, or declared.
        owner_users list The owner.
        atlas_guid string Its entity in Atlas, once pulled.
        atlas_type string That entity's type.
        atlas_qualified_name string That entity's qualified name.
        attributes string JSON, by type: such as `data_type`, `format`, `inputs`, `terms` and `domains`.""",
        _HASH,
        key=("guid",),
    ),
    "entity_metadata.tags": _table(
        "The classifications of datasets and columns.",
        """
        asset_guid string The asset.
        asset_type string Its type.
        tag_guid string Made from the tag's name.
        tag_name string The classification.
        propagate boolean Whether Atlas carries it along lineage.
        inherited boolean Whether Atlas carried it here.""",
        _HASH,
        key=("asset_guid", "tag_guid"),
    ),
    "entity_metadata.custom_metadata": _table(
        "The business attributes and the labels of datasets and columns.",
        """
        asset_guid string The asset.
        asset_type string Its type.
        custom_metadata_guid string Made from the name of the set.
        custom_metadata_name string The set of business metadata, or `__labels`.
        attribute_name string The attribute, or the label.
        attribute_value string Text as it is, and any other value as JSON. Null for a label.
        status string The asset's.""",
        _HASH,
        key=("asset_guid", "custom_metadata_guid", "attribute_name"),
    ),
    "usage_analytics.reads": _table(
        "Reads by day, user and dataset or column. Statements and runs of jobs count, unless they failed.",
        """
        read_date date In UTC. Null if the log has no times.
        user_id string Null if the log has no users.
        asset_guid string A table that is only ever read, and in no lineage, has no row in `gold.assets`.
        dataset_name string The dataset's qualified name.
        column_name string Null in the rows that count the dataset itself.
        read_count long The reads.""",
    ),
    "usage_analytics.users": _table(
        "Everyone who ran a statement or a job. As in `report usage`, failed runs count in the last column alone.",
        """
        id string The `user_id` of `usage_analytics.reads`.
        username string The name in the log.
        first_seen_at timestamp Their first statement or job.
        last_seen_at timestamp Their last.
        active_days long The days on which they ran any.
        run_count long Their statements and runs of jobs.
        failed_run_count long Their statements and runs of jobs that failed.""",
    ),
    "observability.job_metrics": _table(
        "The finished runs of atlas-bridge itself. An export that succeeded is in `observability.exports`.",
        """
        service_name string `atlas-bridge`.
        job_name string A source's name, or a task such as `publish`.
        job_kind string `source`, `task`, or `command` for one such as `mine`.
        job_instance_id string The run's number in the store.
        started_at timestamp Its start.
        completed_at timestamp Its end. Null if it was killed.
        status_code long 200 for success, else 500.
        error_message string Why it failed.
        custom_metrics string JSON: its figures, which differ by job.""",
    ),
    EXPORTS: _table(
        "One row for each table of each export that is kept. It is written last, so it lists whole exports only.",
        """
        export_id long Counts the exports from 1.
        exported_at timestamp When the store was read.
        format_version long The version of these tables' format.
        table_name string With its namespace, and without any prefix.
        snapshot_id long The Iceberg snapshot that holds the table as of this export.
        row_count long Its rows.
        changed boolean Whether this export wrote it.
        digest string Stands for all its rows.""",
    ),
}

HISTORIES = {name: f"entity_history.{name.partition('.')[2]}" for name, layout in TABLES.items() if layout.key}
CHANGE = _table(
    "",
    """
    change_type string `CREATED`, `UPDATED`, or `DELETED` with the row as it last was.
    export_id long The export that found the change.
    snapshot_timestamp timestamp Its `exported_at`.
    snapshot_date date The same, as a date in UTC.""",
).fields
TABLES |= {
    history: Layout(f"The rows of `{name}` that each export changed.", (*TABLES[name].fields, *CHANGE))
    for name, history in HISTORIES.items()
}
