"""A store of awkward shapes, each under its own schema of the database `dw`."""

from dataclasses import replace
from itertools import count, pairwise

from atlas_bridge.model.graph import Column, ColumnEdge, Dataset, DatasetKind, EdgeKind, Outcome, ProcessKind, Run
from atlas_bridge.model.records import Connected, Described, Ran, Statement
from atlas_bridge.store import Store

START = 1_767_225_600_000  # 2026-01-01
MARKUP = "</script><!--<script>window.ran=1</script><img src=x onerror=window.ran=1>$data&amp;]]>"
ODD_TABLE = f'dw.odd."{MARKUP}"@wh'
ODD_PATH = "s3://bucket/a b/100%/#?&=+/\u202eünï\U0001f600/"


def table(name):
    return f"dw.{name}@wh"


def build(folder, *shapes):
    with Store.open(folder, "write") as store:
        keys = count(1)
        records = [Connected("wh", "snowflake")]
        for record in (record for shape in shapes for record in shape()):
            if isinstance(record, Statement):
                record = Ran(record, next(keys), Run(START, 1500, record.operation.lower(), Outcome.SUCCEEDED))
            records.append(record)
        store.writer("log").write(records)
    return folder


def described(name, columns, type_="varchar"):
    listed = tuple(Column(column, type_) for column in columns)
    return Described(Dataset(name, DatasetKind.TABLE, listed, complete=True, ordered=True), START)


def copy(sources, target, columns=("id", "amount"), operation="INSERT"):
    edges = [ColumnEdge(source, name, target, name, EdgeKind.IDENTITY, name) for source in sources for name in columns]
    text = f"{operation} {target} FROM {', '.join(sources)}"
    return Statement(ProcessKind.QUERY, tuple(sorted(sources)), (target,), tuple(edges), text, operation, text, text)


def pipeline():
    """100 steps, of which every tenth has a side input."""
    for step, (source, target) in enumerate(pairwise(table(f"chain.step_{n}") for n in range(101))):
        yield copy([source, table(f"chain.lookup_{step}")] if step % 10 == 5 else [source], target)


def cycles():
    a, b, c, feed, out = (table(f"loop.{name}") for name in ("a", "b", "c", "feed", "out"))
    yield from (copy([feed, c], a), copy([a], b), copy([b], c), copy([c, out], out, operation="MERGE"))


def hub():
    for n in range(500):
        yield copy([table("hub.centre")], table(f"hub.reader_{n:03}"))
    yield copy([table(f"hub.source_{n:03}") for n in range(30)], table("hub.centre"))


def parallel():
    for n in range(9):
        yield replace(copy([table("many.a")], table("many.b")), kind=ProcessKind.SPARK, name=f"job {n}", job=f"job {n}")


def wide():
    columns = [f"c{n:03}" for n in range(1000)]
    names = [table(f"wide.{name}") for name in ("raw", "clean", "mart")]
    yield from (described(name, columns) for name in names)
    yield from (copy([source], target, columns) for source, target in pairwise(names))


def odd():
    yield described(ODD_TABLE, [MARKUP], MARKUP)
    yield Described(Dataset(ODD_PATH, DatasetKind.DIRECTORY), START)
    yield copy([ODD_PATH], ODD_TABLE, [MARKUP], operation=MARKUP)


ALL = (pipeline, cycles, hub, wide, odd)
