"""The file of `--tables`: a map of tables to their columns, or an export of information_schema.columns."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problems
from atlas_bridge.sources.schemas.declared import Declared
from atlas_bridge.sources.schemas.export import KEYS, exported_tables, is_export
from atlas_bridge.sources.unwrap import Document, Row, Unreadable, documents
from atlas_bridge.sources.unwrap.values import loads
from atlas_bridge.sql.explain import spell_tables

# The first value of a map is a list of names or a map of types. That of a row is plain, that of an envelope has rows.
_MAP = re.compile(r"""\s*\{\s*(?:\}|(?:"(?:[^"\\]|\\.)*"|'[^']*')\s*:\s*(?:\{|\[(?!\s*\{)))""")
_PSQL_FRAME = re.compile(r"^(?:[-+]{3,}|\(\d+ rows?\))$", re.MULTILINE)
_SHAPES = (
    'Give {"db.schema.table": ["column", ...]}, or an export of information_schema.columns whose header has '
    "table_name and column_name."
)


def read_tables(path: Path, dialect: str) -> list[Declared]:
    """Any fault raises BridgeError: a row that was skipped would shift the columns after it."""
    problems = Problems()
    tables: list[Declared] = []
    rows: list[Row] = []
    try:
        with path.open("rb") as stream:
            for document in documents(str(path), stream, problems):
                if _MAP.match(document.head):
                    tables += _mapped_tables(document, dialect)
                else:
                    rows += _rows(document, problems)
    except OSError as error:
        raise BridgeError(f"Cannot read the tables file {path}: {error.strerror or error}. Check its path.") from None
    except Unreadable as error:
        raise BridgeError(f"{path}: {str(error).replace(' What came before was read.', '')}") from None
    for group in problems:
        raise BridgeError(f"{group.samples[0].where}: {group.samples[0].message.replace(', so it was skipped', '')}")
    tables += exported_tables(str(path), rows, dialect)
    if not tables:
        raise BridgeError(f"{path}: The file has no tables. {_SHAPES}")
    return tables


def _mapped_tables(document: Document, dialect: str) -> list[Declared]:
    text = "\n".join(line for _, line in document.lines())
    try:
        given = loads(text)
    except json.JSONDecodeError as error:
        raise BridgeError(f"{document.name}:{error.lineno}: This is not valid JSON. {error.msg}.") from None
    except (ValueError, RecursionError):
        raise BridgeError(f"{document.name}: This JSON is no map of tables. {_SHAPES}") from None
    tables = []
    for key, value in given.items():
        try:
            [(table, columns)] = spell_tables({key: value}, dialect)
            if not table or not all(column.name and isinstance(column.type, str | None) for column in columns):
                raise BridgeError(f"In {key!r} a name is empty, or a type is not text. {_SHAPES}")
        except BridgeError as error:
            line = text.count("\n", 0, max(text.find(json.dumps(key, ensure_ascii=False)), 0)) + 1
            raise BridgeError(f"{document.name}:{line}: {error}") from None
        tables.append(Declared(table, columns, exact=False))
    return tables


def _rows(document: Document, problems: Problems) -> Iterator[Row]:
    if not document.structured:
        lines = (_PSQL_FRAME.sub("", line) + "\n" for _, line in document.lines())
        document = Document(document.name, _PSQL_FRAME.sub("", document.head), lines, problems)
    rows = document.rows(is_export)
    if rows is None:
        raise BridgeError(f"{document.name}: This is not a list of columns. {_SHAPES}")
    for line, row in rows:
        if not is_export(row):
            raise BridgeError(f"{document.name}:{line}: This is not a list of columns. {_SHAPES}")
        yield line, {key: value for key, value in row.items() if key in KEYS}
