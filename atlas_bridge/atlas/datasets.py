"""The entities of one dataset: what holds it, itself and its columns. Their qualified names are made here alone."""

from collections.abc import Mapping
from typing import NamedTuple

from atlas_bridge.atlas.client import Json
from atlas_bridge.atlas.entities import COLUMN_LIST, PARTIAL_LIST, UNKNOWN, Entity, Key, Parent, complete_list
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.graph import FREELY_NAMED, Dataset, DatasetKind
from atlas_bridge.model.identifiers import same_in_capitals, unquote
from atlas_bridge.model.names import is_path, split_table

_NO_DATABASE = "(unknown)"
_GONE = "(gone)"  # as a column's type, which is what the Schema tab shows
_LONGEST_LABEL = 255  # a very long name keeps its whole request out of the search index


class Mapped(NamedTuple):
    holders: list[Entity]  # outermost first
    entity: Entity
    columns: dict[str, Entity]  # by their names in the graph


def map_dataset(dataset: Dataset, settings: AtlasSettings, dialects: Mapping[str, str]) -> Mapped:
    if is_path(dataset.name):
        scheme, _, rest = dataset.name.partition("://")
        authority, _, path = rest.partition("/")
        if scheme == "s3":
            return _s3(dataset, authority, path, settings)
        if scheme in ("hdfs", "file"):
            return _file_system(dataset, scheme, path, settings)
        if scheme == "kafka":
            return _topic(dataset, authority, path)
        if scheme in ("ftp", "ftps", "sftp"):
            return _ftp(dataset, scheme, authority, path)
        return _stand_in(dataset, scheme, _path_label(path) or authority)
    parts, connection = split_table(dataset.name)
    if dataset.kind in FREELY_NAMED or not parts:
        return _stand_in(dataset, None, dataset.name)
    if connection in settings.hive and len(parts) == 2:
        return _hive(dataset, parts, settings.hive[connection])
    return _rdbms(dataset, parts, connection, dialects.get(connection, UNKNOWN))


def label(text: str) -> str:
    return text[:_LONGEST_LABEL] if text.strip() else "(blank)"


def _rdbms(dataset: Dataset, parts: tuple[str, ...], connection: str, dialect: str) -> Mapped:
    instance = Entity(
        Key("rdbms_instance", connection), {"name": label(connection), "rdbms_type": dialect}, holder=True
    )
    db_name = parts[0] if len(parts) > 1 else _NO_DATABASE
    db = Entity(
        Key("rdbms_db", f"{db_name}@{connection}"),
        {"name": label(unquote(db_name))},
        Parent("instance", instance.key),
        holder=True,
    )
    key, path = Key("rdbms_table", dataset.name), ".".join(parts)
    columns = {
        name: Entity(
            Key("rdbms_column", f"{path}.{name}@{connection}"),
            {"name": label(unquote(name)), "data_type": type_},
            Parent("table", key),
        )
        for name, type_ in dataset.columns
    }
    attributes = {"name": label(unquote(parts[-1])), "name_path": path, "type": dataset.kind.upper()}
    table = Entity(key, attributes, Parent("db", db.key), properties=_column_list(dataset, columns))
    if dialect != UNKNOWN and same_in_capitals(path, dialect):
        table.alias = Key("rdbms_table", f"{path.upper()}@{connection}")
    return Mapped([instance, db], table, columns)


def _hive(dataset: Dataset, parts: tuple[str, ...], namespace: str) -> Mapped:
    db_name, table_name = (unquote(part).lower() for part in parts)
    db = Entity(
        Key("hive_db", f"{db_name}@{namespace}"), {"name": label(db_name), "clusterName": namespace}, holder=True
    )
    key = Key("hive_table", f"{db_name}.{table_name}@{namespace}")
    columns = {}
    for relationship, partitions in (("hive_table_columns", False), ("hive_table_partitionkeys", True)):
        listed = [column for column in dataset.columns if (column.name in dataset.partitions) == partitions]
        for position, (name, type_) in enumerate(listed):
            plain = unquote(name).lower()
            columns[name] = Entity(
                Key("hive_column", f"{db_name}.{table_name}.{plain}@{namespace}"),
                {"name": label(plain), "type": type_ or UNKNOWN, "position": position if dataset.ordered else None},
                Parent("table", key, relationship),
            )
    table_type = "VIRTUAL_VIEW" if dataset.kind is DatasetKind.VIEW else "EXTERNAL_TABLE" if dataset.location else ""
    attributes = {"name": label(table_name), "tableType": table_type}
    table = Entity(key, attributes, Parent("db", db.key), properties=_column_list(dataset, columns))
    return Mapped([db], table, columns)


def _column_list(dataset: Dataset, columns: dict[str, Entity]) -> dict[str, str]:
    names = [column.key.name for column in columns.values()]
    return {COLUMN_LIST: complete_list(names) if dataset.complete else PARTIAL_LIST}


