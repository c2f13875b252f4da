"""The kinds of value that settings have, and the base of every section."""

import os
import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "": "minutes"}


def _span(value: Any) -> Any:
    if isinstance(value, timedelta):
        return value
    if match := re.fullmatch(r"(\d{1,6}) ?([smhd]?)", str(value)):
        return timedelta(**{_UNITS[match[2]]: int(match[1])})
    raise ValueError("write a span of time like 90s, 15m, 2h or 30d")


def _name(value: str) -> str:
    if not re.fullmatch(r"\w[\w.:-]*", value):
        raise ValueError("a name has letters, digits, _, -, . and : only")
    return value


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    """A relative path in the file is relative to the file."""
    return Path((info.context or {}).get("folder", ""), os.path.expanduser(path))


def _location(value: str, info: ValidationInfo) -> str:
    if not value.strip():
        raise ValueError("it is empty. Give s3://bucket/prefix, or a local file or folder")
    return value if value == "-" or "://" in value else str(_beside_file(Path(value), info))


def _timezone(value: str) -> str:
    try:
        return value if value == "UTC" else ZoneInfo(value).key
    except (KeyError, ValueError, OSError):
        raise ValueError("there is no such time zone. Write it like Europe/Amsterdam") from None


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Span = Annotated[timedelta, BeforeValidator(_span)]
Name = Annotated[str, AfterValidator(_name)]
File = Annotated[Path, AfterValidator(_beside_file)]
Texts = Annotated[list[str], BeforeValidator(listed)]
Timezone = Annotated[str, AfterValidator(_timezone)]
Location = Annotated[str, AfterValidator(_location)]


class Section(BaseModel):
    model_config = ConfigDict(
        defer_build=True, extra="forbid", frozen=True, hide_input_in_errors=True, use_attribute_docstrings=True
    )
