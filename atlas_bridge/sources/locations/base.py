"""What every kind of location offers."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import BinaryIO, NamedTuple, Protocol


class Listed(NamedTuple):
    name: str  # a URL or an absolute path
    version: str | None  # changes when the content does; None when that cannot be known
    size: int = 0  # bytes, where known


class Files(Protocol):
    name: str
    prefetch: bool  # whether to open several at once, from several threads

    def list(self) -> Iterator[Listed]:
        """Raises BridgeError when the location cannot be listed."""

    def open(self, name: str) -> AbstractContextManager[BinaryIO]:
        """Opening and reading raise OSError, whose text is fit for the user: ConnectionError if the fault may pass."""
