"""Graph names for what a job reached by an address, a catalog's name or a path."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.identifiers import spell_dotted, spell_reported
from atlas_bridge.model.names import DEFAULT_SCHEMAS, Connection, TableNamer, is_path, qualify
from atlas_bridge.model.paths import Location, PathForm, fold, holds_secret, without_stamps
from atlas_bridge.model.problems import Problem

DEFAULT_PORTS = {
    "postgres": 5432,
    "redshift": 5439,
    "mysql": 3306,
    "oracle": 1521,
    "tsql": 1433,
    "snowflake": 443,
    "trino": 8080,
    "presto": 8080,
    "hive": 10000,
    "clickhouse": 8123,
    "teradata": 1025,
    "kafka": 9092,
}
_NOT_IN_NAMES = re.compile(r"[^\w.:-]+")
_TYPED_PART = r'(?:"(?:[^"]|"")+"|`[^`]+`|[^"`.@]+)'
_TYPED_TABLE = re.compile(rf"({_TYPED_PART}(?:\.\.?{_TYPED_PART})*)@(\w[\w.:-]*)")
_TYPED_TOPIC = re.compile(r"kafka://([^/]+?)(?::(\d{1,5}))?/([^/]+)")
_NAME_FORMS = "Write a table as db.schema.table@connection, a path as /path or ./path, or a URL like s3://bucket/key."


class Naming:
    """`connections` gives the configured ones, with their aliases spelled for the dialect that it is asked for."""

    def __init__(
        self,
        connections: Callable[[str], Mapping[str, Connection]],
        patterns: Sequence[re.Pattern[str]] = (),
        report: Callable[[Problem], None] = lambda problem: None,
    ) -> None:
        self._connections = connections
        self._patterns = patterns
        self._report = report
        self._reported: set[str] = set()

    def path(self, location: Location) -> str:
        return fold(location, self._patterns)

    def tables(self, connection: Connection) -> TableNamer:
        """Names the tables that this connection's SQL mentions."""
        return TableNamer(connection, self._connections(connection.dialect).values())

    def at(self, addresses: Iterable[tuple[str, int | None]], dialect: str) -> Connection:
        """The connection at any of these hosts and ports. If there is none, one named `host:port`, and reported."""
        found = _normal(addresses, dialect)
        name = ":".join(str(part) for part in found[0] if part) if found else dialect
        return self.configured_at(found, dialect) or self._unknown(name, dialect, "addresses")

    def configured_at(self, addresses: Iterable[tuple[str, int | None]], dialect: str) -> Connection | None:
        found = _normal(addresses, dialect)
        for connection in self._connections(dialect).values():
            default = DEFAULT_PORTS.get(connection.dialect) or DEFAULT_PORTS.get(dialect)
            if any((host, port or default) in found for host, port in connection.addresses):
                return connection
        return None

    def catalog(self, name: str, dialect: str, *, usual: bool = False) -> Connection:
        """The connection that a catalog stands for. If there is none, one of its name, reported unless `usual`."""
        connections = self._connections(dialect)
        for connection in connections.values():
            if name in connection.catalogs:
                return connection
        return connections.get(name) or (
            Connection(name, dialect) if usual else self._unknown(name, dialect, "catalogs")
        )

    def topic(self, brokers: Iterable[tuple[str, int | None]], topic: str) -> str:
        return f"kafka://{self.at(brokers, 'kafka').name}/{topic}"

    def job(self, name: str) -> str:
        """A job's name without dates and run ids, so that each day's run is one of the same process."""
        return without_stamps(name)

    def typed(self, text: str) -> str:
        """The graph name for a URL, a local path or `db.schema.table@connection`. A folder ends in "/"."""
        if holds_secret(text):
            raise BridgeError("A dataset's name holds a password or a token. Leave it out.")
        if text.startswith("stage://"):
            return text
        if topic := _TYPED_TOPIC.fullmatch(text):
            return self._typed_topic(topic[1], topic[2], topic[3])
        if is_path(text):
            return self.path(Location(text, PathForm.FILE))
        if is_local(text):
            path = os.path.abspath(os.path.expanduser(text)) + ("/" if text.endswith("/") else "")
            return self.path(Location(f"file://{path}", PathForm.FILE))
        if table := _TYPED_TABLE.fullmatch(text):
            return self._typed_table(table[1], table[2])
        shown = "This" if ":" in text or "=" in text else f"`{text[:200]}`"  # it may be a connection string
        raise BridgeError(f"{shown} is not a dataset's name. {_NAME_FORMS}")

    def column(self, dataset: str, text: str) -> str:
        """The spelling of a column that someone typed, given its dataset's graph name."""
        connection = None if is_path(dataset) else self._connections("generic").get(dataset.rpartition("@")[2])
        return spell_reported(text, connection.dialect if connection else "generic", column=True)

    def _typed_table(self, written: str, name: str) -> str:
        connection = self._connections("generic").get(name)
        if connection is None or connection.dialect == "generic":
            return f"{written}@{name}"  # only its dialect could tell whether case matters
        dialect, database = connection.dialect, connection.database
        schema = connection.schema or (DEFAULT_SCHEMAS.get(dialect) if database else None)
        parts = qualify(spell_dotted(written, dialect), dialect, database, schema)
        return self.tables(self._connections(dialect)[name]).name(".".join(parts))

    def _typed_topic(self, host: str, port: str | None, topic: str) -> str:
        name = f"{host}:{port}" if port else host
        quiet = Naming(self._connections)  # an unknown broker's address is a graph name already
        found = quiet.at([(host, int(port) if port else None)], "kafka").name
        known = self._connections("kafka")
        return f"kafka://{found if found in known and name not in known else name}/{topic}"

    def _unknown(self, found: str, dialect: str, aliases: str) -> Connection:
        name = _NOT_IN_NAMES.sub("-", found).strip("-") or dialect
        if name not in self._reported:
            self._reported.add(name)
            message = (
                f"No connection has the alias {found}, so its datasets are named after that. To join them to other "
                f"sources' lineage, add it to a connection's `aliases.{aliases}`, and run `atlas-bridge rename`."
            )
            self._report(Problem("unknown-connection", message))
        return Connection(name, dialect)


def is_local(text: str) -> bool:
    """Whether a typed name is a path on this machine."""
    if text.startswith(("/", "./", "../", "~/")):
        return "://" not in text
    return "/" in text and "://" not in text and not _TYPED_TABLE.fullmatch(text)


def _normal(addresses: Iterable[tuple[str, int | None]], dialect: str) -> list[tuple[str, int | None]]:
    found = [(host.lower().strip("[]"), port or DEFAULT_PORTS.get(dialect)) for host, port in addresses]
    return sorted(found, key=lambda address: (address[0], address[1] or 0))
