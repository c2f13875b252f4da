"""Peak memory and CPU time of exporting a million entities, beside pyiceberg alone copying the finished tables.

Linux only. It needs about 3 GB free in TMPDIR.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from large_store import build, name
from memory import measure

from atlas_bridge import Bridge
from atlas_bridge.model.declared import Annotation, Declaration, DeclaredDataset
from atlas_bridge.store import Store

COPY = """
import sys
from pyiceberg.catalog.sql import SqlCatalog
source, target = (SqlCatalog("lakehouse", uri=f"sqlite:///{at}/catalog.db", warehouse=at) for at in sys.argv[1:])
for namespace in source.list_namespaces():
    target.create_namespace(namespace)
    for name in source.list_tables(namespace):
        rows = source.load_table(name).scan().to_arrow()
        target.create_table(name, rows.schema).append(rows)
"""
QUERY = """
select a.asset_type, count(*), count(l.output_guid) from gold.assets a
left join (select distinct output_guid from gold.column_lineage) l on l.output_guid = a.guid group by 1"""


def describe_some(store: Path, datasets: int) -> None:
    said = {"": Annotation(description="Changed")}
    changed = tuple(DeclaredDataset(name(number), {}, {}, said) for number in range(1, datasets, 100))
    with Store.open(store, "write") as opened:
        opened.writer("descriptions").write([Declaration(changed, ())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=100_000, help="Each gives about twelve entities.")
    parser.add_argument("--store", type=Path, help="One of that size from large_store.py. It is copied.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store, copy, config = Path(folder, "store"), Path(folder, "copy"), Path(folder, "atlas-bridge.yml")
        copy.mkdir()
        config.write_text("store: store")
        if given.store:
            shutil.copytree(given.store, store)
        else:
            build(store, given.datasets)
        command = ("-m", "atlas_bridge", "lakehouse")
        figures = {"First export": measure(*command, "export", "-c", config)}
        size = sum(file.stat().st_size for file in (store / "lakehouse").rglob("*"))
        peer_cpu, peer_memory = figures["pyiceberg's copy"] = measure("-c", COPY, store / "lakehouse", copy)
        describe_some(store, given.datasets)
        figures["Export after 1% of datasets changed"] = measure(*command, "export", "-c", config)
        figures["Query: assets joined to column lineage"] = measure(*command, "query", QUERY, "-c", config)
        [counts] = Bridge(config).lakehouse_query(
            "select (select count(*) from entity_metadata.entities) entities, sum(row_count) total "
            "from observability.exports where export_id = 1"
        )["rows"]
    print(f"{counts['entities']:,} entities; {counts['total']:,} rows in all tables; {size / 1e6:.0f} MB on disk\n")
    print("| Step | Peak memory | Times the copy's | CPU | Times the copy's |\n|---|---|---|---|---|")
    for step, (cpu, memory) in figures.items():
        print(f"| {step} | {memory:.0f} MB | {memory / peer_memory:.2f} | {cpu:.0f} s | {cpu / peer_cpu:.1f} |")


if __name__ == "__main__":
    if any(variable.startswith("PYICEBERG_") for variable in os.environ):
        sys.exit("Unset the PYICEBERG_ variables, which could lead the export to a real catalog.")
    main()
