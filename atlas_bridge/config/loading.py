"""The settings in force: a flag beats the environment, which beats the file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from atlas_bridge.config.atlas import AtlasSection
from atlas_bridge.config.aws import AwsFlags
from atlas_bridge.config.document import Document, Key, read_document
from atlas_bridge.config.settings import AwsSection, Settings
from atlas_bridge.config.values import Section
from atlas_bridge.model.errors import BridgeError

FILE_NAME = "atlas-bridge.yml"
S = TypeVar("S", bound=Section)
_ATLAS_VARIABLES = {name: (f"ATLAS_{name.upper()}",) for name in ("url", "user", "password", "token", "token_file")}
_NO_LOGIN: dict[str, Any] = {"token": None, "token_file": None, "token_command": [], "kerberos": False}
_AWS_VARIABLES = {"region": ("AWS_REGION", "AWS_DEFAULT_REGION"), "profile": ("AWS_PROFILE",)}


@dataclass(frozen=True)
class Config:
    settings: Settings
    document: Document | None = None

    def require(self, *section: str, unless: Mapping[str, object] = {}) -> None:
        """Refuse a section that uses an unset variable. Work that does not need the section is not held up by it."""
        for key, variable in self.document.unset.items() if self.document else ():
            if key[: len(section)] == section and not unless.keys() & key[len(section) :]:
                raise BridgeError(_unset(self.document, key, variable))

    def atlas(self, url: str | None) -> AtlasSection:
        given: dict[str, Any] = _environment(_ATLAS_VARIABLES) | ({"url": url} if url else {})
        if given.keys() & {"token", "token_file"}:  # it takes the place of the file's login, whichever that is
            given = _NO_LOGIN | given
        atlas = self.settings.atlas.model_copy(update=given)
        if atlas.url:
            self.require("atlas", unless=given)
        return atlas

    def aws(self, service: str, source: AwsSection, flags: AwsFlags) -> AwsSection:
        variables = _AWS_VARIABLES | {"endpoint": (f"AWS_ENDPOINT_URL_{service.upper()}", "AWS_ENDPOINT_URL")}
        given = _environment(variables) | {name: value for name, value in flags._asdict().items() if value}
        self.require("aws", unless=given)
        return self.settings.aws.model_copy(update=source.model_dump(exclude_none=True) | given)


def load(path: Path | None) -> Config:
    """Read the given file, or atlas-bridge.yml in this folder if there is one."""
    if path is None and not os.path.exists(FILE_NAME):
        return Config(Settings.model_validate({}))
    document = read_document(path or Path(FILE_NAME))
    try:
        settings = Settings.model_validate(document.data or {}, context={"folder": document.path.parent})
    except ValidationError as error:
        raise BridgeError("\n".join(_located(document, fault) for fault in _faults(error))) from None
    for name, source in settings.sources.items():
        if source.connection and source.connection not in settings.connections:
            advice = suggest(source.connection, list(settings.connections)) or "Add it under `connections`."
            where = document.where(("sources", name, "connection"))
            raise BridgeError(f"{where}: there is no connection `{source.connection}`. {advice}")
    config = Config(settings, document)
    config.require("store")
    return config


def amended(section: type[S], base: S | None, **given: Any) -> S:
    """A section with the arguments or flags that were given in place of its own values."""
    kept = base.model_dump(exclude_unset=True, by_alias=True) if base else {}
    try:
        return section.model_validate(kept | {name: value for name, value in given.items() if value})
    except ValidationError as error:
        raise BridgeError("\n".join(_describe(section, fault) for fault in _faults(error))) from None


def suggest(wrong: str, known: list[str]) -> str:
    close = get_close_matches(wrong.lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else ""


def _environment(variables: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    return {
        setting: value for setting, names in variables.items() for name in reversed(names) if (value := os.getenv(name))
    }


def _faults(error: ValidationError) -> list[ErrorDetails]:
    """A misspelt key is also a missing one; saying so twice would not help."""
    faults = error.errors(include_input=False)
    misspelt = {fault["loc"][:-1] for fault in faults if fault["type"] == "extra_forbidden"}
    return [fault for fault in faults if fault["type"] != "missing" or fault["loc"][:-1] not in misspelt]


def _located(document: Document, fault: ErrorDetails) -> str:
    if fault["loc"] in document.unset and fault["type"] != "extra_forbidden":
        return _unset(document, fault["loc"], document.unset[fault["loc"]])
    return f"{document.where(fault['loc'])}: {_describe(Settings, fault)}"


def _unset(document: Document | None, key: Key, variable: str) -> str:
    assert document
    return f"{document.where(key)}: `{_dotted(key)}` needs the variable {variable}, which is not set. Export it."


def _describe(root: type[BaseModel], fault: ErrorDetails) -> str:
    key = tuple(part for part in fault["loc"] if part != "[key]")
    if fault["type"] == "extra_forbidden":
        known = _keys_beside(root, key)
        advice = suggest(str(key[-1]), known) or f"The keys here are: {', '.join(known)}."
        return f"unknown key `{_dotted(key)}`. {advice}"
    if fault["type"] == "missing":
        return f"`{_dotted(key)}` is missing. Add it."
    if fault["type"] in ("model_type", "dict_type"):
        lines = "must hold `key: value` lines"
        return f"`{_dotted(key)}` {lines}, indented below it." if key else f"the file {lines}."
    return f"`{_dotted(key)}`: {fault['msg'].removeprefix('Value error, ')}."


def _keys_beside(section: Any, key: Key) -> list[str]:
    for part in key[:-1]:
        section = get_args(section)[1] if get_args(section) else section.model_fields[part].annotation
    return [field.alias or name for name, field in section.model_fields.items()]


def _dotted(key: Key) -> str:
    return ".".join(map(str, key))
