"""Feed our parsers damaged copies of the tests' samples, and list each crash and hang.

    python benchmarks/fuzz.py [GROUP...] [--seconds 60] [--seed 0] [--folder DIR]

The samples are gathered once, by running some of the tests. A case follows from its seed, its number and the samples.
The input of each finding is saved in the folder, and the exit status is 1 if there is any.
"""

import argparse
import gzip
import hashlib
import io
import os
import pickle
import re
import shutil
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random

from atlas_bridge import Bridge, BridgeError
from atlas_bridge.config.loading import load
from atlas_bridge.model import paths
from atlas_bridge.model.problems import Problems
from atlas_bridge.sources.locations import files_at
from atlas_bridge.sources.queries.entries import Reading, ReadOptions
from atlas_bridge.sources.queries.reader import LogReader
from atlas_bridge.sources.s3.catalogue import Catalogue
from atlas_bridge.sources.s3.inventory import read_reports
from atlas_bridge.sources.s3.reports import newest_reports
from atlas_bridge.sources.s3.rules import Rules
from atlas_bridge.sources.sampling import sample
from atlas_bridge.sources.times import parse_time
from atlas_bridge.sources.unwrap import Unreadable
from atlas_bridge.sql import limits, text
from atlas_bridge.sql.analyse import analyse

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.sources.queries.logs import Pipe  # noqa: E402
from tests.sources.s3 import inventories  # noqa: E402
from tests.sql.lineage_cases import load_cases  # noqa: E402
from tests.sql.text.envs import Names  # noqa: E402

HANG_SECONDS = 5  # of CPU, for one case
LARGEST_SAMPLE = 20_000
TESTS = {
    "logs": ["sources/queries/formats", "sources/unwrap"],
    "times": ["sources/queries/test_times.py"],
    "transfers": ["sources/transfers/test_logs.py"],
    "events": ["sources/openlineage", "sources/spark/test_reader.py", "sources/spark/test_core.py"],
    "paths": ["model/test_paths.py"],
    "headers": ["sources/sampling"],
    "config": ["config"],
    "declared": ["sources/declared"],
}
DIALECTS = "generic postgres redshift snowflake mysql tsql oracle bigquery spark hive trino teradata clickhouse".split()  # noqa: SIM905
ODD = [
    *(bytes([one]) for one in b"\0\xff\n\r\t \\'\"`()[]{}<>,;:.*/$#@%&!|=-?0"),
    *(
        one.encode()
        for one in ["²", "٣", "İ", "\ufeff", "\u2028", "😀", "/*", "--", "$$", "../", "://", "${", "\\ud800"]
    ),
]
VALUES = [
    *b'null true -1 0 1 2 0.5 1e999 NaN [] {} [[]] [null] {"a":1} "" "." "/" "\\ud800" "\\u0000" 0000 9999'.split(),
    *(b"9" * 19, b"9" * 5000, '"²"'.encode(), b"[" * 2000 + b"]" * 2000),
]
WORD = re.compile(rb"\w+|[^\w\s]")
VALUE = re.compile(rb'"[^"\n]*"(?!:)|\d+|\[[^\[\]]*\]|\{[^{}]*\}|(?<=: )[^\n,}\]]+|true|false|null')


def mutated(data: bytes, other: bytes, random: Random) -> bytes:
    if data.startswith(b"\x1f\x8b") and random.random() < 0.7:
        with suppress(Exception):
            return gzip.compress(mutated(gzip.decompress(data), other, random), mtime=0)
    for _ in range(random.choice([1, 1, 1, 2, 3, 6])):
        unit = random.choice([WORD, VALUE])
        start, end = random.choice([found.span() for found in unit.finditer(data[:LARGEST_SAMPLE])] or [(0, 0)])
        if random.random() < 0.2:
            start = random.randrange(len(data) + 1)
            end = start + random.choice([0, 1, 4, 40, len(data)])
        piece, odd, at = data[start:end], random.choice(ODD), random.randrange(len(other) + 1)
        word = random.choice(unit.findall(other) or [b""])
        repeated = random.choice([piece[:20] + b" ", piece[:20], odd]) * random.choice([2, 2, 50, 20_000])
        choices = [b"", odd, piece + odd, word, word + b" " + piece, other[at : at + 60], random.choice(VALUES)]
        data = data[:start] + random.choice([*choices, random.randbytes(len(piece)), repeated]) + data[end:]
    return data


