"""Time impact questions beside networkx, and whole-graph reports at three sizes. All times are CPU seconds.

    python benchmarks/reports.py [--datasets 100000] [--folder DIR]

The stores are those of large_store.py, and are kept in the folder if one is given. Our time is that of
`Bridge.report`: opening the store, finding the name, the walk, owners and readers. That of networkx is reading the
column edges from the same file, building a graph and walking it. Both must find the same columns.
"""

import argparse
import gc
import random
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Any

import networkx
from large_store import COLUMNS, TEAM, WIDTH, build, name

from atlas_bridge import Bridge
from atlas_bridge.analysis.lookup import Subject

QUESTIONS = 40
WHOLE = ("orphans", "cycles", "hubs", "coverage", "usage", "jobs", "sensitive", "tags", "completeness")

RULES = """rules:
  reach: {type: must_not_reach, tag: PII, datasets: "t9_*"}
  copies: {type: max_copies, tag: PII, max: 30}
  cycles: {type: no_cycles}
  layers: {type: must_not_read, datasets: "t9_*", inputs: "s3://landing/", indirect: true}
  coverage: {type: min_coverage, percent: 90}
  owners: {type: owners_required}
"""


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    gc.collect()
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def load(folder: Path) -> networkx.DiGraph:
    graph = networkx.DiGraph()
    with closing(sqlite3.connect(folder / "store.db")) as db:
        names = dict(db.execute("SELECT id, name FROM dataset"))
        rows = db.execute("SELECT source_dataset, source_column, target_dataset, target_column FROM edge")
        graph.add_edges_from(((names[a], b), (names[c], d)) for a, b, c, d in rows)
    return graph


def impact(folder: Path, datasets: int) -> None:
    rng, bridge = random.Random(1), Bridge(store=folder)

    def some(places: int) -> list[str]:
        return [name(rng.randrange(datasets // TEAM) * TEAM + rng.randrange(places)) for _ in range(QUESTIONS)]

    groups = {
        "any column": [Subject(dataset, rng.choice(COLUMNS)) for dataset in some(TEAM)],
        "any dataset": list(map(Subject, some(TEAM))),
        "a first-layer column that filters": [Subject(dataset, "status") for dataset in some(WIDTH)],
        "a first-layer dataset": list(map(Subject, some(WIDTH))),
    }
    bridge.report("impact", name(0))  # imports
    ours = {group: [timed(partial(bridge.report, "impact", str(one))) for one in own] for group, own in groups.items()}
    loading, graph = timed(partial(load, folder))
    print(f"networkx loads {graph.number_of_edges():,} edges in {loading:.1f} s\n")
    print(
        "| Impact of | Rows: median, most | Median | Slowest | Times faster: median, slowest |\n|---|---|---|---|---|"
    )
    for group, subjects in groups.items():
        start = time.process_time()
        for subject, (_, answer) in zip(subjects, ours[group], strict=True):
            starts = [(subject.dataset, column) for column in COLUMNS if subject.column in (None, column)]
            reached = {node for one in starts if one in graph for node in networkx.descendants(graph, one)}
            found = {(row["dataset"], row["column"]) for row in answer["tables"]["affected"]}
            if subject.column:
                assert {node for node in reached if node[1]} == {node for node in found if node[1]}, subject
            assert {dataset for dataset, _ in reached} <= {dataset for dataset, _ in found}, subject
        theirs = loading + (time.process_time() - start) / QUESTIONS
        times = [seconds for seconds, _ in ours[group]]
        rows = [len(answer["tables"]["affected"]) for _, answer in ours[group]]
        middle, worst = statistics.median(times), max(times)
        print(
            f"| {group} | {statistics.median(rows):.0f}, {max(rows):,} | {middle * 1000:.0f} ms | {worst * 1000:.0f} ms"
            f" | {theirs / middle:.0f}, {theirs / worst:.0f} |"
        )


def whole(folders: dict[int, Path], config: Path) -> None:
    print("\n| Report | " + " | ".join(f"{size:,}" for size in folders) + " |\n|---|" + "---|" * len(folders))
    config.write_text(RULES)
    works = {kind: methodcaller("report", kind) for kind in WHOLE} | {"verify": methodcaller("verify", dry_run=True)}
    for kind, work in works.items():
        times = {size: timed(partial(work, Bridge(config, store=folder)))[0] for size, folder in folders.items()}
        cells = (f"{seconds:.1f} s ({seconds / size * 1e6:.0f} µs)" for size, seconds in times.items())
        print(f"| `{kind}` | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--datasets", type=int, default=100_000, help="a multiple of 800")
    parser.add_argument("--folder", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sizes = given.datasets // 4, given.datasets // 2, given.datasets
        folders = {size: (given.folder or Path(scratch)) / str(size) for size in sizes}
        for size, folder in folders.items():
            if not folder.exists():
                build(folder, size)
        gc.set_threshold(500_000)  # as the command line does; it favours networkx most
        impact(folders[given.datasets], given.datasets)
        whole(folders, Path(scratch) / "rules.yml")


if __name__ == "__main__":
    main()
