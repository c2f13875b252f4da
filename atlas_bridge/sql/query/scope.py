"""What names mean at one level of a query, and what that level has read so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp

from atlas_bridge.model.graph import EdgeKind
from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.effects import Env, Place
from atlas_bridge.sql.query.rows import ADVICE, Doubt, Field, Rest, Rows, Shape, Use, doubt, labels, through
from atlas_bridge.sql.query.vocabulary import is_pseudo_column
from atlas_bridge.sql.text.syntax import MYSQL

# Here `a.b` is never member b of column a, so an unknown `a` is not a column.
_NO_BARE_STRUCTS = frozenset({"postgres", "mysql", "oracle", "snowflake", "sqlite", "tsql", "fabric", "teradata"})


@dataclass
class Statement:
    """What all levels share."""

    env: Env
    query: Callable[[exp.Expr, "Scope"], Rows]
    seen: set[tuple[Place, str]] = field(default_factory=set)  # columns that the statement proves to exist
    targets: dict[int, "Range"] = field(default_factory=dict)  # FROM items that are written and not read, by id()

    def proves(self, rest: Rest, name: str) -> bool:
        return bool(rest.places) and (rest.places[0], name) in self.seen


class Range(NamedTuple):
    """One item of a FROM clause."""

    path: tuple[str, ...]  # its alias, or its name as written
    shape: Shape
    value: Field | None = None  # what its bare name stands for, when it ranges over an array
    hidden: tuple[str, ...] = ()  # the table's own name, when it has an alias


class Scope:
    def __init__(self, statement: Statement, outer: "Scope | None" = None) -> None:
        self.statement = statement
        self.env = statement.env
        self.dialect = statement.env.dialect
        self.outer = outer
        self.ctes: dict[str, Callable[[], Rows | None]] = {}
        self.unread: list[Callable[[], frozenset[Place]]] = []  # the inputs of its own CTEs, if nothing reads them
        self.ranges: dict[str, list[Range]] = {}
        self.shape = Shape()  # what `*` and unqualified names see
        self.aliases: dict[str, Field] = {}  # of the select list, where they may be used
        self.aliases_first = False
        self.doubts_aliases = False  # until GROUP BY, a name is as likely to be an unknown column as an alias
        self.windows: dict[str, exp.Expr] = {}
        self.inputs: set[Place] = set()
        self.indirect: set[Use] = set()
        self._resolved: dict[int, tuple[exp.Expr, Shape]] = {}  # holding the node keeps its id its own

    def inner(self) -> "Scope":
        return Scope(self.statement, self)

    def levels(self) -> list["Scope"]:
        levels = [self]
        while outer := levels[-1].outer:
            levels.append(outer)
        return levels

    def query(self, node: exp.Expr) -> Shape:
        """Resolve a subquery that may refer to this level."""
        if id(node) not in self._resolved:
            self._resolved[id(node)] = node, self.read(self.statement.query(node, self))
        return self._resolved[id(node)][1]

    def read_queries(self, *clauses: object) -> None:
        """Of clauses that give no value, only the subqueries matter: they choose rows."""
        for clause in clauses:
            for node in clause.walk(prune=_is_query) if isinstance(clause, exp.Expr) else ():
                if _is_query(node):
                    self.indirect |= through(EdgeKind.FILTER, self.query(node).uses())

    def read(self, rows: Rows) -> Shape:
        self.inputs |= rows.inputs
        self.indirect |= rows.indirect
        return rows.shape

    def rows(self, shape: Shape) -> Rows:
        return Rows(
            shape, frozenset(self.inputs).union(*(inputs() for inputs in self.unread)), frozenset(self.indirect)
        )

    def report(self, code: str, message: str) -> None:
        self.indirect |= doubt(code, message)

    def name(self, item: Range) -> None:
        if item.path:
            self.ranges.setdefault(item.path[-1], []).append(item)

    def add(self, item: Range) -> None:
        self.name(item)
        self.shape.extend(item.shape.items)
        self.shape.spares += item.shape.spares

    def cte(self, name: str) -> Rows | None:
        for level in self.levels():
            if name in level.ctes and (rows := level.ctes[name]()):
                return rows
        return None

    def range(self, path: Sequence[str]) -> Range | None:
        """The FROM item that a qualifier names. Either may leave out the database and the schema."""
        for level in self.levels():
            items = level.ranges.get(path[-1])
            if not items:
                continue
            if len(items) == len(path) == 1:
                return items[0]
            fitting = [i for i in items if all(a == b for a, b in zip(i.path[::-1], path[::-1], strict=False) if a)]
            if self.dialect in MYSQL and len({id(i.shape) for i in fitting if i.path == tuple(path)}) > 1:
                message = f"Two tables are called {path[-1]}, but for the case. Give them aliases that differ more."
                return Range(tuple(path), Shape([Rest(path[-1], uses=doubt("ambiguous-column", message))]))
            if fitting:
                return min(fitting, key=lambda item: abs(len(item.path) - len(path)))
        return None

    def aliased(self, path: Sequence[str]) -> Range | None:
        """The one table here that has this name behind its alias, where the name cannot be a struct's."""
        if self.knows(path[0]) or self.dialect not in (*_NO_BARE_STRUCTS, "generic"):
            return None
        items = [i for items in self.ranges.values() for i in items if i.hidden[-len(path) :] == tuple(path)]
        return items[0] if len(items) == 1 else None

    def column(self, path: Sequence[str]) -> Field:
        """What a dotted name stands for: some qualifiers, a column, then members of a struct."""
        for split in range(min(len(path) - 1, 3), 0, -1):
            item = self.range(path[:split])
            if item and not (split > 1 and self.range(path[:1])):
                if item.value and not item.shape.has(path[split]):
                    return self.members(item.value, path[split:])
                return self.members(self.pick(item.shape, path[split]), path[split + 1 :])
        if len(path) > 1 and (item := self.aliased(path[:-1])):
            return self.pick(item.shape, path[-1])
        if is_pseudo_column(path, self.dialect) and not self.knows(path[0]):
            return Field(path[-1])
        if len(path) > 1 and not self.knows(path[0]) and self.dialect in _NO_BARE_STRUCTS:
            return _missing(".".join(path))
        return self.members(self._unqualified(path[0]), path[1:])

    def correlated(self, name: str) -> Field | None:
        """A doubt about an unqualified name, if it may be either this level's or that of a level around it."""
        own, *around = self.levels()
        rests = own.shape.may_have(name)
        if self._has(name) or name in self.aliases or not any(rest.places for rest in rests):
            return None
        if not any(name in level.shape.named or level.shape.may_have(name) for level in around):
            return None
        return _ambiguous(name, f"{labels(rests)} or the query around it", rests)

    def knows(self, name: str) -> bool:
        return any(level.shape.has(name) or name in level.aliases for level in self.levels())

    def members(self, value: Field, path: Sequence[str]) -> Field:
        for name in path:
            if value.members and (name in value.members.named or value.members.may_have(name)):
                value = self.pick(value.members, name)
            else:
                value = Field(name, through(EdgeKind.TRANSFORMATION, value.uses))
        return value

    def pick(self, shape: Shape, name: str) -> Field:
        """A column that must be among these."""
        return self._among(shape, name, sure=True) or _spare(shape, name) or _missing(name)

    def _unqualified(self, name: str) -> Field:
        levels = [level for level in self.levels() if level.shape.items or level.aliases]
        for level in levels:
            alias = level.aliases.get(name)
            if alias and (level.aliases_first or not level._has(name)):
                return _guessed(alias) if level.doubts_aliases and level.shape.may_have(name) else alias
            if found := self._among(level.shape, name, sure=level is levels[-1]):
                rests = [] if level.shape.has(name) else level.shape.may_have(name)
                if rests and not rests[0].places and any(other.shape.has(name) for other in level.levels()[1:]):
                    message = (
                        f"{name} may be a member of {labels(rests)} or a column of the query around it. Qualify it."
                    )
                    return found._replace(uses=found.uses | doubt("ambiguous-column", message))
                return found
        for level in levels:
            if found := _spare(level.shape, name):
                return found
        return _missing(name) if levels else Field(name)  # with no table in sight, it is a variable

    def _has(self, name: str) -> bool:
        return self.shape.has(name) or any(self.statement.proves(r, name) for r in self.shape.may_have(name))

    def _among(self, shape: Shape, name: str, *, sure: bool) -> Field | None:
        """The statement ran, so a name that one table is known to have is in no other."""
        if fields := shape.named.get(name):
            if all(other.uses == fields[0].uses for other in fields[1:]):
                return fields[0]
            return _shared(name)
        if name.startswith("$") and name[1:].isdigit() and shape.items and not _is_file(shape):
            return shape.at(int(name[1:]) - 1)._replace(name=name)
        rests = shape.may_have(name)
        if not rests:
            return None
        found = _one_of(rests, name)
        if sure and len(rests) == 1 and rests[0].places:
            self.statement.seen.add((rests[0].places[0], name))
        return found


