"""Picking values out of other tools' JSON, where any part may be missing or of another type."""

import json
import math
from contextlib import suppress
from typing import Any

from demur.formats.json_records import DECODER

Fields = dict[str, Any]


def dig(value: object, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def mapping(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Fields]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def amount(value: object, scale: float = 1) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        number = float(value) * scale  # type: ignore[arg-type]
        return round(number, 9) if 0 <= number < math.inf else None
    return None


def as_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


def unwrapped(value: Any) -> Any:
    """JSON that was written into a string, perhaps more than once."""
    with suppress(ValueError):
        while isinstance(value, str) and value.startswith(("{", "[", '"')):
            value = DECODER.decode(value)
    return value


def present(**fields: Any) -> Fields:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}
