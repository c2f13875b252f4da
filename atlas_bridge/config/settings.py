"""The settings of atlas-bridge.yml. The descriptions are the configuration reference in docs/."""

import re
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from atlas_bridge.config.atlas import AtlasSection
from atlas_bridge.config.lakehouse import LakehouseSection
from atlas_bridge.config.retirement import RetirementSection
from atlas_bridge.config.rules import RuleSection, SensitiveSection
from atlas_bridge.config.schedule import Scheduled
from atlas_bridge.config.values import File, Location, Name, Section, Span, Texts, Timezone, listed
from atlas_bridge.config.watch import WatchSection
from atlas_bridge.model.errors import BridgeError

_MINING = ("since", "until", "timezone", "users", "databases", "schemas", "keep_noise", "workers")
_SOURCE_KEYS = {  # by type: the keys that it needs, and those that it may have
    "queries": (("connection", "location"), ("format", "keys", "duration_unit", "log_line_prefix", *_MINING)),
    "redshift": (("connection",), ("look_back", "views", *_MINING)),
    "athena": (("connection",), ("look_back", "workgroups", *_MINING)),
    "spark": (("location",), ()),
    "s3": (("location",), ("inventory", "patterns", "include", "exclude", "objects", "max_datasets")),
    "openlineage": (("location",), ()),
    "declared": (("location",), ()),
    "transfers": (("location",), ("timezone", "folders")),
}


def split_address(address: str) -> tuple[str, int | None]:
    parts = urlsplit(f"//{address}")
    return parts.hostname or "", parts.port


def _address(value: str) -> str:
    with suppress(ValueError):
        if split_address(value)[0] and not re.search(r"[/@?#\s]", value):
            return value
    raise ValueError("write an address as host or host:port, like db.example.com:5432")


def _dialect(value: str) -> str:
    from atlas_bridge.sql.dialects import check_dialect

    try:
        return check_dialect(value)
    except BridgeError as error:
        raise ValueError(str(error).rstrip(".")) from None


def _url(value: str) -> str:
    if not re.match(r"\w+://", value):
        raise ValueError("write a URL, like ftp://files.example.com/ or s3://bucket/in/")
    return value


KeyName = Literal["sql", "database", "schema", "session", "time", "user", "duration", "outcome", "id"]


class AwsSection(Section):
    region: str | None = None
    """`AWS_REGION`, `--region`."""
    endpoint: str | None = None
    """For an S3 that is not Amazon's, such as MinIO. `AWS_ENDPOINT_URL`, `--endpoint`."""
    profile: str | None = None
    """`AWS_PROFILE`, `--profile`."""
    role_arn: str | None = None
    """A role to assume. `--role-arn`."""
    external_id: str | None = Field(default=None, repr=False)
    """The external id that the role asks for."""


class AliasesSection(Section):
    addresses: Annotated[list[Annotated[str, AfterValidator(_address)]], BeforeValidator(listed)] = Field(
        default_factory=list
    )
    """Where jobs reach this database or these Kafka brokers: `host` or `host:port`."""
    catalogs: Texts = Field(default_factory=list)
    """Catalog names by which other systems reach this connection, such as `awsdatacatalog`."""
    schemas: dict[str, str] = Field(default_factory=dict)
    """Other systems' external schemas, and the database here that each stands for: `dw.spectrum: sales`."""


class ConnectionSection(Section):
    dialect: Annotated[str, AfterValidator(_dialect)] | None = None
    """`athena`, `mysql`, `oracle`, `postgres`, `redshift`, `snowflake`, `trino` or any other of sqlglot's."""
    database: str | None = None
    """For names that have none, where the log gives none."""
    schema_: str | None = Field(default=None, alias="schema")
    """Likewise. `public` for PostgreSQL, Redshift and Snowflake unless set."""
    ignore_case: bool = False
    """Lower-case all table names, as for MySQL with `lower_case_table_names`."""
    hive: Name | None = None
    """Publish its tables as `hive_*` entities under this namespace, such as `primary`, to meet the Hive hook's."""
    aliases: AliasesSection = AliasesSection()
    stages: dict[str, str] = Field(default_factory=dict)
    """The URLs of Snowflake stages whose CREATE STAGE is not in the log."""
    tables: File | None = None
    """A file of the tables' columns. `--tables`."""
    tables_from: Annotated[list[Literal["atlas", "glue", "database"]], BeforeValidator(listed)] = Field(
        default_factory=list
    )
    """Where else to learn columns: `atlas`, `glue`, or `database` (PostgreSQL or Redshift, through `dsn`)."""
    dsn: str | None = Field(default=None, repr=False)
    """A PostgreSQL or Redshift connection string, with its password as `${VAR}`."""
    assume_column_names: bool = True
    """When an INSERT has no column list and its table is unknown, take the SELECT's names, and report it."""


class ServerSection(Section):
    user: str | None = None
    """For the FTP, FTPS or SFTP server whose `host` or `host:port` is NAME. A user in the URL beats it."""
    password: str | None = Field(default=None, repr=False)
    """Write `${VAR}`. With `key_file`, the key's passphrase."""
    key_file: File | None = None
    """SFTP: a private key. With neither this nor a password, the SSH agent and `~/.ssh` are tried."""
    known_hosts: File | None = None
    """SFTP: the trusted host keys, in place of `~/.ssh/known_hosts`."""
    ca_bundle: File | None = None
    """FTPS: the certificates of a private CA."""
    verify: bool = True
    """`false` takes any certificate or host key, so anyone on the way can read the password."""


