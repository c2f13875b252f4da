"""What sqlglot's tree does not tell about a word: that it is no column, or that it names an aggregate."""

from collections.abc import Sequence


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Where a select list's aliases can be used in the same list, and in WHERE.
REUSES_ALIASES = _words(
    "snowflake redshift databricks spark duckdb clickhouse teradata exasol starrocks doris singlestore dremio generic"
)
# Where a CTE can read itself without the word RECURSIVE.
IMPLIES_RECURSION = _words("tsql fabric oracle snowflake sqlite exasol generic")
# Where a table's bare name is its whole row.
HAS_ROW_VALUES = _words("postgres bigquery duckdb materialize risingwave generic")
# Where a column without an alias is named after its function.
NAMES_LIKE_POSTGRES = _words("postgres redshift materialize risingwave")
UNITS_ARE_STRINGS = _words("postgres materialize risingwave duckdb trino presto athena")
HAS_NO_LAMBDAS = _words("postgres mysql sqlite materialize risingwave redshift")

DATE_PARTS = _words(
    "year years yy yyyy yr y quarter quarters qq qtr q month months mm mon m week weeks wk ww w isoweek isoyear "
    "iso_week day days dd d dy dayofyear dayofweek dow doy dw weekday hour hours hh hr h minute minutes mi min n "
    "second seconds ss sec s millisecond milliseconds ms microsecond microseconds mcs us nanosecond ns epoch "
    "epoch_second epoch_millisecond"
)
TAKES_DATE_PART = _words(
    "dateadd datediff datediff_big datepart datename date_part date_trunc datetrunc date_bucket timeadd timediff "
    "timestampadd timestampdiff timestamp_add timestamp_diff date_add date_diff"
)
AGGREGATES = _words(
    "every bit_and bit_or bit_xor bool_and bool_or booland_agg boolor_agg checksum checksum_agg collect collect_list "
    "collect_set count_big geometric_mean histogram histogram_numeric hll hll_accumulate hll_combine listagg mean "
    "percentile percentile_approx product stats_mode std stdev stdevp var varp wm_concat xmlagg arbitrary sumif "
    "try_sum try_avg approx_set approx_distinct map_union group_concat st_collect st_extent total list"
)
TAKES_ROW = _words(
    "to_json to_jsonb row_to_json json_agg jsonb_agg j_s_o_n_array_agg json_array_agg array_agg hstore json_format"
)

_EVERYWHERE = _words(
    "current_user current_role current_schema current_catalog current_database current_date current_time "
    "current_timestamp session_user system_user localtime localtimestamp sysdate systimestamp default"
)
_PSEUDO = {
    "oracle": _words("rownum rowid level user uid ora_rowscn connect_by_isleaf connect_by_iscycle sessiontimezone"),
    "postgres": _words("user ctid xmin xmax cmin cmax tableoid"),
    "redshift": _words("user current_user_id $path $size"),
    **dict.fromkeys(("athena", "trino", "presto"), _words("$path $bucket $partition $file_size $file_modified_time")),
    "tsql": _words("user $action"),
    "mysql": _words("utc_timestamp utc_date utc_time"),
    "hive": _words("input__file__name block__offset__inside__file grouping__id"),
    "spark": _words("grouping__id _metadata"),
    "databricks": _words("grouping__id _metadata"),
    "bigquery": _words("_table_suffix _file_name _partitiontime _partitiondate"),
    "snowflake": _words("metadata$filename metadata$file_row_number metadata$file_last_modified"),
    "generic": _words("rownum"),
}


def is_pseudo_column(path: Sequence[str], dialect: str) -> bool:
    """Whether a name stands for a value that no table stores."""
    if len(path) > 1 and path[-1] in ("nextval", "currval"):
        return True
    return (len(path) == 1 and path[0] in _EVERYWHERE) or path[0] in _PSEUDO.get(dialect, ())


def is_aggregate(name: str) -> bool:
    return name in AGGREGATES or name.endswith("_agg") or name.startswith(("approx_", "regr_"))
