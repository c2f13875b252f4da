"""A seeded warehouse and lake that change from wave to wave, and what a true catalogue says of them."""

import gzip
import io
import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq

WAVES = 4
_APART = timedelta(hours=16)  # sessions outlive this, and two of them outlast a grace period of one day
_FILES = 3  # in a wave
_RAW = ("orders", "refunds", "customers", "legacy")


class Workload:
    """Sessions are cut across files and waves, so that every loss or change of order shows in the graph."""

    def __init__(self, seed, bucket):
        self._random, self._bucket = random.Random(seed), bucket
        self.runs = Counter()  # by (input, output), of what is still true at the end
        self.statements = 0
        self._open = []  # the sessions that the last wave left unfinished
        self._growing = ""
        self.waves = [self._logs(wave) | self._lake(wave) for wave in range(WAVES)]  # key -> bytes, or None to delete

    def _logs(self, wave):
        sessions = [self._job(wave, number) for number in range(self._random.randint(8, 12))]
        sessions = [[(f"{wave}-{number}", sql) for sql in job] for number, job in enumerate(sessions)]
        cuts = [self._random.randint(1, 2 * len(job)) if wave < WAVES - 1 else len(job) for job in sessions]
        queues = [job[:cut] for job, cut in zip(sessions, cuts, strict=True)] + self._open
        self._open = [job[cut:] for job, cut in zip(sessions, cuts, strict=True)]
        records = [(f"ddl-{wave}", sql) for sql in self._changes(wave)]
        while queues := [queue for queue in queues if queue]:
            records.append(self._random.choice(queues).pop(0))
        start = datetime(2025, 3, 1, tzinfo=UTC) + wave * _APART
        lines = [self._line(*record, start + timedelta(seconds=second)) for second, record in enumerate(records)]
        parts = ["".join(lines[n * len(lines) // _FILES : (n + 1) * len(lines) // _FILES]) for n in range(_FILES)]
        grown, self._growing = self._growing + parts[0], parts[2]
        return {
            f"logs/{wave}-0.jsonl": grown.encode(),
            f"logs/{wave}-1.jsonl.gz": gzip.compress(parts[1].encode(), mtime=0),
            f"logs/{wave + 1}-0.jsonl": parts[2].encode(),
        }

    def _line(self, session, sql, time):
        self.statements += 1
        record = {"QUERY_TEXT": sql, "DATABASE_NAME": "DW", "SCHEMA_NAME": "RAW", "SESSION_ID": session}
        record |= {"START_TIME": time.isoformat(), "USER_NAME": self._random.choice(["ann", "etl"])}
        record |= {"EXECUTION_STATUS": "FAIL" if "never_ran" in sql else "SUCCESS"}
        return json.dumps(record | ({"QUERY_ID": f"q{self.statements}"} if self.statements % 2 else {})) + "\n"

    def _changes(self, wave):
        if wave == 0:
            yield from (f"create table raw.{name} (id int, amount int)" for name in _RAW)
            yield from (f"create table mart.{name} (id int, amount int)" for name in ("daily", "audit"))
            yield "create table mart.old_orders as select id, amount from raw.orders"
            yield "create table mart.totals as select id, amount from raw.legacy"  # outdated by the rebuilds below
            self.runs["raw.orders", "mart.old_orders"] += 1
        else:
            yield "create or replace table mart.totals as select id, sum(amount) as amount from mart.daily group by id"
            self.runs["mart.daily", "mart.totals"] += 1
        if wave == 2:
            yield "drop table mart.old_orders"
        yield f"create or replace table raw.rates (id int, rate number({10 + wave}, 2))"
        yield f"create or replace view mart.report as select id, amount from raw.{_RAW[wave]}"
        yield f"create or replace view mart.priced as select {('id', 'rate')[wave % 2]} as price from raw.rates"
        self.runs["raw.rates", "mart.priced"] += 1
        self.runs[f"raw.{_RAW[wave]}", "mart.report"] += wave == WAVES - 1

    def _job(self, wave, number):
        source, limit = self._random.choice(_RAW[:2]), self._random.randint(1, 999)
        kind = number if number < 5 else self._random.randrange(5)
        if kind == 0:
            self.runs[f"raw.{source}", "mart.daily"] += 1
            return [
                f"create temporary table picked as select id, amount from {source} where amount > {limit}",
                "create temporary table doubled as select id, amount * 2 as amount from picked",
                "insert into mart.daily select id, amount from doubled",
            ]
        if kind == 1:
            self.runs["raw.customers", "mart.audit"] += 1
            return ["begin", "insert into mart.audit select id, amount from customers", "commit"]
        if kind == 2:
            return ["begin", "insert into mart.daily select id, amount from legacy", "rollback"]
        if kind == 3:
            self.runs["mart.daily", "mart.audit"] += 1
            return [
                "use schema mart",
                "insert into never_ran select * from daily",
                "insert into audit select * from daily",
            ]
        self.runs[f"s3://{self._bucket}/lake/orders/", "raw.orders"] += 1
        return [
            f"copy into orders from 's3://{self._bucket}/lake/orders/dt=2025-03-0{wave + 1}/'",
            f"select count(*) from orders where amount > {limit}",
        ]

    def _lake(self, wave):
        rows = range(self._random.randint(200, 400))
        clicks, columns = io.BytesIO(), ["id", *(f"extra{n}" for n in range(wave))]
        pq.write_table(pa.table(dict.fromkeys(columns, rows)), clicks)
        objects = {
            f"lake/orders/dt=2025-03-0{wave + 1}/part-0.csv": "id,amount\n" + "".join(f"{n},{n}\n" for n in rows),
            f"lake/clicks/dt=2025-03-0{wave + 1}/part-0.parquet": clicks.getvalue(),
            f"lake/feed{wave}/part-0.jsonl": "".join(f'{{"id": {n}}}\n' for n in rows),
        }
        if wave in (0, 2):
            objects["lake/vanishing/part-0.csv"] = None if wave else "id,name\n1,ann\n2,bob\n"
        return objects
