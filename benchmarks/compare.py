"""Measures mining and publishing beside each peer in one run, and prints the table of docs/benchmarks.md.

Linux only. It needs the dev extra, Java, minio on the PATH, ../shared/sql-bench, and at ATLAS_TEST_URL an Atlas that
may be littered. A part that lacks something says so in its row, and the status is then 1.
"""

import argparse
import gc
import os
import platform
import re
import shutil
import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import mining
import publishing

MINING = (mining.log, mining.new_shapes, mining.tpc, mining.workers, mining.scale, mining.cluster)
PUBLISHING = (publishing.publishing, publishing.nothing_new)
NAMES = [part.__name__ for part in (*MINING, *PUBLISHING)]


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    cores = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"
    return f"{cores}, {memory:.0f} GiB, Python {platform.python_version()}"


def lacking(name: str, url: str | None) -> str | None:
    if name in (part.__name__ for part in MINING):
        if not mining.BENCH.is_dir():
            return "the workloads in ../shared/sql-bench"
        has_spark = find_spec("pyspark") and (shutil.which("java") or os.getenv("JAVA_HOME"))
        return "pyspark and Java" if name == "cluster" and not has_spark else None
    if not url:
        return "an Atlas at ATLAS_TEST_URL"
    return "minio" if name == "nothing_new" and not shutil.which("minio") else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {', '.join(NAMES)}. Default: all")
    parser.add_argument("--peer", metavar="PYTHON", help="one that has DataHub. Default: install it in TMPDIR")
    parser.add_argument("--peer-lines", type=int, default=mining.LINES, help="give the peer only the start of each log")
    parser.add_argument("--size", type=int, default=10_000, help="entities to publish, and log objects to list")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(NAMES):
        parser.error(f"there is no part {min(unknown)}")
    url, peer = os.environ.get("ATLAS_TEST_URL"), given.peer and os.path.abspath(shutil.which(given.peer) or given.peer)
    for name in [name for name in os.environ if name.startswith(("AWS_", "ATLAS_"))]:
        del os.environ[name]
    os.environ.update(ATLAS_USER=publishing.LOGIN[0], ATLAS_PASSWORD=publishing.LOGIN[1])
    gc.set_threshold(500_000)  # as the command does
    status = 0
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # away from any atlas-bridge.yml
        bench = mining.Bench(Path(folder), peer, given.peer_lines)
        parts = {part.__name__: partial(part, bench) for part in MINING}
        parts |= {part.__name__: partial(part, Path(folder), url, given.size) for part in PUBLISHING}
        print(f"{hardware()}\n\n| Work | atlas-bridge | Against | Ratio |\n|---|---|---|---|")
        for name in given.parts or NAMES:
            needed = lacking(name, url)
            status |= bool(needed)
            for row in [(name, f"not run: it needs {needed}", "", "")] if needed else parts[name]():
                print(f"| {' | '.join(row)} |", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