def _s3(dataset: Dataset, bucket: str, path: str, settings: AtlasSettings) -> Mapped:
    """Named as the Hive hook names them. Every folder is of our subtype: it may yet be a dataset, and types stay."""
    root, namespace = f"{settings.s3_scheme}://{bucket}", settings.namespace
    chain = [Entity(Key("aws_s3_v2_bucket", f"{root}@{namespace}"), {"name": label(bucket)}, holder=True)]
    *folders, file = path.split("/")
    prefix = "/"
    for folder in folders:
        prefix += f"{folder}/"
        key = Key("aws_s3_v2_directory", f"{root}{prefix}@{namespace}")
        attributes = {"name": label(folder), "objectPrefix": prefix, "bucketName": bucket}
        chain.append(Entity(key, attributes, Parent("container", chain[-1].key), "bridge_s3_directory", holder=True))
    if file:
        key = Key("aws_s3_v2_object", f"{root}{prefix}{file}@{namespace}")
        attributes = {"name": label(file), "bucketName": bucket}
        chain.append(Entity(key, attributes, Parent("container", chain[-1].key), "bridge_s3_object"))
    *holders, last = chain
    entity = Entity(last.key, last.attributes | (_files(dataset) if holders else {}), last.parent, last.subtype)
    return Mapped(holders, entity, _columns(dataset, entity, "bridge_s3_columns", f"@{namespace}"))


def _file_system(dataset: Dataset, scheme: str, path: str, settings: AtlasSettings) -> Mapped:
    url = dataset.name.rstrip("/") if path else dataset.name  # Hadoop writes no closing slash
    attributes = {
        "name": label(_path_label(path) or url),
        "path": url,
        "isFile": not dataset.name.endswith("/"),
        "fileSize": dataset.bytes,
        "clusterName": settings.namespace if scheme == "hdfs" else None,
    }
    entity = Entity(Key("hdfs_path" if scheme == "hdfs" else "fs_path", f"{url}@{settings.namespace}"), attributes)
    return Mapped([], entity, _columns(dataset, entity, "bridge_fs_path_columns", f"@{settings.namespace}"))


def _topic(dataset: Dataset, connection: str, topic: str) -> Mapped:
    """Named as the Kafka hook names it, with the connection as its namespace."""
    attributes = {"name": label(topic), "topic": topic, "uri": topic}
    entity = Entity(Key("kafka_topic", f"{topic.lower()}@{connection}"), attributes)
    return Mapped([], entity, _columns(dataset, entity, "bridge_kafka_topic_columns", f"@{connection}"))


def _ftp(dataset: Dataset, scheme: str, authority: str, path: str) -> Mapped:
    host, _, port = authority.rpartition(":")
    address = {"host": host, "port": int(port)} if host and port.isdecimal() else {"host": authority}
    server = Entity(
        Key("bridge_ftp_server", f"{scheme}://{authority}"),
        {"name": label(authority), "protocol": scheme, **address},
        holder=True,
    )
    attributes = {"name": label(_path_label(path) or authority), "kind": scheme, "url": dataset.name, **_files(dataset)}
    attributes |= {"path": f"/{path}", "isFile": not dataset.name.endswith("/")}
    entity = Entity(Key("bridge_ftp_path", dataset.name), attributes, Parent("server", server.key))
    return Mapped([server], entity, _columns(dataset, entity, "bridge_dataset_columns"))


def _stand_in(dataset: Dataset, scheme: str | None, name: str) -> Mapped:
    kind = dataset.kind.value if dataset.kind in FREELY_NAMED - {DatasetKind.OTHER} else scheme
    attributes = {"name": label(name), "kind": kind, "url": scheme and dataset.name, **_files(dataset)}
    entity = Entity(Key("bridge_dataset", dataset.name), attributes)
    return Mapped([], entity, _columns(dataset, entity, "bridge_dataset_columns"))


def _path_label(path: str) -> str:
    return next((part for part in reversed(path.split("/")) if part.strip("*")), "")


def _files(dataset: Dataset) -> Json:
    partitions = [unquote(name) for name in dataset.partitions] or None
    return {
        "format": dataset.format,
        "partitionKeys": partitions,
        "objectCount": dataset.objects,
        "size": dataset.bytes,
        "lastModifiedTime": dataset.modified,
        "goneSince": _gone_since(dataset, dataset.gone),
    }


def _gone_since(dataset: Dataset, since: int | None) -> int | str | None:
    """Only a scan can tell that something is back."""
    return since or (None if dataset.objects is None else "")


def _columns(dataset: Dataset, owner: Entity, relationship: str, suffix: str = "") -> dict[str, Entity]:
    return {
        name: Entity(
            Key("bridge_column", f"{owner.key.name.removesuffix(suffix)}#{name}{suffix}"),
            {
                "name": label(unquote(name)),
                "type": _GONE if name in dataset.gone_columns else type_ or (None if dataset.objects is None else ""),
                "position": position if dataset.ordered else None,
                "isPartitionKey": name in dataset.partitions,
                "goneSince": _gone_since(dataset, dataset.gone_columns.get(name)),
            },
            Parent("dataset", owner.key, relationship),
        )
        for position, (name, type_) in enumerate(dataset.columns, 1)
    }
