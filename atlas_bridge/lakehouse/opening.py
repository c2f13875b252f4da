"""From settings to a lake, and the libraries' errors in the user's terms."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pydantic
import requests
from pyarrow.fs import FileType
from pyiceberg import exceptions
from pyiceberg.catalog import Catalog, load_catalog
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.utils.config import Config
from sqlalchemy.exc import SQLAlchemyError

from atlas_bridge.lakehouse.iceberg import IcebergLake
from atlas_bridge.lakehouse.lake import Lake
from atlas_bridge.lakehouse.plain import INDEX, ParquetLake
from atlas_bridge.lakehouse.secrets import DEFAULT_CATALOG, masked, secrets_in, variable
from atlas_bridge.lakehouse.snapshots import file_system
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources import aws
from atlas_bridge.sources.aws_settings import AwsSettings

_ARROW_IO = {"py-io-impl": "pyiceberg.io.pyarrow.PyArrowFileIO"}
_REST_SECONDS = (10, 120)  # to connect, and to answer
_BUCKET_RIGHTS = "s3:ListBucket, s3:GetObject, s3:PutObject and s3:DeleteObject"
_GLUE_RIGHTS = "glue:GetDatabase, glue:CreateDatabase, glue:GetTable, glue:CreateTable and glue:UpdateTable"


@dataclass(frozen=True)
class Place:
    location: str | None
    format: str | None  # None takes what is there, or else Iceberg
    catalog_name: str
    catalog: Mapping[str, str]
    prefix: str
    store: Path
    aws: Callable[[str], AwsSettings]  # by service


@contextmanager
def open_lake(place: Place) -> Iterator[Lake]:
    secrets: list[str] = []
    with _explained(place, secrets), ExitStack() as stack:
        catalog: dict[str, Any] = {**place.catalog, **(Config().get_catalog_config(place.catalog_name) or {})}
        secrets += secrets_in(catalog)
        if not catalog and place.catalog_name != DEFAULT_CATALOG:
            raise BridgeError(
                f"There is no catalog `{place.catalog_name}`. Describe it under `lakehouse.catalog`, or in "
                f"variables such as {variable(place.catalog_name, 'uri')}."
            )
        managed = place.format != "parquet" and bool(catalog.keys() & {"type", "uri", "py-catalog-impl"})
        if catalog.keys() - {key for key in catalog if "." in key} and not managed and place.format != "parquet":
            raise BridgeError("The lakehouse's catalog needs a `type`, such as rest or glue, or a `uri`. Add one.")
        location = _location(place.location or (None if managed else str(place.store / "lakehouse")))
        properties = _ARROW_IO | _aws_properties(place, location, catalog) | catalog
        secrets += secrets_in(properties)
        io = PyArrowFileIO(properties)
        shown = (location or "").removeprefix("file://")
        if location:
            system, root = file_system(io, location)
            is_plain = system.get_file_info(f"{root}/{INDEX}").type != FileType.NotFound
            if is_plain and (place.format == "iceberg" or managed):
                raise BridgeError(f"{shown} holds a plain Parquet export. Choose another location for Iceberg tables.")
            if is_plain or place.format == "parquet":
                yield ParquetLake(system, root, shown)
                return
        opened: list[Catalog] = []

        def connect(create: bool) -> Catalog | None:
            if not opened:
                if managed:
                    opened.append(stack.enter_context(_load(place.catalog_name, properties)))
                elif (file := _catalog_file(place.store, shown)).exists() or create:
                    file.parent.mkdir(parents=True, exist_ok=True)
                    own = SqlCatalog(DEFAULT_CATALOG, **properties, uri=f"sqlite:///{file}")
                    opened.append(stack.enter_context(own))
            return opened[0] if opened else None

        yield IcebergLake(connect, location, io, place.prefix, shown or f"the catalog {place.catalog_name}")


class _Rest(RestCatalog):
    """pyiceberg sets no time-out, so a catalog that hangs would stop scheduled exports for good."""

    def _config_headers(self, session: requests.Session) -> None:
        super()._config_headers(session)
        session.request = partial(session.request, timeout=_REST_SECONDS)  # type: ignore[method-assign]


def _load(name: str, properties: dict[str, Any]) -> Catalog:
    is_rest = str(properties.get("type", "rest")).lower() == "rest" and "py-catalog-impl" not in properties
    try:
        if is_rest and str(properties.get("uri")).startswith("http"):
            return _Rest(name, **properties)
        return load_catalog(name, **properties)
    except pydantic.ValidationError:
        raise
    except (ValueError, exceptions.NoSuchPropertyException) as error:
        raise exceptions.NoSuchPropertyException(error) from None


def _location(given: str | None) -> str | None:
    if given is None:
        return None
    given = re.sub(r"^s3[an]://", "s3://", given).removeprefix("file://")
    if given == "-" or ("://" in given and not re.match(r"s3://[\w.-]+(/|$)", given)):
        raise BridgeError("The lakehouse's location must be a local folder, or like s3://bucket/prefix.")
    location = given if "://" in given else f"file://{os.path.realpath(os.path.expanduser(given))}"
    if re.search(r"[#?%\x00-\x1f]", location):
        raise BridgeError(f"Iceberg reads # ? and % as parts of a URL. Choose a location without them, unlike {given}.")
    if os.path.isfile(location.removeprefix("file://")):
        raise BridgeError(f"{given} is a file. Give the lakehouse a folder.")
    return location.rstrip("/")


def _catalog_file(store: Path, location: str) -> Path:
    """SQLite cannot lie in a bucket, so that catalog lies in the store's folder."""
    if "://" not in location:
        return Path(location, "catalog.db")
    return store / f"lakehouse-{hashlib.sha256(location.encode()).hexdigest()[:8]}.db"