def sql_text(dialect: str, data: bytes) -> None:
    sql = data.decode(errors="replace")
    for read in (text.tokens, text.split, text.cache_key, text.conceal, text.looks_truncated, text.redact_expression):
        read(sql, dialect)
    text.shape(text.redact(sql, dialect), dialect)
    text.redact(sql, dialect, keep_literals=True)


def statements(dialect: str, data: bytes) -> None:
    for sql in text.split(data.decode(errors="replace"), dialect)[:20]:
        if not limits.refusal(sql, dialect) and not limits.is_risky(sql, dialect):  # those go to a process that may die
            with suppress(RecursionError):  # and so do these
                analyse(sql, Names(dialect))


def logs(name: str, data: bytes) -> None:
    reader = LogReader(Reading(ReadOptions(), Problems()))
    with suppress(Unreadable):
        list(reader.read(name, io.BytesIO(data)))
    list(reader.finish())


def times(_: str, data: bytes) -> None:
    for timezone in ("UTC", "Europe/Berlin"):
        parse_time(data.decode(errors="replace"), timezone)
    if re.fullmatch(rb"-?\d+(\.\d+)?(e\d+)?|NaN", data):
        parse_time(float(data))


def ingest(name: str, data: bytes) -> None:
    Path(name).write_bytes(data)
    Bridge(atlas=False).ingest(name, dry_run=True)


def folding(_: str, data: bytes) -> None:
    url = data.decode(errors="replace")
    paths.holds_secret(url)
    for form in paths.PathForm:
        paths.covers(paths.fold(paths.Location(url, form)), url + "x")
    Rules("b", "").groups(paths.split_url(url)[1])


def headers(name: str, data: bytes) -> None:
    sample(name, len(data), lambda offset, length: data[offset : offset + length])


def inventory(name: str, data: bytes) -> None:
    """One file of a report is damaged, under checksums that fit."""
    format_, part = name.split()
    files = inventory_of(format_)
    (data_key, whole), (manifest_key, manifest), (checksum_key, _) = files.items()
    if part == "data":
        files[data_key], data = data, manifest.replace(md5(whole), md5(data))
    shutil.rmtree("inventory", ignore_errors=True)
    folder = inventories.saved(Path(), files | {manifest_key: data, checksum_key: md5(data)})
    reports = newest_reports(lambda at: files_at(at, None), folder, "b", Problems())
    catalogue = Catalogue(Rules("b", ""), 1000)
    read_reports(files_at(folder, None), reports, catalogue, lambda *_: None)
    catalogue.datasets()


def inventory_of(format_: str) -> dict[str, bytes]:
    keys = ["a/dt=2026-03-01/part-0.csv", "b/é 1.csv", "c/_delta_log/0.json", "top_2026-03-01.csv"]
    return inventories.report("b", [inventories.row(key, is_latest=True) for key in keys], format_, files=1)


def md5(data: bytes) -> bytes:
    return hashlib.md5(data).hexdigest().encode()


def config(_: str, data: bytes) -> None:
    Path("settings.yml").write_bytes(data)
    load(Path("settings.yml"))


def declared(name: str, data: bytes) -> None:
    Path(name).write_bytes(data)
    Bridge(atlas=False).publish(name, dry_run=True)


GROUPS = {"text": sql_text, "statements": statements, "logs": logs, "times": times, "transfers": ingest}
GROUPS |= {"events": ingest, "paths": folding, "headers": headers, "inventory": inventory}
GROUPS |= {"config": config, "declared": declared}


