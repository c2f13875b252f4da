"""Reading what people said of datasets and columns. What was pulled from Atlas lies over what files declare."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import groupby

from atlas_bridge.model.catalogue import Notes, Origin, Tag, Term

_SAID = """
    SELECT dataset, column, 0, guid, description, owner, tags, labels, business,
        (SELECT json_group_array(term) FROM term_use WHERE entity = guid),
        type, qualified_name, created, created_by, updated, updated_by
    FROM pulled WHERE {pulled}
    UNION ALL SELECT dataset.name, said.key, 1, source.name, json_extract(said.value, '$[0]'),
        json_extract(said.value, '$[1]'), json_extract(said.value, '$[2]'), '[]', '{{}}', '[]',
        NULL, NULL, NULL, NULL, NULL, NULL
    FROM dataset JOIN declared_dataset ON dataset = dataset.id JOIN source ON source.id = source,
        json_each(annotations) said
    WHERE {declared}
    ORDER BY 1, 2, 3, 4 DESC"""


class Notebook:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def of(self, dataset: str) -> dict[str, Notes]:
        """By column; "" is the dataset itself. Those of which nothing is known are left out."""
        rows = self._read("dataset = :name", "dataset.name = :name", name=dataset)
        return {column: notes for _, column, notes in rows}

    def all(self) -> Iterator[tuple[str, str, Notes]]:
        """Dataset, column and notes, sorted."""
        return self._read("true", "true")

    def pulled(self) -> Iterator[tuple[str, str, Notes]]:
        """Likewise, without what files declare."""
        return self._read("true", "false")

    def terms(self) -> Iterator[Term]:
        for row in self._db.execute("SELECT * FROM term ORDER BY glossary, name, guid"):
            guid, glossary, glossary_guid, name, description, categories, details, updated = row
            assigned = self._db.execute(
                """SELECT DISTINCT dataset, column FROM term_use JOIN pulled ON guid = entity
                   WHERE term = ? ORDER BY 1, 2""",
                (guid,),
            )
            lists = tuple(json.loads(categories)), json.loads(details)
            yield Term(guid, glossary, glossary_guid, name, description, *lists, updated, tuple(assigned))

    def _read(self, pulled: str, declared: str, **values: str) -> Iterator[tuple[str, str, Notes]]:
        rows = self._db.execute(_SAID.format(pulled=pulled, declared=declared), values)
        for (dataset, column), layers in groupby(rows, lambda row: row[:2]):
            notes = Notes()
            for _, _, is_declared, guid, description, owner, tags, labels, business, terms, *entity in layers:
                found = [Tag(t) if is_declared else Tag(t[0], bool(t[1]), bool(t[2])) for t in json.loads(tags)]
                # A tag that is both set and inherited counts as set.
                by_name = {tag.name: tag for tag in sorted({*notes.tags, *found}, key=lambda tag: not tag.inherited)}
                notes = Notes(
                    notes.description or description,
                    notes.owner or owner,
                    tuple(sorted(by_name.values())),
                    tuple(sorted({*notes.labels, *json.loads(labels)})),
                    json.loads(business) | dict(notes.business),
                    tuple(sorted({*notes.terms, *json.loads(terms)})),
                    notes.origin or (None if is_declared else Origin(guid, *entity)),
                )
            yield dataset, column, notes
