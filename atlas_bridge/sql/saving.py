"""The stored form of catalogs and sessions: versioned JSON, saved key by key as it changes."""

import dataclasses
import json
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from json.encoder import encode_basestring_ascii
from typing import Any, TypeVar

from atlas_bridge.model.errors import BridgeError

VERSION = 1
V = TypeVar("V")
_CONSTANTS = {None: "null", True: "true", False: "false"}


class Codec:
    """Writes a value as `[type, member, ...]`.

    The names of the given types and the order of their fields are the format. A field with a default may be added
    at the end; any other change needs a new VERSION. A dataclass's field with `init=False` is not saved.
    """

    def __init__(self, *types: type) -> None:
        self._types = {kind.__name__: kind for kind in types}
        self._collections: dict[str, type] = {kind.__name__: kind for kind in (tuple, list, frozenset, dict)}

    def dumps(self, value: object, done: dict[int, str] | None = None) -> str:
        """`done` remembers the texts of parts by their id, for values that share parts and are all kept alive."""
        return f'{{"version":{VERSION},"value":{_encode(value, {} if done is None else done)}}}'

    def loads(self, text: str) -> Any:
        try:
            saved = json.loads(text)
            if saved["version"] != VERSION:
                raise BridgeError(
                    "The saved SQL sessions are from a newer atlas-bridge. Upgrade, or use another store."
                )
            return self._decode(saved["value"])
        except (ValueError, LookupError, TypeError) as error:
            raise BridgeError("The saved SQL sessions are damaged. Restore the store, or use a new one.") from error

    def _decode(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        members = [self._decode(member) for member in value[1:]]
        if value[0] in self._collections:
            return self._collections[value[0]](members)
        return self._types[value[0]](*members)


def _encode(value: Any, done: dict[int, str]) -> str:
    kind: type = type(value)
    if kind is str:
        return encode_basestring_ascii(value)
    if value is None or kind is bool:
        return _CONSTANTS[value]
    if id(value) in done:
        return done[id(value)]
    if isinstance(value, Enum):
        members = [json.dumps(value.value)]
    elif isinstance(value, int | float):
        return str(value) if kind is int else json.dumps(value)
    elif isinstance(value, tuple | list):
        members = [_encode(member, done) for member in value]
    elif isinstance(value, frozenset):
        members = sorted([_encode(member, done) for member in value])
    elif isinstance(value, dict):
        members = [f'["tuple",{_encode(key, done)},{_encode(member, done)}]' for key, member in value.items()]
    else:
        members = [_encode(getattr(value, name), done) for name in _saved_fields(kind)]
    text = done[id(value)] = ",".join([f'["{kind.__name__}"', *members]) + "]"
    return text


@cache
def _saved_fields(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind) if field.init]


class Saved(dict[str, V]):
    """A dict that knows which keys were assigned or deleted. Other ways of changing it go unnoticed."""

    def __init__(self, prefix: str, codec: Codec, saved: Mapping[str, str]) -> None:
        self._prefix, self._codec = prefix + ":", codec
        super().__init__(
            (key.removeprefix(self._prefix), codec.loads(text))
            for key, text in saved.items()
            if key.startswith(self._prefix)
        )
        self._was_saved: dict[str, bool] = {}  # by changed key
        self.on_change: Callable[[str], object] | None = None

    def __setitem__(self, key: str, value: V) -> None:
        self._was_saved.setdefault(key, key in self)
        super().__setitem__(key, value)
        if self.on_change:
            self.on_change(key)

    def __delitem__(self, key: str) -> None:
        super().__delitem__(key)
        if not self._was_saved.setdefault(key, True):
            del self._was_saved[key]
        if self.on_change:
            self.on_change(key)

    def __reduce__(self) -> tuple[Any, ...]:
        return Saved, (self._prefix[:-1], self._codec, {}), (dict(self), self._was_saved)

    def __setstate__(self, state: tuple[dict[str, V], dict[str, bool]]) -> None:
        self.update(state[0])
        self._was_saved = state[1]

    def reset(self, values: Mapping[str, V]) -> None:
        """Hold these values, as if they were saved."""
        self.clear()
        self.update(values)
        self._was_saved = {}

    def changes(self) -> dict[str, str | None]:
        changed, self._was_saved = self._was_saved, {}
        done: dict[int, str] = {}
        return {self._prefix + key: self._codec.dumps(self[key], done) if key in self else None for key in changed}


def assign(store: dict[str, V], key: str, value: V | None) -> None:
    """Set a key, or delete it when the value is None."""
    if value is not None:
        store[key] = value
    elif key in store:
        del store[key]
