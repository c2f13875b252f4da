"""Mining speed and memory beside DataHub's SQL parser, on the workloads of ../shared/sql-bench. Linux only."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import median

from memory import measure

BENCH = Path(__file__).resolve().parents[2] / "shared" / "sql-bench"
PEER_PACKAGES = ("acryl-datahub[sql-parser]", "sqlparse")
LINES = 200_000
TPC_COPIES = 40
Row = tuple[str, str, str, str]  # the work, our figure, the figure that it is held against, their ratio


class Bench:
    def __init__(self, folder: Path, peer: str, peer_lines: int) -> None:
        self.folder, self.peer, self.peer_lines = folder, peer, peer_lines
        self.log = folder / "atlas-bridge-sql" / "log-snowflake.jsonl"  # where sql-bench looks for it
        self.tables = self.log.with_suffix(".schema.json")
        self._stores = count()

    def start(self, python: str, *arguments: str | int) -> "subprocess.Popen[str]":
        environment = os.environ | {"TMPDIR": str(self.folder)}
        command = [python, *map(str, arguments)]
        return subprocess.Popen(command, cwd=BENCH, env=environment, stdout=subprocess.PIPE, text=True)

    def make_log(self, lines: int) -> None:
        self.start(sys.executable, "make_log.py", "--lines", lines).communicate()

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
        return work, f"{ours:,.0f} lines/s", f"tuned aggregator, {theirs:,.0f}", f"{ours / theirs:.1f}"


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

    rounds = [(adapter(sys.executable, "run_bridge.py"), adapter(bench.peer, "peers/run_datahub.py")) for _ in range(3)]
    ours, theirs = map(median, zip(*rounds, strict=True))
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
    work = f"two workers, {TPC_COPIES * len(cases):,} statements that never repeat"
    yield work, f"{two:.1f} s", f"one worker, {one:.1f} s", f"{one / two:.2f}"


def scale(bench: Bench) -> Iterator[Row]:
    bench.make_log(LINES)
    small_cpu, small_memory, _ = bench.mine()
    bench.make_log(10 * LINES)
    cpu, memory, _ = bench.mine()
    yield "2 million lines: time", f"{cpu:.0f} s", f"200,000 lines, {small_cpu:.1f} s", f"{cpu / small_cpu:.1f}"
    against = f"200,000 lines, {small_memory:.0f} MB"
    yield "2 million lines: memory", f"{memory:.0f} MB", against, f"{memory / small_memory:.2f}"


PARTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    part.__name__: part for part in (log, tpc, new_shapes, workers, scale)
}


def install_peer(folder: Path) -> str:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin" / "pip", "install", "--quiet", *PEER_PACKAGES], check=True)
    return str(folder / "bin" / "python")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {', '.join(PARTS)}. Default: all")
    parser.add_argument("--peer", metavar="PYTHON", help="one that has DataHub. Default: install it in TMPDIR")
    parser.add_argument("--peer-lines", type=int, default=LINES, help="give the peer only the start of each log")
    given = parser.parse_args()
    if unknown := set(given.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    if not BENCH.is_dir():
        parser.error(f"the workloads are not in {BENCH}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), given.peer or install_peer(Path(folder, "peer")), given.peer_lines)
        print("| Work | atlas-bridge | Against | Ratio |\n|---|---|---|---|")
        for name in given.parts or PARTS:
            for row in PARTS[name](bench):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    os.environ.pop("ATLAS_URL", None)
    main()
