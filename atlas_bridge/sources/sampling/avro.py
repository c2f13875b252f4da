"""The columns in the header of an Avro container file. The header is never compressed, so no codec is needed."""

from typing import Any

from atlas_bridge.model.graph import Column
from atlas_bridge.sources.sampling.base import MAX_READ, columns, damaged
from atlas_bridge.sources.unwrap.values import loads

_TYPES = {"long": "bigint", "bytes": "binary", "fixed": "binary", "enum": "string", "uuid": "string"}
_MAX_ENTRIES = 1000


def avro_columns(file: Any) -> tuple[Column, ...]:
    try:
        schema = loads(_schema(file))
        if not isinstance(schema, dict) or schema["type"] != "record":
            return ()
        return columns((field["name"], _type(field["type"])) for field in schema["fields"])
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise damaged("Avro") from error


def _schema(file: Any) -> bytes:
    """The header is a map from text to bytes, in blocks. A negative count is followed by the block's size."""
    file.read(4)
    left = 0
    for _ in range(_MAX_ENTRIES):
        if not left:
            left = _long(file)
            if left < 0:
                _long(file)
            if not (left := abs(left)):
                break
        key, value = _bytes(file), _bytes(file)
        if key == b"avro.schema":
            return value
        left -= 1
    raise ValueError("no schema")


def _long(file: Any) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte: int = file.read(1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return (value >> 1) ^ -(value & 1)
    raise ValueError("too long a number")


def _bytes(file: Any) -> bytes:
    if not 0 <= (length := _long(file)) <= MAX_READ:
        raise ValueError("an impossible length")
    return bytes(file.read(length))


def _type(schema: Any) -> str:
    if isinstance(schema, str):
        return _TYPES.get(schema, schema)
    if isinstance(schema, list):
        choices = [_type(choice) for choice in schema if choice != "null"]
        return choices[0] if len(choices) == 1 else f"uniontype<{','.join(choices)}>"
    match schema.get("logicalType") or schema["type"]:
        case "decimal":
            return f"decimal({schema['precision']},{schema.get('scale', 0)})"
        case "record":
            return "struct<{}>".format(",".join(f"{one['name']}:{_type(one['type'])}" for one in schema["fields"]))
        case "array":
            return f"array<{_type(schema['items'])}>"
        case "map":
            return f"map<string,{_type(schema['values'])}>"
        case str(name) if "time" in name or name == "date":
            return name.removeprefix("local-").partition("-")[0]
    return _type(schema["type"])