def _aws_properties(place: Place, location: str | None, catalog: Mapping[str, Any]) -> dict[str, str]:
    """pyarrow knows neither our `aws` settings nor all of boto3's ways to log in, so it is handed the outcome."""
    in_bucket = (location or str(catalog.get("warehouse"))).startswith("s3")
    is_glue = str(catalog.get("type")).lower() == "glue"
    properties: dict[str, str] = {}
    for service in ("s3", "glue") if is_glue else ("s3",) if in_bucket or not location else ():
        settings = place.aws(service)
        found = {"endpoint": settings.endpoint, "region": settings.region}
        own_login = any(re.fullmatch(rf"({service}|client)\.(access-key-id|role-arn|profile-name)", k) for k in catalog)
        if (in_bucket or is_glue) and not own_login:
            bucket = location if service == "s3" and in_bucket and "s3.endpoint" not in catalog else None
            found |= _login(settings, bucket)
        if found["endpoint"] or f"{service}.endpoint" in catalog:  # or pyiceberg would ask Amazon for the region
            found["region"] = found["region"] or "us-east-1"
        if "client.region" in catalog:
            del found["region"]
        properties |= {f"{service}.{name}": value for name, value in found.items() if value}
    return properties


def _login(settings: AwsSettings, location: str | None) -> dict[str, str | None]:
    """The location is tried here, since boto3 tells the causes apart where pyarrow gives only a number.

    Unlike pyarrow, it also follows a bucket to its own region, which is then the one to use.
    """
    session, client = aws.session_and_client("s3", settings)
    region = session.region_name
    with aws.explained(f"use {location or 'AWS'}", _BUCKET_RIGHTS):
        if location:
            bucket, _, prefix = location.removeprefix("s3://").partition("/")
            reply = client.list_objects_v2(Bucket=bucket, Prefix=prefix and f"{prefix}/", MaxKeys=1)
            region = reply["ResponseMetadata"]["HTTPHeaders"].get("x-amz-bucket-region") or region
        if not (credentials := session.get_credentials()):  # a REST catalog may hand out its own
            return {"region": region}
        keys = credentials.get_frozen_credentials()
    login = {"access-key-id": keys.access_key, "secret-access-key": keys.secret_key, "session-token": keys.token}
    return login | {"region": region}


@contextmanager
def _explained(place: Place, secrets: list[str]) -> Iterator[None]:
    try:
        with aws.explained("use the Glue catalog", _GLUE_RIGHTS):
            yield
    except Exception as error:
        if isinstance(error, BridgeError) or not (text := _cause(error, place)):
            raise
        raise BridgeError(masked(text, secrets)) from None


def _cause(error: Exception, place: Place) -> str | None:
    said = (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
    if isinstance(error, exceptions.CommitFailedException | exceptions.TableAlreadyExistsError):
        return f"Something else changed the lakehouse during the export ({said}). Export again."
    if isinstance(error, exceptions.UnauthorizedError | exceptions.ForbiddenError | exceptions.OAuthError):
        names = " or ".join(variable(place.catalog_name, key) for key in ("token", "credential"))
        return f"The lakehouse's catalog refused the login or the request ({said}). Check {names}, and its rights."
    if isinstance(error, exceptions.NoSuchIcebergTableError | exceptions.NoSuchPropertyException):
        return f"The lakehouse's catalog cannot be used: {said}. Check `lakehouse.catalog` and `namespace_prefix`."
    if isinstance(error, requests.RequestException):
        return f"The lakehouse's catalog does not answer ({type(error).__name__}). Check its `uri` and the network."
    if isinstance(error, pydantic.ValidationError):  # its text quotes the answer, which may hand out credentials
        return "The lakehouse's catalog does not answer like an Iceberg catalog. Check its `uri`."
    if isinstance(error, FileNotFoundError):
        return (
            f"A file of the lakehouse is missing: {said}. Iceberg tables cannot be moved. Put it back, or start anew."
        )
    if isinstance(error, OSError | pa.ArrowInvalid):
        return f"The lakehouse cannot be used: {said}. Check its files, its permissions, and the free space in TMPDIR."
    if isinstance(error, SQLAlchemyError | ImportError) or type(error).__module__ == exceptions.__name__:
        return f"The lakehouse's catalog cannot be used: {said}."
    if isinstance(error, ValueError) and "No default path" in said:
        return "The catalog names no place for the tables' files. Set `lakehouse.location`."
    return None
