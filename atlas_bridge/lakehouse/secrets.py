"""Which of a catalog's properties are secrets, and where those belong."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

DEFAULT_CATALOG = "lakehouse"
_SECRET = re.compile(
    r"(secret|token|password|passwd|credentials?|authorization|cookie|key|key.id|connection.string)$|secret.access",
    re.IGNORECASE,
)
_IN_ADDRESS = re.compile(
    r"://[^/\s:]*:([^/\s]*)@|[?&;](?:\w*password|pwd|\w*token|\w*secret|sig)=([^&;\s]*)", re.IGNORECASE
)


def is_secret(key: str, value: str = "") -> bool:
    return bool((_SECRET.search(key) and key != "ssl.client.key") or _IN_ADDRESS.search(value))


def secrets_in(properties: Mapping[str, Any]) -> Iterator[str]:
    """With their parts, since a message may quote the half of `id:secret` or of `Bearer token`."""
    for key, value in properties.items():
        if isinstance(value, Mapping):
            yield from secrets_in(value)
            continue
        found = (
            [str(value)] if is_secret(key) else [first or second for first, second in _IN_ADDRESS.findall(str(value))]
        )
        for secret in found:
            yield from (part for part in (secret, unquote(secret), *re.split(r"[:\s]+", secret)) if len(part) > 3)


def masked(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***")
    return re.sub(r"://[^/\s]*@", "://***@", text)


def variable(catalog: str, key: str) -> str:
    """The variable from which pyiceberg takes a catalog's property."""
    return f"PYICEBERG_CATALOG__{catalog}__{key}".replace(".", "__").replace("-", "_").upper()
