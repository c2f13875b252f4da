- name: an ambiguous column has no edge
  dialects: [athena, bigquery, databricks, duckdb, hive, mysql, oracle, postgres, redshift, snowflake, spark, trino, tsql, generic]
  sql: SELECT a, t.b FROM t, u
  inputs: [t, u]
  columns: [t.b -> .b]
  problems: [ambiguous-column]

- name: a known table settles it
  dialects: [athena, bigquery, databricks, duckdb, hive, mysql, oracle, postgres, redshift, snowflake, spark, trino, tsql, generic]
  sql: SELECT a, b FROM t, u
  tables: {t: [a]}
  inputs: [t, u]
  columns: [t.a -> .a, u.b -> .b]

- name: a qualified use elsewhere settles it
  dialects: [athena, bigquery, databricks, duckdb, hive, mysql, oracle, postgres, redshift, snowflake, spark, trino, tsql, generic]
  sql: SELECT a, b FROM t JOIN u ON t.a = u.c WHERE u.b > 1
  inputs: [t, u]
  columns: [t.a -> .a, t.a -> join, u.b -> .b, u.b -> filter, u.c -> join]

- name: an ambiguous column that goes nowhere is no problem
  dialects: [athena, bigquery, databricks, duckdb, hive, mysql, oracle, postgres, redshift, snowflake, spark, trino, tsql, generic]
  sql: SELECT b FROM (SELECT a, t.b FROM t, u) q
  inputs: [t, u]
  columns: [t.b -> .b]

- name: an unknown star
  dialects: [athena, bigquery, databricks, duckdb, hive, mysql, oracle, postgres, redshift, snowflake, spark, trino, tsql, generic]
  sql: SELECT * FROM t
  inputs: [t]
  columns: []
  problems: [unknown-columns]

- name: a name comes through an unknown star
  dialects: [athena, bigquery, databricks, duckdb, hive, mysql, oracle, postgres, redshift, snowflake, spark, trino, tsql, generic]
  sql: SELECT a FROM (SELECT * FROM t) q
  inputs: [t]
  columns: [t.a -> .a]

- name: unknown stars of two tables
  dialects: [snowflake]
  sql: >-
    WITH a AS (SELECT * FROM x), b AS (SELECT * FROM y), j AS (SELECT * FROM a LEFT JOIN b USING (i)) SELECT i, k FROM
    j
  inputs: [x, y]
  columns: [x.i -> .i, x.i -> join, y.i -> join]
  problems: [ambiguous-column]

- name: a union of unknown stars is taken to go by name
  dialects: [generic, snowflake]
  sql: SELECT x, src FROM (SELECT *, 'a' src FROM a UNION ALL SELECT *, k FROM b) u
  inputs: [a, b]
  columns: [a.x -> .x, b.k -> .src, b.x -> .x]
  problems: [unknown-columns]

- name: a known branch against an unknown star
  dialects: [postgres]
  sql: SELECT a, b FROM t UNION ALL SELECT * FROM u
  inputs: [t, u]
  columns: [t.a -> .a, t.b -> .b]
  problems: [unknown-columns]

- name: a position in an unknown star
  dialects: [postgres]
  sql: SELECT a, * FROM t ORDER BY 1, 2
  inputs: [t]
  columns: [t.a -> .a, t.a -> sort]
  problems: [unknown-columns]

- name: a natural join of unknown tables
  dialects: [postgres]
  sql: SELECT a.x FROM a NATURAL JOIN b
  inputs: [a, b]
  columns: [a.x -> .x]
  problems: [unknown-columns]

- name: an alias may hide an unknown column
  dialects: [snowflake]
  sql: SELECT a + 1 AS b, b * 2 AS c FROM t
  inputs: [t]
  columns: [t.a -> .b transformation, t.a -> .c transformation]
  problems: [assumed-columns]

- name: a column that the table is not known to have
  dialects: [postgres]
  sql: SELECT z FROM t
  tables: {t: [a]}
  inputs: [t]
  columns: [t.z -> .z]
  problems: [unknown-columns]

- name: a function whose tables are not known
  dialects: [postgres]
  sql: SELECT a FROM my.fn(1)
  columns: []
  problems: [unsupported]

- name: a query sent elsewhere
  dialects: [bigquery]
  sql: SELECT a FROM external_query('c', 'select 1')
  columns: []
  problems: [unsupported]

- name: a name in an unknown variable
  dialects: [snowflake]
  sql: SELECT a FROM identifier($v)
  columns: []
  problems: [dynamic-sql]

- name: a subquery's lone name is its own
  dialects: [postgres]
  sql: SELECT a FROM t WHERE k IN (SELECT k FROM u WHERE z > 0)
  inputs: [t, u]
  columns: [t.a -> .a, t.k -> filter, u.k -> filter, u.z -> filter]

- name: either of two compared names may be the outer query's
  dialects: [postgres, snowflake]
  sql: SELECT a FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u_key = t_key)
  inputs: [t, u]
  columns: [t.a -> .a]
  problems: [ambiguous-column]

- name: a column gives the unit
  dialects: [athena, duckdb, postgres, trino]
  sql: SELECT date_trunc(grain, d) x, date_trunc(t.unit, made) y FROM t
  inputs: [t]
  columns: [t.d -> .x transformation, t.grain -> .x transformation, t.made -> .y transformation, t.unit -> .y transformation]

- name: a rare unit is no column, though the date is named like a unit
  dialects: [duckdb, generic, postgres, redshift, snowflake, trino]
  sql: SELECT date_trunc('decade', d) x FROM t
  inputs: [t]
  columns: [t.d -> .x transformation]

- name: a column gives an object's key
  dialects: [snowflake]
  sql: SELECT object_construct(k, v, 'fixed', w) o FROM t
  inputs: [t]
  columns: [t.k -> .o transformation, t.v -> .o transformation, t.w -> .o transformation]

- name: aliases that differ only in case
  dialects: [mysql]
  sql: SELECT A.x, a.y, r.z FROM p A, q a, r
  inputs: [p, q, r]
  columns: [r.z -> .z]
  problems: [ambiguous-column]

- name: a hash that can only begin a comment
  dialects: [generic]
  sql: "SELECT a, '#' b FROM s # JOIN old ON 1 = 1\n"
  inputs: [s]
  columns: [s.a -> .a]

- name: a hash that may be an operator
  dialects: [generic]
  sql: "SELECT a # b\n FROM s"
  inputs: [s]
  problems: [partial]
