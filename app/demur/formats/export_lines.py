"""The two forms of an export: a line of JSONL, and a row of CSV."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any

from pydantic_core import to_json, to_jsonable_python

from demur.formats.delimited import write_table

VERSION = 1


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


def is_exported(value: object) -> bool:
    """Whether a line of a file is one that `export_line` wrote."""
    return isinstance(value, dict) and type(value.get("demur")) is int and "type" in value


def export_line(kind: str, fields: Mapping[str, Any]) -> str:
    line = to_json({"demur": VERSION, "type": kind, **fields}).decode()
    # JSON allows these inside a string, but many readers take them for the end of a line.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return f"{line}\n"


def export_table(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    return write_table(columns, ([_cell(row.get(name)) for name in columns] for row in rows))


def _cell(value: Any) -> str:
    plain = value if value is None or isinstance(value, str) else to_jsonable_python(value)
    if plain is None:
        return ""
    return str(plain) if isinstance(plain, str) else to_json(plain).decode()
