"""Finding a value in a record."""

import json
from collections.abc import Mapping
from typing import Any

Row = tuple[int, Mapping[str, Any]]  # the line that it starts on, and its values under lower-case keys


def encodable(value: Any) -> Any:
    """JSON can hold half of a surrogate pair, as where a log cut a text in two. SQLite and Atlas cannot."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {encodable(key): encodable(item) for key, item in value.items()}
    return [encodable(item) for item in value] if isinstance(value, list) else value


def loads(text: str | bytes) -> Any:
    """JSON that somebody else wrote. It is gone through only if it can hold half a character."""
    value = json.loads(text)
    return value if isinstance(text, str) and text.isascii() and "\\u" not in text else encodable(value)


def dig(record: Any, path: str) -> Any:
    """The value at a lower-case path such as `status.state`, or None.

    Keys match in any letter case. A key may itself hold dots, and a nested record may be JSON text, as in CSV.
    """
    if isinstance(record, str) and record.startswith("{"):
        try:
            record = json.loads(record)
        except (ValueError, RecursionError):
            return None
    if not isinstance(record, dict):
        return None
    if path in record:
        return record[path]
    for key, value in record.items():
        key = key.lower()
        if key == path:
            return value
        if path.startswith(key + ".") and (found := dig(value, path[len(key) + 1 :])) is not None:
            return found
    return None
