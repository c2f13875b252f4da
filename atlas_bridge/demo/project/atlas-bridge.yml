# The atlas-bridge demo: a made-up retailer.
# Files reach S3 by SFTP and Spark. Snowflake loads them, builds marts, and unloads to S3, where Athena and Airflow read on.

store: .atlas-bridge

connections:
  demo-warehouse:
    dialect: snowflake
    tables: tables.json
  demo-lake:
    dialect: athena

sensitive:
  columns:
    PII: ["*email*", "full_name"]

service_users: [etl, loader]

domains:
  customers: ["*customer*", ad_audience, "s3://demo-mailer/", "s3://demo-exports/newsletter/"]
  sales: ["*orders", daily_sales, forecast, targets, "finance.*", "s3://demo-exports/sales/"]

rules:
  no-pii-for-the-mailer:
    type: must_not_reach
    description: The mailing service may get hashes only.
    tag: PII
    datasets: s3://demo-mailer/
    allow: [hashed, aggregated]
  few-copies-of-pii:
    type: max_copies
    tag: PII
    max: 6
    allow: [hashed, aggregated, unknown]
  marts-read-tables:
    type: must_not_read
    datasets: shop.mart.*
    inputs: s3://demo-landing/
  enough-lineage:
    type: min_coverage
    percent: 80

sources:
  warehouse-log:
    connection: demo-warehouse
    location: logs/warehouse
  lake-log:
    connection: demo-lake
    location: logs/lake
  sftp-log:
    type: transfers
    location: logs/transfers
  spark-spool:
    type: spark
    location: logs/spark
  airflow-events:
    type: openlineage
    location: logs/airflow
  dashboards:
    type: declared
    location: lineage.yml
