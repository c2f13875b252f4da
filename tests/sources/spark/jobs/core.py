"""Files, tables, queries, JDBC and streams. Each write has a target of its own, by which the tests find it."""

import functools
import sys
from pathlib import Path

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F
from scenarios import fails, run, scenario

spark = SparkSession.builder.appName("nightly-2026-03-01").enableHiveSupport().getOrCreate()
sql, here, port = spark.sql, Path.cwd(), sys.argv[1]
URL = f"jdbc:postgresql://127.0.0.1:{port}/{sys.argv[2]}?password=SECRET-url"
LOGIN = {"user": "postgres", "password": "SECRET-option", "sslpassword": "SECRET-key"}
ORDERS = "id int, Customer int, amount double, status string"


def put(name, text):
    (here / name).parent.mkdir(parents=True, exist_ok=True)
    (here / name).write_text(text)


def orders():
    return spark.read.csv("in/orders", ORDERS)


def customers():
    return spark.read.json("in/customers.json", "id int, name string, tags array<string>, home struct<city:string>")


def save(frame, name):
    frame.write.mode("overwrite").parquet(f"out/{name}")


def jdbc(**options):
    return spark.read.format("jdbc").options(url=URL, **LOGIN, **options).load()


put("in/orders/a.csv", "1,1,2.5,paid\n2,1,4,open\n")
put("in/customers.json", '{"id": 1, "name": "Ann", "tags": ["a"], "home": {"city": "Oslo"}}\n')
for day in ("01", "02"):
    put(f"in/drop/sales_2026-03-{day}.csv", "1,1,2.5,paid\n")
    put(f"in/days/dt=2026-03-{day}/x.csv", "1,1,2.5,paid\n")


@scenario
def files():
    o, c = orders(), customers()
    joined = o.where("status != 'SECRET-filter' AND amount != 987654321").join(c, o.Customer == c.id)
    save(joined.groupBy("name").agg(F.sum("amount").alias("Total")).orderBy("name"), "joined")
    save(spark.read.csv("in/drop/sales_*.csv", ORDERS).select("id"), "glob")
    for day in ("01", "02"):
        save(spark.read.csv(f"in/days/dt=2026-03-{day}", ORDERS).select("id"), f"daily/2026-03-{day}")
    o.select("id", "status").write.partitionBy("status").json("out/a b")
    save(o.select(F.concat("status", F.lit("SECRET-alias"))).toDF("label"), "alias")
    save(o.select("id", F.col("_metadata.file_name").alias("file")), "metadata")
    o.count()


@scenario
def skips():
    orders().select("id").write.mode("ignore").parquet("out/ignored")
    customers().groupBy("name").count().write.mode("ignore").parquet("out/ignored")
    customers().select("id").write.jdbc(URL, "payments", "ignore", LOGIN)
    orders().agg(F.count(F.when(F.col("status") == "SECRET-name", 1))).write.format("noop").mode("append").save()
    for name in ("one", "two"):
        spark.sparkContext.textFile("in/orders").saveAsTextFile(f"out/rdd_{name}")
        orders().foreachPartition(lambda rows: None)


@scenario
def structs():
    o, c = orders(), customers()
    pairs = "array(struct(id AS a, amount AS b), struct(Customer AS a, amount AS b))"
    save(o.selectExpr(f"explode({pairs}) AS x").select("x.a"), "melted")
    save(o.selectExpr("inline(array(struct(id, status)))"), "inline")
    home = c.home.withField("who", c.name).withField("n", c.id).alias("h")
    save(c.select(home).select("h.city", "h.who"), "with_field")


@scenario
def failures():
    with fails():
        save(orders().select(F.raise_error(F.concat("status", F.lit("SECRET-error"))).cast("int").alias("x")), "failed")
    with fails():
        sql("INSERT INTO nowhere SELECT 'SECRET-analysis'")


