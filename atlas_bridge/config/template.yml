# Settings for atlas-bridge. `atlas-bridge check` tests them, and `atlas-bridge run` runs the sources.
# A flag beats the environment, which beats this file. Paths are relative to this file.
# Keep secrets out of it: ${VAR} and ${VAR:-default} are taken from the environment.

store: .atlas-bridge  # the graph, and what has been read and published

# Without an Atlas, lineage is only kept in the store.
# atlas:
#   url: http://localhost:21000
#   user: admin
#   password: ${ATLAS_PASSWORD}  # or token_file, token_command, kerberos, client_cert: see docs/logins.md
#   namespace: primary  # with s3_scheme: how your Hive hook names paths, if you have one
#   s3_scheme: s3

# Credentials come from the usual places: the environment, a profile or the machine's role.
# aws:
#   region: eu-west-1
#   profile: analytics
#   role_arn: arn:aws:iam::111122223333:role/read-query-logs
#   endpoint: http://localhost:9000  # for MinIO and the like

# The systems that hold tables. A connection's name ends every table's name: shop.mart.sales@warehouse.
connections:
  warehouse:
    dialect: snowflake  # athena, mysql, oracle, postgres, redshift, snowflake, trino ...
    # database: SHOP  # where neither the statement nor the log names one
    # tables: tables.json  # {"db.schema.table": ["column", ...]}, or an export of information_schema.columns
    # aliases:
    #   addresses: [acme.snowflakecomputing.com]  # how Spark jobs and OpenLineage events reach it

# What `run` reads.
sources:
  query-log:
    connection: warehouse
    location: s3://my-bucket/query-history/  # or a local file or folder
    # every: 15m  # for `run --watch`; or cron: "30 2 * * *"
    # keys:  # only if the log has other names for these; dots reach nested keys
    #   sql: QUERY_TEXT
    #   database: DATABASE_NAME
    #   schema: SCHEMA_NAME
    #   session: SESSION_ID
    #   time: START_TIME
    #   user: USER_NAME
    #   duration: TOTAL_ELAPSED_TIME
    #   outcome: EXECUTION_STATUS
    #   id: QUERY_ID
    # users: ["!monitor"]  # everyone but the user monitor
  # lake:  # the datasets in a bucket, with their columns
  #   type: s3
  #   location: s3://my-lake/
  # jobs:  # also openlineage, transfers (their logs) and declared
  #   type: spark
  #   location: s3://my-bucket/spark-spool/