class SourceSection(Scheduled):
    type: Literal["queries", "redshift", "athena", "spark", "openlineage", "declared", "transfers", "s3"] = "queries"
    """`queries`, `spark`, `openlineage`, `declared`, `transfers` read files; `redshift`, `athena` poll; `s3` scans."""
    connection: Name | None = None
    """The system that ran the statements. Required for query history."""
    location: Location | None = None
    """`s3://bucket/prefix`, or a file or folder."""
    format: str | None = None
    """Found from the bytes unless set. `--format`."""
    keys: dict[KeyName, str] = Field(default_factory=dict)
    """The log's own names for `sql`, `database`, `schema`, `session`, `time`, `user`, `duration`, `outcome`, `id`."""
    duration_unit: Literal["s", "ms", "us"] = "ms"
    """Of a mapped duration."""
    timezone: Timezone = "UTC"
    """Of times that name none."""
    log_line_prefix: str | None = None
    """PostgreSQL's, if it cannot be worked out from the file."""
    folders: dict[str, Annotated[str, AfterValidator(_url)]] = Field(default_factory=dict)
    """For an xferlog, the URL of each of the server's folders: `/srv/ftp: ftp://files.example.com/`."""
    since: str | None = None
    """Leave out statements before this date or time."""
    until: str | None = None
    """Leave out statements from this date or time on."""
    users: Texts = Field(default_factory=list)
    """Only these users. Patterns with `*`; one that starts with `!` excludes."""
    databases: Texts = Field(default_factory=list)
    """Only lineage into tables of these databases. Patterns, likewise."""
    schemas: Texts = Field(default_factory=list)
    """Only lineage into tables of these schemas. Patterns, likewise."""
    keep_noise: bool = False
    """Also take what the system runs for itself, and reads of system tables."""
    workers: int = Field(default=1, gt=0)
    """Processes that parse, at most one for each core. More help where few statements repeat. `--workers`."""
    aws: AwsSection = AwsSection()
    """Overrides the top-level `aws` for this source."""
    every: Span = Field(default=timedelta(minutes=15), gt=timedelta(0))
    """How often `run --watch` runs it."""
    look_back: Span = timedelta(minutes=60)
    """How far before the newest statement seen a poll starts, for those that show up late."""
    views: Literal["sys", "stl"] = "sys"
    """Which of Redshift's system tables to poll."""
    workgroups: Texts = Field(default_factory=list)
    """Athena's workgroups to poll; all unless set."""
    inventory: Location | None = None
    """S3 Inventory's folder, or a `manifest.json`, to scan in place of listing. `--inventory`."""
    patterns: Annotated[list[re.Pattern[str]], BeforeValidator(listed)] = Field(default_factory=list)
    """Like `path_patterns`, and before them, but for this scan alone. `--pattern`."""
    include: Texts = Field(default_factory=list)
    """Scan only these prefixes or globs below the location. `--include`."""
    exclude: Texts = Field(default_factory=list)
    """Do not scan these. `--exclude`."""
    objects: Texts = Field(default_factory=list)
    """Also catalogue each of these objects by itself. `--objects`."""
    max_datasets: int = Field(default=10_000, gt=0)
    """A scan that finds more stores nothing. `--max-datasets`."""

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        needed, optional = _SOURCE_KEYS[self.type]
        for key in needed:
            if getattr(self, key) is None:
                raise ValueError(f"a source of type {self.type} needs a `{key}`")
        if others := sorted(self.model_fields_set - {"type", "aws", *Scheduled.model_fields, *needed, *optional}):
            raise ValueError(f"a source of type {self.type} takes no `{others[0]}`. Remove it")
        return self


class Settings(Section):
    store: File = Field(default=Path(".atlas-bridge"), validate_default=True)
    """The store's folder. `--store`."""
    history_days: int = Field(default=400, gt=0, le=100_000)
    """Statements this much older than the newest one are kept as daily counts only."""
    keep_literals: bool = False
    """Keep literals and comments in stored and published SQL. Credentials are removed all the same."""
    path_patterns: Annotated[list[re.Pattern[str]], BeforeValidator(listed)] = Field(default_factory=list)
    """Regular expressions. A path that one matches belongs to the folder in which the match ends."""
    domains: dict[str, Texts] = Field(default_factory=dict)
    """For reports, each domain's patterns of dataset names: `finance: ["dw.finance.*", "s3://ledger/*"]`."""
    service_users: Texts = Field(default_factory=list)
    """Patterns of accounts that are no people, such as `etl_*`. They are never active users or likely owners."""
    dashboard_types: Texts = Field(default_factory=lambda: ["*dashboard*", "*report", "*workbook"])
    """Patterns of Atlas types that are [dashboards](pull.md#dashboards): `*dashboard*`, `*report`, `*workbook`."""
    atlas: AtlasSection = AtlasSection()
    pull: Scheduled = Scheduled()
    """When `run --watch` [pulls](pull.md) from Atlas. Never, unless set."""
    retirement: RetirementSection = RetirementSection()
    lakehouse: LakehouseSection = LakehouseSection()
    watch: WatchSection = WatchSection()
    aws: AwsSection = AwsSection()
    connections: dict[Name, ConnectionSection] = Field(default_factory=dict)
    servers: dict[Annotated[str, AfterValidator(_address)], ServerSection] = Field(default_factory=dict)
    sources: dict[Name, SourceSection] = Field(default_factory=dict)
    sensitive: SensitiveSection = SensitiveSection()
    rules: dict[Name, RuleSection] = Field(default_factory=dict)