def gathered(group: str, folder: Path) -> list[tuple[str, bytes]]:
    """Pairs of a name or a dialect, and the bytes."""
    if group in ("text", "statements"):
        secrets = [line.partition(" | ") for line in (ROOT / "tests/sql/text/secrets.txt").read_text().splitlines()]
        found = [(case.dialect, case.sql) for case in load_cases()] + [(d, s) for d, _, s in secrets if d in DIALECTS]
        return [(dialect, sql.encode()) for dialect, sql in found]
    if group == "inventory":
        parts = (
            (one, zip(("data", "manifest"), inventory_of(one).values(), strict=False)) for one in inventories.FORMATS
        )
        return [(f"{format_} {part}", data) for format_, files in parts for part, data in files]
    saved = folder / f"{group}.samples"
    if not saved.exists():
        saved.write_bytes(pickle.dumps(of_tests(TESTS[group], folder / "tests")))
    return pickle.loads(saved.read_bytes())


def of_tests(tests: list[str], scratch: Path) -> list[tuple[str, bytes]]:
    """Their parameters, what they pipe to a reader, and the files that they leave."""
    import pytest

    found, pipe = [], Pipe.__init__

    class Spy:
        def pytest_runtest_setup(self, item):
            found.extend(("sample", one) for one in getattr(getattr(item, "callspec", None), "params", {}).values())

    options = ["-q", "--tb=no", "-k", "not spark3 and not postgres_server", f"--basetemp={scratch}"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Pipe,
            "__init__",
            lambda self, data, *rest, **more: (found.append(("log", data)), pipe(self, data, *rest, **more))[1],
        )
        pytest.main([*options, *(str(ROOT / "tests" / one) for one in tests)], [Spy()])
    left = (
        path
        for path in scratch.rglob("*")
        if path.is_file() and not re.search(r"/\.|/out/|/data/|/[a-z]*warehouse/", str(path))
    )
    found += [(path.name, path.read_bytes()) for path in left if path.suffix != ".jsonl"]
    for path in scratch.rglob("*.jsonl"):
        found += [(path.name, one) for one in (path.read_bytes(), *path.read_bytes().splitlines()[:200])]
    encoded = {
        one.encode(errors="replace") if isinstance(one, str) else one: name
        for name, one in found
        if isinstance(one, str | bytes)
    }
    return sorted((name, data) for data, name in encoded.items() if 8 < len(data) <= LARGEST_SAMPLE)


class Hang(BaseException):
    pass


def stop(*_: object) -> None:
    raise Hang


def fuzz(group: str, samples: list[tuple[str, bytes]], seconds: float, seed: int, folder: Path) -> int:
    places, end = set(), time.process_time() + seconds
    signal.signal(signal.SIGPROF, stop)
    for number in count():
        if time.process_time() > end:
            break
        random = Random(f"{seed} {number}")
        name, data = random.choice(samples)
        if name in DIALECTS and random.random() < 0.3:
            name = random.choice(DIALECTS)
        data = mutated(data, random.choice(samples)[1], random)
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        try:
            GROUPS[group](name, data)
        except BridgeError:
            pass
        except (Exception, Hang) as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if f"{os.sep}atlas_bridge{os.sep}" in frame.filename] or frames
            if (place := f"{type(error).__name__} at {ours[-1].filename}:{ours[-1].lineno}") not in places:
                places.add(place)
                (kept := folder / f"{group}-{seed}-{number}").write_bytes(data)
                print(f"{place}: {str(error)[:100]!a}\n  {name}: {kept}", flush=True)
        signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{group}: {number:,} cases from {len(samples):,} samples, {len(places)} findings", flush=True)
    return len(places)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--seconds", type=float, default=60, help="of CPU, for each group")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "fuzz")
    options = parser.parse_args()
    if unknown := set(options.groups) - GROUPS.keys():
        parser.error(f"there is no group {min(unknown)}")
    folder, findings = options.folder.absolute(), 0
    folder.mkdir(parents=True, exist_ok=True)
    for group in options.groups or GROUPS:
        samples = gathered(group, folder)
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            findings += fuzz(group, samples, options.seconds, options.seed, folder)
            os.chdir(ROOT)
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
