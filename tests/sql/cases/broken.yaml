- name: a write that does not parse gives its tables
  dialects: [athena, bigquery, databricks, hive, mysql, oracle, postgres, redshift, snowflake, spark, teradata, trino, tsql, generic]
  sql: INSERT INTO t (a) SELECT a b c FROM s JOIN x.u ON s.a = u.a
  inputs: [s, x.u]
  outputs: [t]
  columns: []
  problems: [partial]

- name: a CTE is not a table
  sql: WITH x AS (SELECT a FROM s) INSERT INTO t SELECT a b c FROM x, y.z
  inputs: [s, y.z]
  outputs: [t]
  columns: []
  problems: [partial]

- name: a view that does not parse
  sql: CREATE VIEW v AS SELECT a b c, EXTRACT(DAY FROM d) FROM s
  inputs: [s]
  outputs: [v]
  columns: []
  problems: [partial]

- name: several targets give nothing
  dialects: [hive]
  sql: FROM s INSERT INTO t SELECT a b c INSERT INTO u SELECT a FROM w
  columns: []
  problems: [unparsable]

- name: a target that may be an alias gives nothing
  dialects: [tsql]
  sql: UPDATE x SET a = = 1 FROM t x
  columns: []
  problems: [unparsable]

- name: cut inside brackets
  dialects: [athena, bigquery, databricks, hive, mysql, oracle, postgres, redshift, snowflake, spark, teradata, trino, tsql, generic]
  sql: INSERT INTO t SELECT a FROM s JOIN u ON (s.a =
  inputs: [s, u]
  outputs: [t]
  columns: []
  problems: [truncated]

- name: a cut name is not a table
  sql: INSERT INTO t SELECT a FROM s JOIN sales.ord...
  inputs: [s]
  outputs: [t]
  columns: []
  problems: [truncated]

- name: cut where the parser would let it pass
  sql: INSERT INTO t (a) SELECT a FROM s,
  inputs: [s]
  outputs: [t]
  columns: []
  problems: [truncated]

- name: cut inside a string
  dialects: [redshift]
  sql: UNLOAD ('SELECT a FROM s
  columns: []
  problems: [truncated]

- name: not SQL
  sql: hello world
  columns: []
  problems: [unparsable]

- name: a parameter for a schema
  dialects: [postgres]
  sql: SELECT * FROM $1.t
  columns: []
  problems: [dynamic-sql, unknown-columns]
