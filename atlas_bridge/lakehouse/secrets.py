"""Which of a catalog's properties are secrets, and where those belong."""

import re

DEFAULT_CATALOG = "lakehouse"
_SECRET = re.compile(
    r"(secret|token|password|passwd|credentials?|authorization|cookie|key|key.id|connection.string)$|secret.access",
    re.IGNORECASE,
)
_IN_ADDRESS = re.compile(r"://[^/\s]*:[^/\s]*@|[?&;](\w*password|pwd|\w*token|\w*secret|sig)=", re.IGNORECASE)


def is_secret(key: str, value: str = "") -> bool:
    return bool((_SECRET.search(key) and key != "ssl.client.key") or _IN_ADDRESS.search(value))


def variable(catalog: str, key: str) -> str:
    """The variable from which pyiceberg takes a catalog's property."""
    return f"PYICEBERG_CATALOG__{catalog}__{key}".replace(".", "__").replace("-", "_").upper()
