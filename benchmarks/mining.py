"""Mining speed and memory beside DataHub's SQL parser, on the workloads of ../shared/sql-bench. compare.py runs it."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from statistics import median

from memory import measure

from atlas_bridge import Bridge

BENCH = Path(__file__).resolve().parents[2] / "shared" / "sql-bench"
PEER_PACKAGES = ("acryl-datahub[sql-parser]", "sqlparse")
LINES = 200_000
TPC_COPIES = 40
DRIVER = """import gc, sys, time
from atlas_bridge import Bridge
gc.set_threshold(500_000)  # as the command does
logs, tables, store, engine = sys.argv[1:]
Bridge(store=store).mine(logs, dialect="snowflake", connection="wh", tables=tables, engine=engine)
print(time.process_time())"""
Row = tuple[str, str, str, str]  # the work, our figure, the figure that it is held against, their ratio


class Bench:
    def __init__(self, folder: Path, peer: str | None, peer_lines: int) -> None:
        self.folder, self._peer, self.peer_lines = folder, peer, peer_lines
        self.log = folder / "atlas-bridge-sql" / "log-snowflake.jsonl"  # where sql-bench looks for it
        self.tables = self.log.with_suffix(".schema.json")
        self._stores = count()

    @cached_property
    def peer(self) -> str:
        return self._peer or install_peer(self.folder / "peer")

    def start(self, python: str, *arguments: str | int) -> "subprocess.Popen[str]":
        environment = os.environ | {"TMPDIR": str(self.folder)}
        command = [python, *map(str, arguments)]
        return subprocess.Popen(command, cwd=BENCH, env=environment, stdout=subprocess.PIPE, text=True)

    def make_log(self, lines: int) -> None:
        maker = self.start(sys.executable, "make_log.py", "--lines", lines)
        maker.communicate()
        if maker.returncode:
            sys.exit("make_log.py failed.")

    def mine(self, *options: str) -> tuple[float, float, float]:
        """CPU seconds, megabytes and seconds by the clock, of the whole command with its children."""
        store, began = self.folder / f"store-{next(self._stores)}", time.monotonic()
        source = (self.log, "--dialect", "snowflake", "--connection", "wh", "--tables", self.tables)
        cpu, memory = measure("-m", "atlas_bridge", "mine", *source, "--store", store, *options)
        return cpu, memory, time.monotonic() - began

    def beside_aggregator(self, work: str) -> Row:
        """We run again and again for as long as the peer does, so both meet the same machine."""
        peer = self.start(self.peer, "bench.py", "--lean", "--limit", self.peer_lines, "aggregator", "log-snowflake")
        seconds = [self.mine()[0]]
        while os.waitid(os.P_PID, peer.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
            seconds.append(self.mine()[0])
        ours, theirs = LINES / median(seconds), rate(peer)
        part = f" on the first {self.peer_lines:,}" if self.peer_lines < LINES else ""
        return work, f"{ours:,.0f} lines/s", f"tuned aggregator{part}, {theirs:,.0f}", f"{ours / theirs:.1f}"


def rate(process: "subprocess.Popen[str]", label: str = "") -> float:
    found = re.search(rf"{label} +([\d.]+)/s", process.communicate()[0])
    if process.returncode or not found:
        sys.exit(f"{process.args} failed.")
    return float(found[1])


def log(bench: Bench) -> Iterator[Row]:
    bench.make_log(LINES)
    yield bench.beside_aggregator("200,000-line log")


def new_shapes(bench: Bench) -> Iterator[Row]:
    """Every tenth statement, or the next that has a WHERE, calls a function that no other does."""
    bench.make_log(LINES)
    records, owed = [json.loads(line) for line in bench.log.read_text().splitlines()], 0
    for number, record in enumerate(records):
        owed += number % 10 == 0
        if owed and " WHERE " in record["QUERY_TEXT"]:
            record["QUERY_TEXT"] = record["QUERY_TEXT"].replace(" WHERE ", f" WHERE rule_{number}() AND ", 1)
            owed -= 1
    bench.log.write_text("".join(json.dumps(record) + "\n" for record in records))
    yield bench.beside_aggregator("the same, with every tenth statement a new shape")


def tpc(bench: Bench) -> Iterator[Row]:
    def adapter(python: str, script: str) -> float:
        return rate(bench.start(sys.executable, "bench.py", "adapter", "tpc", "--", python, script))

    own, peers = [], []
    for _ in range(7):  # a run is short, so a busy moment would decide it
        own += (adapter(sys.executable, "run_bridge.py") for _ in range(3))
        peers.append(adapter(bench.peer, "peers/run_datahub.py"))
    ours, theirs = median(own), median(peers)
    yield "121 TPC statements, with columns", f"{ours:.0f}/s", f"DataHub, {theirs:.0f}", f"{ours / theirs:.1f}"
    floor = rate(bench.start(sys.executable, "bench.py", "floor", "tpc"), "parse")
    yield "the same", f"{ours:.0f}/s", f"parsing alone, {floor:,.0f}", f"{ours / floor:.2f}"


def workers(bench: Bench) -> Iterator[Row]:
    """The TPC statements many times over, each time into other tables, so that none repeats."""
    bench.log.parent.mkdir(exist_ok=True)
    bench.tables.write_bytes((BENCH / "tpc.schema.json").read_bytes())
    cases = [json.loads(line) for line in (BENCH / "tpc.jsonl").read_text().splitlines()]
    with bench.log.open("w") as file:
        for copy in range(TPC_COPIES):
            for case in cases:
                sql = re.sub(r"(?i)^(CREATE TABLE \S+)", rf"\1_{copy}", case["sql"])
                context = {"DATABASE_NAME": case["default_db"], "SCHEMA_NAME": case["default_schema"]}
                file.write(json.dumps({"QUERY_TEXT": sql, **context, "SESSION_ID": f"{copy} {case['id']}"}) + "\n")
    rounds = [(bench.mine("--workers", "1")[2], bench.mine("--workers", "2")[2]) for _ in range(3)]
    one, two = map(median, zip(*rounds, strict=True))
    size = TPC_COPIES * len(cases)
    work = f"two workers, {size:,} statements that never repeat, by the clock"
    yield work, f"{size / two:.0f}/s", f"one worker, {size / one:.0f}", f"{one / two:.2f}"


def scale(bench: Bench) -> Iterator[Row]:
    bench.make_log(LINES)
    small_cpu, small_memory, _ = map(median, zip(*(bench.mine() for _ in range(3)), strict=True))
    bench.make_log(10 * LINES)
    cpu, memory, _ = bench.mine()
    yield "2 million lines: time", f"{cpu:.0f} s", f"200,000 lines, {small_cpu:.1f} s", f"{cpu / small_cpu:.1f}"
    against = f"200,000 lines, {small_memory:.0f} MB"
    yield "2 million lines: memory", f"{memory:.0f} MB", against, f"{memory / small_memory:.2f}"


def cluster(bench: Bench) -> Iterator[Row]:
    """Two executors beside the driver, so on a small machine it shows the driver's share and no gain by the clock."""
    bench.make_log(5 * LINES)
    logs = bench.folder / "objects"
    logs.mkdir()
    with bench.log.open() as lines:
        for number in range(20):
            (logs / f"{number:02}.jsonl").write_text("".join(islice(lines, LINES // 4)))
    spark = {"PYSPARK_SUBMIT_ARGS": "--master local-cluster[2,1,1024] pyspark-shell", "PYSPARK_PYTHON": sys.executable}
    environment = {"SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1"} | os.environ | spark
    figures, graphs = [], []
    for engine in ("spark", "local"):
        store, began = bench.folder / engine, time.monotonic()
        command = [sys.executable, "-c", DRIVER, logs, bench.tables, store, engine]
        cpu = float(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout.split()[-1])
        figures.append((cpu, time.monotonic() - began))
        graphs.append(Bridge(store=store).export())
    if graphs[0] != graphs[1]:
        sys.exit("The two engines gave different graphs.")
    for what, (ours, local) in zip(
        ("CPU of the driver's Python", "by the clock"), zip(*figures, strict=True), strict=True
    ):
        yield (
            f"a million lines on Spark: {what}",
            f"{ours:.0f} s",
            f"local engine, {local:.0f} s",
            f"{ours / local:.2f}",
        )


def install_peer(folder: Path) -> str:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin" / "pip", "install", "--quiet", *PEER_PACKAGES], check=True)
    return str(folder / "bin" / "python")
