"""Make a store of N datasets and 10 N column edges. The same N and seed always give the same store.

    python benchmarks/large_store.py FOLDER [--datasets 100000] [--seed 1]

Teams of 200 datasets stand in ten layers: S3 folders, then tables named `dw.team_3.t4_17@wh` (team, layer, number).
Each table is made from one to three datasets of the layers before it, and one input in fifty is another team's.
Every statement ran on three days, and 500 users made N queries over 90 days.
"""

import argparse
import random
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from atlas_bridge.model.declared import Annotation, Declaration, DeclaredDataset
from atlas_bridge.model.graph import Column, ColumnEdge, Dataset, DatasetKind, EdgeKind, Outcome, ProcessKind, Run
from atlas_bridge.model.records import Connected, Described, Logged, Query, Ran, Record, Statement
from atlas_bridge.store import Store

LAYERS, WIDTH, USERS, DAYS = 10, 20, 500, 90
TEAM = LAYERS * WIDTH
COLUMNS = ("id", "email", "name", "amount", "status", "day", "country", "price", "quantity", "note")
DAY = 86_400_000
START = 1_767_225_600_000  # 2026-01-01
KINDS = [EdgeKind.IDENTITY] * 7 + [EdgeKind.TRANSFORMATION] * 2 + [EdgeKind.AGGREGATION]


def name(number: int) -> str:
    team, layer, place = number // TEAM, number % TEAM // WIDTH, number % WIDTH
    return f"dw.team_{team}.t{layer}_{place}@wh" if layer else f"s3://landing/team_{team}/feed_{place}/"


def build(folder: Path, datasets: int, seed: int = 1) -> None:
    if datasets < TEAM or datasets % TEAM:
        raise SystemExit(f"The number of datasets must be a multiple of {TEAM}.")
    if Store.exists(folder):
        raise SystemExit(f"{folder} holds a store already.")
    with Store.open(folder, "write") as store:
        store.writer("warehouse").write(records(datasets, random.Random(seed)))
        store.writer("owners").write([Declaration(tuple(declared(datasets)), ())])


def records(datasets: int, rng: random.Random) -> Iterator[Record]:
    keys, columns = count(1), tuple(Column(column, "varchar") for column in COLUMNS)
    yield Connected("wh", "snowflake")
    for number in range(datasets):
        kind = DatasetKind.TABLE if number % TEAM >= WIDTH else DatasetKind.DIRECTORY
        yield Described(Dataset(name(number), kind, columns, complete=True, ordered=True), START)
    made = [number for number in range(datasets) if number % TEAM >= WIDTH]
    for index, number in enumerate(made):
        statement = make(number, datasets, 2 if index % 9 == 0 else 1, rng)
        reads = {
            source: frozenset(edge.source_column for edge in statement.edges if edge.source_dataset == source)
            for source in statement.inputs
        }
        query = Query("dml", statement.shape, statement.text or "", reads)
        for day in range(DAYS - 3, DAYS):
            outcome = Outcome.FAILED if day == DAYS - 1 and rng.random() < 0.02 else Outcome.SUCCEEDED
            started = START + day * DAY + number % TEAM * 60_000
            key, run = next(keys), Run(started, rng.randrange(500, 90_000), f"etl_{number // TEAM % 20}", outcome)
            yield Logged(query, [key, "log", *run])
            if outcome is Outcome.SUCCEEDED:
                yield Ran(statement, key, run)
    selects = []
    for number in rng.sample(made, datasets // 5):
        chosen, table = rng.sample(COLUMNS, 3), name(number)
        text = f"SELECT {', '.join(chosen)} FROM {table.removesuffix('@wh')}"
        selects.append(Query("select", f"select-{number}", text, {table: frozenset(chosen)}))
    for _ in range(datasets):
        user = f"user_{int(USERS * rng.random() ** 2)}"
        run = Run(START + rng.randrange(DAYS * DAY), rng.randrange(50, 9000), user, Outcome.SUCCEEDED)
        yield Logged(selects[int(len(selects) * rng.random() ** 3)], [next(keys), "log", *run])


def make(number: int, datasets: int, indirect: int, rng: random.Random) -> Statement:
    """Ten edges into columns, and one or two that filter or join."""
    layer, target = number % TEAM // WIDTH, name(number)

    def earlier() -> str:
        team = number // TEAM if rng.random() > 0.02 else rng.randrange(datasets // TEAM)
        before = layer - 1 if rng.random() > 0.2 else rng.randrange(layer)
        return name(team * TEAM + before * WIDTH + rng.randrange(WIDTH))

    inputs = sorted({earlier() for _ in range(rng.randint(1, 3))})
    edges = [ColumnEdge(rng.choice(inputs), column, target, column, rng.choice(KINDS), column) for column in COLUMNS]
    edges.append(ColumnEdge(inputs[0], "status", target, None, EdgeKind.FILTER))
    if indirect > 1:
        edges.append(ColumnEdge(inputs[-1], "id", target, None, EdgeKind.JOIN))
    inputs = sorted({edge.source_dataset for edge in edges})
    text = f"INSERT INTO {target} SELECT {', '.join(COLUMNS)} FROM {', '.join(inputs)}".replace("@wh", "")
    label = f"INSERT t{layer}_{number % WIDTH}"
    return Statement(ProcessKind.QUERY, tuple(inputs), (target,), tuple(edges), label, "INSERT", text, f"load-{number}")


def declared(datasets: int) -> Iterator[DeclaredDataset]:
    """Every third dataset has an owner, and the first folder of each team has a tag on `email`."""
    for number in range(datasets):
        said = {"": Annotation(owner=f"team_{number // TEAM}")} if number % 3 == 0 else {}
        if number % TEAM == 0:
            said["email"] = Annotation(tags=("PII",))
        if said:
            yield DeclaredDataset(name(number), {}, {}, said)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--datasets", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    build(given.folder, given.datasets, given.seed)
    with Store.open(given.folder, "read") as opened:
        size = opened.graph.size()
    print("{:,} datasets, {:,} processes, {:,} column edges".format(*size), f"in {time.process_time():.0f} s of CPU")
