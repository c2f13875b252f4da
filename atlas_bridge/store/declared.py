"""Declared facts. They lie over the observed ones and never replace them, so that taking one back restores the rest."""

import json
import sqlite3
from dataclasses import replace
from typing import NamedTuple

from atlas_bridge.model.declared import Annotation, Declaration
from atlas_bridge.model.graph import Column, Dataset, DatasetKind, Process
from atlas_bridge.store import merge

_NO_RUN = (None, None, None, None)


class Annotations(NamedTuple):
    datasets: dict[tuple[str, str], Annotation]  # by dataset and column; "" is the dataset itself
    processes: dict[str, Annotation]  # by key


def declare(db: sqlite3.Connection, source: int, declaration: Declaration) -> None:
    """The caller holds the transaction."""
    db.execute("DELETE FROM statement WHERE source = ? AND id IN (SELECT statement FROM declared_statement)", (source,))
    among = "dataset IN (SELECT dataset FROM declared_dataset WHERE source = :source)"
    db.execute(f"DELETE FROM dataset_source WHERE source = :source AND {among}", {"source": source})
    db.execute("DELETE FROM declared_dataset WHERE source = ?", (source,))
    for name, *said in declaration.datasets:
        id_ = merge.add_dataset(db, name)
        db.execute("INSERT OR IGNORE INTO dataset_source VALUES (?, ?)", (id_, source))
        db.execute("INSERT INTO declared_dataset VALUES (?, ?, ?, ?, ?)", (id_, source, *map(json.dumps, said)))
    annotated: dict[int, Annotation] = {}
    for statement, runs, failed, last_run, details, annotation in declaration.processes:
        id_ = merge.add_statement(db, source, statement)
        annotated[id_] = annotation.over(annotated.get(id_))
        db.execute(
            "UPDATE statement SET last_started = ?, last_duration = ?, last_user = ?, last_outcome = ? WHERE id = ?",
            (*(last_run or _NO_RUN), id_),
        )
        db.execute(
            "INSERT OR REPLACE INTO declared_statement VALUES (?, ?, ?, ?, ?)",
            (id_, runs, failed, json.dumps(details), json.dumps(annotated[id_])),
        )


def dataset_as_declared(db: sqlite3.Connection, id_: int, dataset: Dataset) -> Dataset:
    """Of two files, the one whose name sorts last has the last word. Observed columns keep their order."""
    rows = db.execute(
        "SELECT facts, columns FROM declared_dataset JOIN source ON id = source WHERE dataset = ? ORDER BY name", (id_,)
    )
    for facts, listed in ((json.loads(facts), json.loads(listed)) for facts, listed in rows):
        known = {column.name: column.type for column in dataset.columns}
        same = listed.keys() <= known.keys()
        known |= {name: type_ or known.get(name) for name, type_ in listed.items()}
        facts["kind"] = DatasetKind(facts.get("kind", dataset.kind))
        facts["partitions"] = tuple(facts.get("partitions", dataset.partitions))
        columns = tuple(map(Column._make, known.items()))
        dataset = replace(
            dataset, **facts, columns=columns, complete=dataset.complete and same, ordered=dataset.ordered and same
        )
    return dataset


def process_as_declared(db: sqlite3.Connection, id_: int, process: Process) -> Process:
    """A declared count is a floor and no addend, since an export tells of runs that the store may know as well."""
    rows = db.execute(
        """SELECT runs, failed_runs, details FROM declared_statement JOIN statement ON id = declared_statement.statement
           WHERE process = ? ORDER BY last_started DESC""",
        (id_,),
    )
    for runs, failed, details in rows:
        process = replace(
            process,
            runs=max(process.runs, runs),
            failed_runs=max(process.failed_runs, failed),
            details=process.details or json.loads(details),
        )
    return process


def has_process(db: sqlite3.Connection, key: str) -> bool:
    query = """SELECT 1 FROM process JOIN statement ON process = process.id
               JOIN declared_statement ON declared_statement.statement = statement.id WHERE key = ?"""
    return db.execute(query, (key,)).fetchone() is not None


def locations(db: sqlite3.Connection) -> dict[str, str]:
    rows = db.execute(
        """SELECT dataset.name, json_extract(facts, '$.location') AS declared FROM declared_dataset
           JOIN dataset ON dataset.id = dataset JOIN source ON source.id = source
           WHERE declared NOT NULL ORDER BY source.name"""
    )
    return dict(rows)


def annotations(db: sqlite3.Connection) -> Annotations:
    found = Annotations({}, process_annotations(db))
    for name, listed in db.execute(
        """SELECT dataset.name, annotations FROM declared_dataset
           JOIN dataset ON dataset.id = dataset JOIN source ON source.id = source ORDER BY source.name"""
    ):
        for column, said in json.loads(listed).items():
            found.datasets[name, column] = Annotation(*said).over(found.datasets.get((name, column)))
    return found


def process_annotations(db: sqlite3.Connection) -> dict[str, Annotation]:
    found: dict[str, Annotation] = {}
    for key, said in db.execute(
        """SELECT key, annotation FROM declared_statement JOIN statement ON statement.id = declared_statement.statement
           JOIN process ON process.id = process JOIN source ON source.id = source ORDER BY source.name"""
    ):
        if any(annotation := Annotation(*json.loads(said))):
            found[key] = annotation.over(found.get(key))
    return found
