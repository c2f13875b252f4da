"""The `lakehouse` section."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from atlas_bridge.config.schedule import Scheduled
from atlas_bridge.config.values import Location, Span
from atlas_bridge.lakehouse.secrets import DEFAULT_CATALOG, is_secret, variable


def _catalog_name(value: str) -> str:
    if not value.replace("-", "").isalnum() or not value.isascii():
        raise ValueError("a catalog's name has letters, digits and - only, so that variables can name it")
    return value.lower()


class LakehouseSection(Scheduled):
    location: Location | None = None
    """A folder or `s3://bucket/prefix`. Unless set, `lakehouse` in the store's folder, or where the catalog says."""
    format: Literal["iceberg", "parquet"] | None = None
    """`iceberg` or `parquet`. Unless set, what the location holds, or else `iceberg`. `--format`."""
    catalog_name: Annotated[str, AfterValidator(_catalog_name)] = DEFAULT_CATALOG
    """The catalog's name in pyiceberg's own variables and file. `--catalog`."""
    catalog: dict[str, str] = Field(default_factory=dict, repr=False)
    """pyiceberg's properties of a catalog, such as `type`, `uri` and `warehouse`. No secret. SQLite unless set."""
    namespace_prefix: str = Field(default="", pattern=r"^([a-z][a-z0-9_]*)?$")
    """Goes before each Iceberg namespace, for a catalog that already has a `gold`."""
    keep: Span = timedelta(days=7)
    """How long an export can still be read after the next has replaced it."""

    @field_validator("catalog")
    @classmethod
    def _no_secret(cls, catalog: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        for key, value in catalog.items():
            if is_secret(key, value):
                name = variable(info.data.get("catalog_name", DEFAULT_CATALOG), key)
                raise ValueError(f"credentials come from the environment only. Remove `{key}`, and export {name}")
        return catalog