@scenario
def frames():
    o, c = orders(), customers()
    save(o.select("id").union(c.select("id")).union(o.select("Customer")), "union")
    save(o.select("id").exceptAll(c.select("id")), "except")
    save(o.select("id", "status").distinct(), "distinct")
    save(o.dropDuplicates(["status"]).select("id"), "deduplicated")
    window = Window.partitionBy("Customer").orderBy("id")
    over = {"total": F.sum("amount"), "rank": F.rank(), "before": F.lag("status")}
    save(o.select(*(value.over(window).alias(name) for name, value in over.items())), "window")
    save(c.select(F.explode("tags").alias("tag"), F.col("home.city")), "explode")
    save(o.groupBy("Customer").pivot("status", ["paid"]).sum("amount"), "pivot")
    save(o.unpivot("status", ["id", "Customer"], "key", "value"), "unpivot")
    save(o.selectExpr("stack(2, 'a', id, 'b', Customer) AS (key, value)"), "stack")
    save(o.rollup("status").agg(F.max("amount").alias("top")), "rollup")
    save(o.select(F.when(o.status == "paid", o.amount).otherwise(0).alias("paid"), o.id.cast("string")), "case")
    save(o.select(F.struct("id", "status").alias("s")).select("s.status"), "struct")
    save(o.select(F.udf(lambda a, b: f"{a}{b}")("id", "status").alias("label")), "udf")
    save(o.alias("a").join(o.alias("b"), F.expr("a.id = b.Customer")).select("a.status", "b.amount"), "self")
    save(o.join(c, "id", "full").select("id"), "using")
    save(o.where("id > 0").cache().select("amount"), "cache")


@scenario
def queries():
    orders().createTempView("o")
    customers().createTempView("c")
    twice = "WITH t AS (SELECT id, amount FROM o), unused AS (SELECT * FROM c) "
    save(sql(twice + "SELECT a.id, b.amount FROM t a JOIN t b ON a.id = b.id"), "cte")
    save(sql("SELECT (SELECT max(amount) FROM o WHERE o.Customer = c.id) AS top FROM c"), "scalar")
    save(sql("SELECT name FROM c WHERE EXISTS (SELECT status FROM o WHERE o.Customer = c.id)"), "exists")
    save(sql("SELECT name FROM c WHERE id IN (SELECT Customer FROM o)"), "in")
    save(sql("SELECT l.n FROM c, LATERAL (SELECT upper(name) AS n) l"), "lateral")
    save(sql("SELECT transform(tags, tag -> concat(tag, name)) AS tags FROM c"), "lambda")
    save(sql("SELECT TRANSFORM (id, status) USING 'cat' AS (a) FROM o"), "script")
    if spark.version >= "4.1":
        sql("CREATE TEMPORARY FUNCTION pick(a int, b int) RETURNS int RETURN a + 1")
        save(sql("SELECT pick(id, Customer) AS n FROM o"), "function")
        step = "SELECT b, a, n + 1 FROM r WHERE n < 1"
        save(
            sql(f"WITH RECURSIVE r(a, b, n) AS (SELECT id, Customer, 0 FROM o UNION ALL {step}) SELECT a FROM r"),
            "loop",
        )


@scenario
def cuts():
    spark.sparkContext.setCheckpointDir("checkpoints")
    first = orders().where("id > 0").select("id", "amount").checkpoint()
    second = first.where("amount > 0").localCheckpoint()
    save(second.alias("a").join(second.alias("b"), "id").select("b.amount"), "checkpoint")
    base = orders().select("id", "status")
    one, _ = base.where("id > 0").localCheckpoint(), base.where("status > ''").localCheckpoint()
    save(one.select("id"), "twins")
    save(spark.createDataFrame(orders().rdd.map(lambda row: (row.id,)), "id int"), "rdd")
    save(spark.createDataFrame(spark.sparkContext.textFile("in/orders").map(lambda line: (line,)), "t string"), "text")
    save(spark.range(2), "made_up")


