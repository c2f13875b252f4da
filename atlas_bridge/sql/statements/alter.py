"""Statements that change or remove a table that exists: ALTER, RENAME, DROP, UNDROP and TRUNCATE."""

from atlas_bridge.model.graph import Column, DatasetKind
from atlas_bridge.model.identifiers import split_spelled
from atlas_bridge.model.paths import PathForm
from atlas_bridge.sql.effects import (
    Analysis,
    Drop,
    Effect,
    Empty,
    Env,
    Parts,
    Relation,
    Relocate,
    Rename,
    Reshape,
    StatementType,
    Swap,
    Table,
    Write,
)
from atlas_bridge.sql.statements.columns import definitions, is_constraint, read_column, read_type
from atlas_bridge.sql.statements.cursor import Cursor
from atlas_bridge.sql.statements.locations import read_location, read_path_table
from atlas_bridge.sql.statements.rows import column_names, copied, table_rows, unnamed
from atlas_bridge.sql.statements.tables import create_table

_NOT_COLUMNS = (
    *("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK", "INDEX", "KEY", "PARTITION", "PARTITIONS"),
    *("SUBPARTITION", "ROW ACCESS", "ALL ROW", "SEARCH OPTIMIZATION", "CLUSTERING KEY", "DATA METRIC", "FILES ("),
    *("ROW FILTER", "FEATURE", "SUPPLEMENTAL LOG", "UNUSED COLUMNS", "STORAGE LIFECYCLE", "PROJECTION", "DEFAULT"),
    *("IF NOT EXISTS PARTITION", "IF EXISTS PARTITION", "SYSTEM VERSIONING", "PERIOD FOR", "BRANCH", "TAG"),
)
_VERBS = ("ADD", "DROP", "RENAME", "CHANGE", "MODIFY", "ALTER", "REPLACE COLUMNS")
# In these, a new name without a schema means the session's schema. In the others the table stays in its own.
_RENAME_MOVES = ("snowflake", "mysql", "hive", "clickhouse", "teradata")


def ddl(*effects: Effect) -> Analysis:
    return Analysis(StatementType.DDL, effects)


def alter_table(cursor: Cursor, kind: DatasetKind) -> Analysis:
    """The cursor stands after the word TABLE or VIEW."""
    cursor.accept("IF EXISTS")
    cursor.accept("ONLY")
    if read_path_table(cursor):
        return ddl()
    whole = cursor.rest()
    parts = cursor.name()
    table = cursor.env.table(parts)
    if kind is DatasetKind.VIEW and (cursor.at("AS", "(", "WITH SCHEMABINDING")):
        return create_table(whole, frozenset(), kind)
    if cursor.accept("ON CLUSTER"):
        cursor.skip()
    return ddl(*(_moves(cursor.rest(), parts, table) or _locations(cursor, table) or _reshape(cursor, parts, table)))


def _moves(cursor: Cursor, parts: Parts, table: Table) -> list[Effect]:
    """The actions that move a table, or its rows."""
    env = cursor.env
    if cursor.accept("SWAP WITH"):
        return [Swap(table.name, cursor.table())]
    if cursor.accept("SET SCHEMA"):
        return [Rename(table.name, env.new_table((*parts[:-2], *cursor.name(), parts[-1])).name)]
    if cursor.accept("APPEND FROM"):
        source = env.table(cursor.name())
        names, known = column_names(source), column_names(table)
        shared = [name for name in names if name in known] if names and known else names
        if names is None and not cursor.after("FILLTARGET"):
            shared = known
        return [Write("APPEND", table.name, copied(source.name, shared))]
    if cursor.at("EXCHANGE") and (partner := cursor.after("WITH TABLE")):
        return [_moved("EXCHANGE", env.table(partner.name()), table)]
    if cursor.at("SWITCH") and (partner := cursor.after("TO")):
        return [_moved("SWITCH", table, env.table(partner.name()))]
    if cursor.at("ATTACH PARTITION", "REPLACE PARTITION") and cursor.dialect == "clickhouse":
        partner = cursor.after("FROM")
        return [_moved("ATTACH", env.table(partner.name()), table)] if partner else []
    if cursor.accept("ATTACH PARTITION"):
        return [_moved("ATTACH", env.table(cursor.name()), table)]
    return []


