"""What a source can reach through the configuration: AWS, the connections, and what is known of their tables."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.config.aws import AwsFlags
from atlas_bridge.config.loading import Config
from atlas_bridge.config.settings import AwsSection, ConnectionSection, split_address
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.identifiers import spell_dotted, spell_reported
from atlas_bridge.model.names import Connection, split_table
from atlas_bridge.model.naming import Naming
from atlas_bridge.model.problems import Problems
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.locations import Files, files_at
from atlas_bridge.sources.schemas.declared import Declared
from atlas_bridge.sources.schemas.file import read_tables


class Surroundings:
    """`aws`, `flags` and `connections` are the source's own, and beat the configuration's."""

    def __init__(
        self,
        config: Config,
        atlas: Callable[[], AtlasSettings | None],
        aws: AwsSection,
        flags: AwsFlags,
        connections: Mapping[str, ConnectionSection],
    ) -> None:
        self.settings = config.settings
        self._config = config
        self._atlas = atlas
        self._aws = aws
        self._flags = flags
        self._sections = {**config.settings.connections, **connections}

    def aws(self, service: str) -> AwsSettings:
        return AwsSettings(**self._config.aws(service, self._aws, self._flags).model_dump())

    def files(self, location: str) -> Files:
        return files_at(location, self.aws("s3") if "://" in location else AwsSettings())

    def section(self, connection: str) -> ConnectionSection:
        self._config.require("connections", connection, unless={"dsn": None})
        return self._sections.get(connection, ConnectionSection())

    def dsn(self, connection: str, user: str) -> str:
        self._config.require("connections", connection, "dsn")
        if dsn := self.section(connection).dsn:
            return dsn
        raise BridgeError(f"The connection {connection} has no `dsn`, which {user} needs. Add it.")

    def connections(self, reader: str) -> dict[str, Connection]:
        """As a system of the dialect `reader` sees them. It is the dialect of those that name none."""
        return {name: spelled_connection(name, section, reader) for name, section in self._sections.items()}

    def naming(self, problems: Problems) -> Naming:
        return Naming(cache(self.connections), self.settings.path_patterns, problems.add)

    def declared(self, connection: str, dialect: str) -> Iterator[Declared]:
        """Least trusted first, since a later list of a table's columns replaces an earlier one."""
        section = self.section(connection)
        if "atlas" in section.tables_from:
            yield from self._atlas_tables(connection, dialect)
        if "glue" in section.tables_from:
            from atlas_bridge.sources.schemas.glue import glue_tables

            yield from glue_tables(self.aws("glue"), dialect)
        if "database" in section.tables_from:
            from atlas_bridge.sources.schemas.database import database_tables

            yield from database_tables(self.dsn(connection, "`tables_from: database`"), dialect)
        if section.tables:
            yield from read_tables(section.tables, dialect)

    def _atlas_tables(self, connection: str, dialect: str) -> Iterator[Declared]:
        from atlas_bridge.atlas.client import AtlasClient
        from atlas_bridge.atlas.columns import known_tables

        if not (atlas := self._atlas()):
            raise BridgeError("`tables_from: atlas` needs an Atlas. Set `atlas.url` or ATLAS_URL, or give --atlas.")
        with AtlasClient(atlas) as client:
            for table in known_tables(client, atlas, connection, dialect=dialect):
                name, partitions = ".".join(split_table(table.name)[0]), len(table.partitions)
                yield Declared(name, table.columns, table.kind, partitions, None, table.complete, table.ordered)


def spelled_connection(name: str, section: ConnectionSection, reader: str) -> Connection:
    dialect = section.dialect or reader
    database, schema = (spell_reported(text, dialect) if text else None for text in (section.database, section.schema_))
    return Connection(
        name,
        dialect,
        database,
        schema,
        catalogs=tuple(spell_dotted(catalog, reader)[0] for catalog in section.aliases.catalogs),
        schemas={
            ".".join(spell_dotted(alias, reader)): ".".join(spell_dotted(real, dialect))
            for alias, real in section.aliases.schemas.items()
        },
        ignore_case=section.ignore_case,
        addresses=tuple(map(split_address, section.aliases.addresses)),
    )
