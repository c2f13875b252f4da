"""The tables as plain Parquet files, which can be moved and need no catalog. Only the newest export is kept.

New files wait in a folder of their own until the index names them. Then each takes its place by one rename, so a
reader of a table's folder never sees a row twice. Whoever finds a named file still waiting reads it there.
"""

import json
import re
import uuid
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import pyarrow.dataset as ds
from pyarrow.fs import FileSelector, FileSystem, FileType, LocalFileSystem

from atlas_bridge.lakehouse.lake import Export, read_record, record_rows, staged_record, write_parquet
from atlas_bridge.lakehouse.staging import Staged, schema
from atlas_bridge.lakehouse.tables import FORMAT, HISTORIES, TABLES, require_format
from atlas_bridge.model.errors import BridgeError

INDEX = "_atlas-bridge.json"
_WAITING = "_atlas-bridge-waiting"
_TOKEN = re.compile(r"[0-9a-f]{32}")
_FILE = re.compile(r"\w+/\w+/\w+\.parquet")


class ParquetLake:
    def __init__(self, system: FileSystem, root: str, description: str) -> None:
        self.description = description
        self._system = system
        self._root = root
        self._files: dict[str, dict[str, str]] = {}  # by table: each file's place, and the name that it waits under

    def exports(self) -> list[Export]:
        self._files = {}
        if not self._exists(INDEX):
            return []
        try:
            with self._system.open_input_stream(f"{self._root}/{INDEX}") as stream:
                index = json.loads(stream.read())
            require_format(index["format"], self.description)
            self._files = index["files"]
            for files in self._files.values():
                if not all(_FILE.fullmatch(place) and _TOKEN.fullmatch(token) for place, token in files.items()):
                    raise ValueError
            return read_record(index["exports"])
        except (ValueError, KeyError, TypeError, AttributeError):
            raise BridgeError(f"{self._root}/{INDEX} is damaged. Restore it, or choose another location.") from None

    def read(self, export: Export, table: str) -> ds.Dataset | None:
        places = self._places(table)
        return self._dataset(table, places) if len(places) == len(self._files.get(table, ())) else None

    def past(self, last: Export, history: str) -> ds.Dataset | None:
        return self._dataset(history, self._places(history))

    def prepare(self, last: Export | None) -> None:
        for table in TABLES.keys() - self._files.keys():
            folder = table.replace(".", "/")
            if self._names(folder):
                raise BridgeError(
                    f"{self._root}/{folder} holds files that are no Parquet export of atlas-bridge. Choose another "
                    "location. Nothing was changed."
                )

    def is_intact(self, last: Export, table: str) -> bool:
        return len(self._places(table)) == len(self._files.get(table, ()))

    def write(self, export: Export, last: Export | None, staged: Sequence[Staged], kept: Sequence[Export]) -> None:
        self.tidy(None)
        self._make_folder(_WAITING)
        with closing(staged_record([export])) as record:
            for rows in (*staged, record):
                folder, files = rows.table.replace(".", "/"), {}
                place = f"{folder}/{rows.table.partition('.')[2]}.parquet"
                if rows.table in HISTORIES.values():
                    there = set(self._places(rows.table))
                    files = {old: token for old, token in self._files.get(rows.table, {}).items() if old in there}
                    place = f"{folder}/{export.id:08}.parquet"
                if rows.count or not files:
                    files[place] = uuid.uuid4().hex
                    with self._system.open_output_stream(f"{self._root}/{_WAITING}/{files[place]}") as stream:
                        write_parquet(stream, schema(rows.table), rows.batches())
                self._files[rows.table] = files
        index: dict[str, Any] = {"format": FORMAT, "exports": record_rows([export]), "files": self._files}
        waiting = f"{_WAITING}/{uuid.uuid4().hex}"
        with self._system.open_output_stream(f"{self._root}/{waiting}") as stream:
            stream.write(json.dumps(index, indent=1).encode())
        self._move(waiting, INDEX)
        self.tidy(None)

    def tidy(self, expire_before: int | None) -> int:
        """Put in place what the index names, and delete what an export that did not finish left waiting."""
        places = {token: place for files in self._files.values() for place, token in files.items()}
        waiting = list(filter(_TOKEN.fullmatch, self._names(_WAITING)))
        for token in waiting:
            if token in places:
                self._make_folder(places[token].rpartition("/")[0])
                self._move(f"{_WAITING}/{token}", places[token])
            else:
                self._system.delete_file(f"{self._root}/{_WAITING}/{token}")
        return len(set(waiting) - places.keys())

    def _places(self, table: str) -> list[str]:
        """Where those of a table's files that still exist are now."""
        waiting, folder = self._names(_WAITING), table.replace(".", "/")
        placed = {f"{folder}/{name}" for name in self._names(folder)}
        return [
            f"{_WAITING}/{token}" if token in waiting else place
            for place, token in self._files.get(table, {}).items()
            if token in waiting or place in placed
        ]

    def _dataset(self, table: str, places: list[str]) -> ds.Dataset:
        return ds.dataset([f"{self._root}/{place}" for place in places], schema(table), "parquet", self._system)

    def _names(self, folder: str) -> set[str]:
        found = self._system.get_file_info(FileSelector(f"{self._root}/{folder}", allow_not_found=True))
        return {info.base_name for info in found}

    def _exists(self, place: str) -> bool:
        return bool(self._system.get_file_info(f"{self._root}/{place}").type != FileType.NotFound)

    def _make_folder(self, folder: str) -> None:
        if isinstance(self._system, LocalFileSystem):
            self._system.create_dir(f"{self._root}/{folder}")

    def _move(self, source: str, target: str) -> None:
        self._system.move(f"{self._root}/{source}", f"{self._root}/{target}")