def _moved(operation: str, source: Table, target: Table) -> Write:
    """Both tables have the same columns, so either may say what they are."""
    rows = table_rows(source) if source.columns else copied(source.name, column_names(target))
    return Write(operation, target.name, rows)


def _locations(cursor: Cursor, table: Table) -> list[Effect]:
    rest = cursor.rest()
    if rest.accept("SET LOCATION"):
        return [Relocate(table.name, read_location(rest, PathForm.FOLDER))]
    folders = []
    if rest.at("ADD PARTITION", "ADD IF NOT EXISTS PARTITION", "PARTITION") and rest.dialect != "snowflake":
        while rest.seek("LOCATION") and rest.accept("LOCATION"):
            folders.append(read_location(rest, PathForm.FOLDER))
    return [Write("ADD PARTITION", table.name, unnamed(*folders))] if folders else []


class _Columns:
    """A table's columns while one ALTER changes them."""

    def __init__(self, table: Table) -> None:
        self.known = table.columns is not None
        self.columns = list(table.columns or ())
        self.keys = self.columns[len(self.columns) - table.partitions :]
        self.renamed: list[tuple[str, str]] = []
        self.changed = False

    def index(self, name: str) -> int | None:
        return next((index for index, column in enumerate(self.columns) if column.name == name), None)

    def add(self, item: Cursor) -> None:
        item.accept("COLUMN")
        item.accept("IF NOT EXISTS")
        if not is_constraint(item) and item.key(1) != ".":  # a dotted name is a struct's field
            column = read_column(item)
            self.changed = True
            if self.index(column.name) is None:
                self._place(column, item, len(self.columns) - len(self.keys))

    def drop(self, item: Cursor) -> None:
        item.accept("IF EXISTS")
        if item.key(1) != ".":
            name = item.column()
            self.changed = True
            self.columns = [column for column in self.columns if column.name != name]

    def change(self, old: str, new: Column, item: Cursor) -> None:
        if old != new.name:
            self.renamed.append((old, new.name))
        self.changed = True
        if (index := self.index(old)) is None:
            self.known = False  # what we knew was out of date
        else:
            self._place(Column(new.name, new.type or self.columns[index].type), item, index, replacing=True)

    def _place(self, column: Column, item: Cursor, index: int, *, replacing: bool = False) -> None:
        if replacing:
            del self.columns[index]
        if item.after("FIRST"):
            index = 0
        elif (after := item.after("AFTER")) and (before := self.index(after.column())) is not None:
            index = before + 1
        self.columns.insert(index, column)


def _reshape(cursor: Cursor, parts: Parts, table: Table) -> list[Effect]:
    columns, verb = _Columns(table), None
    renames: list[Effect] = []
    for item in definitions(cursor):
        if item.at("RENAME") and (item.key(1) in ("TO", "AS") or item.key(2) in ("", ".")):
            item.expect("RENAME TO", "RENAME AS", "RENAME")
            renames.append(renamed(parts, item.name(), item.env))
            continue
        if item.accept("SET UNUSED"):  # Oracle's way to drop a column without rewriting the table
            _change_columns("DROP", item, columns)
            continue
        # Snowflake and T-SQL say ADD or DROP once for several columns, where MySQL lists other options.
        verb = item.accept(*_VERBS) or (verb if verb in ("ADD", "DROP") and not _is_option(item) else None)
        if verb and (item.at("COLUMN") or not _names_no_column(item)):
            _change_columns(verb, item, columns)
        else:
            verb = None
    reshape = Reshape(table.name, tuple(columns.columns) if columns.known else None, tuple(columns.renamed))
    return [reshape, *renames] if columns.changed else renames


def _is_option(item: Cursor) -> bool:
    return item.key(1) == "=" or item.dialect in ("mysql", "postgres")


def _names_no_column(item: Cursor) -> bool:
    if item.at("TAG", "BRANCH", "FEATURE", "PROJECTION") and item.dialect in ("postgres", "mysql", "snowflake", "tsql"):
        return False
    return item.done or bool(item.at(*_NOT_COLUMNS))