def _is_query(node: exp.Expr) -> bool:
    return isinstance(node, exp.Query)


def _guessed(alias: Field) -> Field:
    message = (
        f"{alias.name} is taken to be the alias before it, though a table may have such a column. "
        f"Give the tables' columns {ADVICE}."
    )
    if any(use.column == alias.name for use in alias.uses):
        return alias
    return alias._replace(uses=alias.uses | doubt("assumed-columns", message, assumed=True))


def _is_file(shape: Shape) -> bool:
    return any(not isinstance(place, str) for rest in shape.rests for place in rest.places)


def _one_of(rests: list[Rest], name: str) -> Field:
    found = rests[0].field(name)
    if all(rest.field(name).uses == found.uses for rest in rests[1:]):
        return found
    if name in rests[0].names.known:
        return _shared(name)
    return _ambiguous(name, f"any of {labels(rests)}", rests)


def _shared(name: str) -> Field:
    return Field(name, doubt("ambiguous-column", f"Several tables have a column {name}. Qualify it."))


def _ambiguous(name: str, where: str, rests: list[Rest]) -> Field:
    message = f"The column {name} may come from {where}. Qualify it, or give their columns {ADVICE}."
    unsure = Doubt(Problem("ambiguous-column", message), tuple(rests))
    return Field(name, frozenset({Use(unsure, name, EdgeKind.IDENTITY)}))


def _spare(shape: Shape, name: str) -> Field | None:
    """A member of an array's elements, or else a column that a table has gained."""
    spares = [rest for rest in shape.spares if not rest.places] or shape.spares
    return _one_of(spares, name) if spares else None


def _missing(name: str) -> Field:
    message = f"Nothing that the statement reads is known to have {name}. Check the tables' columns given {ADVICE}."
    return Field(name, doubt("unknown-columns", message))