@scenario
def tables():
    sql("CREATE DATABASE shop")
    orders().select("id", "amount").write.saveAsTable("shop.saved")
    orders().select("id", "amount").write.mode("overwrite").saveAsTable("shop.saved")
    sql("CREATE TABLE shop.text (n bigint, label varchar(9)) PARTITIONED BY (dt string) STORED AS textfile")
    sql("INSERT INTO shop.text PARTITION (dt = 'SECRET-dt') SELECT id, status FROM o")
    sql("CREATE TABLE shop.hive STORED AS orc AS SELECT label FROM shop.text")
    sql("CREATE TABLE IF NOT EXISTS shop.hive STORED AS orc AS SELECT name FROM c")
    sql("CREATE VIEW shop.big (ident) AS SELECT id FROM shop.saved WHERE amount > 987654321")
    save(spark.table("shop.big"), "view")
    sql("CREATE TABLE shop.one (a int) USING parquet")
    sql("CREATE TABLE shop.two (b int) USING parquet")
    sql("FROM o INSERT INTO shop.one SELECT id INSERT INTO shop.two SELECT Customer")
    sql(f"INSERT OVERWRITE DIRECTORY '{here}/out/directory' USING csv SELECT id FROM shop.saved")
    put("in/load.txt", "1\n")
    sql("CREATE TABLE shop.loaded (n int) STORED AS textfile")
    sql(f"LOAD DATA LOCAL INPATH '{here}/in/load.txt' INTO TABLE shop.loaded")
    sql("ALTER TABLE shop.loaded RENAME TO shop.renamed")
    sql("DROP TABLE shop.two")
    sql("EXPLAIN INSERT INTO shop.one SELECT id FROM c")


@scenario
def databases():
    save(jdbc(dbtable='Mart."People"'), "jdbc_table")
    text = 'SELECT upper("Name") AS n, count(*) FROM mart."People" WHERE city <> \'SECRET-query\' /* SECRET-comment */'
    save(jdbc(query=text + " AND id <> 987654321 GROUP BY 1"), "jdbc_query")
    save(jdbc(dbtable="(SELECT * FROM payments) p"), "jdbc_star")
    save(jdbc(prepareQuery="WITH t AS (SELECT total FROM payments) ", query="SELECT total FROM t"), "jdbc_prepared")
    save(jdbc(query=r"SELECT id FROM payments WHERE E'\'SECRET-escaped' <> ''"), "jdbc_unsure")
    frame = orders().select(F.col("id").alias("OrderId"), "amount")
    frame.write.jdbc(URL + "&currentSchema=mart", "Created", "overwrite", LOGIN)
    orders().selectExpr("amount AS TOTAL", "id").write.jdbc(URL, "payments", "append", LOGIN)
    truncating = orders().selectExpr("amount AS TOTAL", "id").write.option("truncate", True)
    truncating.jdbc(URL, "payments", "overwrite", LOGIN)
    with fails():
        frame.write.jdbc(URL, "absent.refused", "append", LOGIN)
    options = f"url '{URL}', dbtable 'mart.linked', user 'postgres', password 'SECRET-ddl'"
    sql(f"CREATE TABLE shop.linked USING jdbc OPTIONS ({options})")
    sql("INSERT INTO shop.linked SELECT Customer FROM o")
    spark.conf.set("spark.sql.catalog.pg", "org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog")
    for key, value in (LOGIN | {"url": URL}).items():
        spark.conf.set(f"spark.sql.catalog.pg.{key}", value)
    sql("CREATE TABLE pg.mart.copied AS SELECT total FROM pg.public.payments")


@scenario
def streams():
    def stream(path):
        return spark.readStream.option("maxFilesPerTrigger", 1).csv(path, ORDERS)

    def drain(writer, name, **options):
        writer.trigger(availableNow=True).start(checkpointLocation=f"offsets/{name}", **options).awaitTermination()

    both = stream("in/drop/sales_*.csv").select("id").union(stream("in/orders").select("Customer"))
    drain(both.writeStream.format("parquet"), "files", path="out/stream")

    def each(batch, _):
        batch.persist()
        batch.selectExpr("total AS n").write.jdbc(URL, "mart.batches", "append", LOGIN)
        save(batch.select("status"), "batch")

    totals = stream("in/drop").groupBy("status").agg(F.sum("amount").alias("total"))
    drain(totals.writeStream.outputMode("complete").foreachBatch(each), "each")
    writer = stream("in/orders").select("amount").writeStream.trigger(availableNow=True)
    writer.toTable("shop.streamed", checkpointLocation="offsets/table").awaitTermination()


@scenario
def large():
    spark.conf.set("spark.sql.codegen.wholeStage", "false")
    wide = orders().select("id")
    for _ in range(11):
        wide = wide.union(wide)
    save(wide.limit(0), "leaves")
    deep = functools.reduce(lambda frame, _: frame.withColumn("id", frame.id + 1), range(150), orders().select("id"))
    save(deep.where(deep.id.isin(list(range(987654321, 987654621)))), "deep")


run()