def _change_columns(verb: str, item: Cursor, columns: _Columns) -> None:
    item.accept("COLUMN", "COLUMNS")
    if verb == "REPLACE COLUMNS":
        columns.known, columns.columns = True, list(columns.keys)
    if item.key(1) == "(" or item.key(2) == "(" or item.key(3) == "(":
        item.accept("IF EXISTS", "IF NOT EXISTS")
    for part in definitions(item.group()) if item.at("(") else [item]:
        if verb in ("ADD", "REPLACE COLUMNS"):
            columns.add(part)
        elif verb == "DROP":
            columns.drop(part)
        else:
            part.accept("IF EXISTS")
            _change_column(verb, part, columns)


def _change_column(verb: str, item: Cursor, columns: _Columns) -> None:
    old = item.column()
    if item.at("."):
        return
    if verb == "RENAME":
        item.accept("TO")
        columns.change(old, Column(item.column()), item)
    elif item.accept("TYPE", "SET DATA TYPE") or (verb == "MODIFY" and item.dialect == "mysql"):
        columns.change(old, Column(old, read_type(item)), item)
    elif item.at("FIRST", "AFTER"):
        columns.change(old, Column(old), item)
    elif verb == "CHANGE" and not item.at("COMMENT", "SET", "DROP"):
        columns.change(old, read_column(item), item)


def renamed(old_parts: Parts, parts: Parts, env: Env) -> Rename:
    old = env.table(old_parts).name
    if env.new_table(old_parts, True).name == old != env.new_table(old_parts).name:
        return Rename(old, env.new_table(parts, True).name)
    if len(parts) == 1 and env.dialect not in _RENAME_MOVES:
        searched = env.new_table(old_parts).name != old  # it was found further down the search path
        parts = (*(split_spelled(old)[-2:-1] if searched else old_parts[:-1]), *parts)
    return Rename(old, env.new_table(parts).name)


def rename(cursor: Cursor) -> Analysis:
    """MySQL's RENAME TABLE a TO b, c TO a, and Oracle's RENAME a TO b."""
    cursor.expect("RENAME")
    if cursor.at("USER", "DATABASE") and cursor.key(1) != "TO":
        return ddl()
    cursor.accept("TABLE", "TABLES", "VIEW", "OBJECT")
    effects = []
    for item in cursor.items():
        parts = item.name()
        item.expect("TO", "AS")
        effects.append(renamed(parts, item.name(), item.env))
    return ddl(*effects)


def transfer(cursor: Cursor) -> Analysis:
    """T-SQL's ALTER SCHEMA new TRANSFER old.table."""
    schema = cursor.name()
    cursor.expect("TRANSFER")
    cursor.accept("OBJECT ::")
    parts = cursor.name()
    if not cursor.done:  # a type, or an XML schema
        return ddl()
    return ddl(Rename(cursor.env.table(parts).name, cursor.env.new_table((*schema, parts[-1])).name))


def exchange(cursor: Cursor) -> Analysis:
    cursor.expect("EXCHANGE TABLES")
    first = cursor.table()
    cursor.expect("AND")
    return ddl(Swap(first, cursor.table()))


def drop_tables(cursor: Cursor) -> Analysis:
    cursor.accept("IF EXISTS")
    return ddl(*(Drop(item.table()) for item in cursor.items()))


def truncate(cursor: Cursor) -> Analysis:
    cursor.expect("TRUNCATE")
    cursor.accept("TABLE", "MATERIALIZED VIEW")
    cursor.accept("IF EXISTS")
    effects = []
    for item in cursor.items():
        item.accept("ONLY")
        table = None if read_path_table(item) else item.table()
        if table and not item.at("PARTITION", "WITH"):
            effects.append(Empty(table))
    return ddl(*effects)


def restore(cursor: Cursor) -> Analysis:
    """UNDROP or FLASHBACK. A table gets its own rows back, which is a write that has no lineage."""
    cursor.expect("UNDROP", "FLASHBACK")
    if not cursor.accept("TABLE", "DYNAMIC TABLE", "ICEBERG TABLE") or cursor.after("RENAME"):
        return ddl()
    return ddl(Write("RESTORE", cursor.table(), Relation()))
