"""Reading the values that people type into cells."""

import ast
import json
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from itertools import islice
from typing import Any

from demur.formats.decoding import storable
from demur.rules.instants import parse_plausible_instant


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class SheetCell(str):
    """A cell as its sheet shows it. `unformatted` is the whole value, which a format may round."""

    unformatted: str
    # Whether it is the lower part of a merged cell, and has no value of its own.
    is_merged: bool

    def __new__(cls, shown: str, unformatted: str = "", is_merged: bool = False) -> "SheetCell":
        cell = super().__new__(cls, shown)
        cell.unformatted, cell.is_merged = unformatted or shown, is_merged
        return cell


_YES = {"yes", "y", "true", "t", "1", "1.0"}
_NO = {"no", "n", "false", "f", "0", "0.0"}
_BLANKS = {"", "-", "–", "—", "n/a", "#n/a", "na", "<na>", "nan", "nat", "none", "null", "\\n"}
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d{2})\b,?(.*)")
_YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d{1,2})[/.-](\d{1,2})(.*)")
_CLOCKS = ("", "%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
_SPELLED_DATES = ("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%d-%b-%Y", "%d-%b-%y")
_TOKEN = re.compile(r"""'(?:[^'\\]++|\\.?)*+'?|"(?:[^"\\]++|\\.?)*+"?|[\w.]+|\S""")
_MOST_TOKENS = 100_000
# Smaller numbers are a spreadsheet's day count or a packed date, never Unix time.
_SMALL_NUMBER = re.compile(r"\d{1,8}(\.\d+)?")


def header_key(name: str) -> str:
    """`Should Refuse?`, `should-refuse` and `shouldRefuse` are one header."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def unformatted(cell: Any) -> Any:
    """The value to read a date or a number from."""
    return cell.unformatted if isinstance(cell, SheetCell) else cell


def read_yes_no(value: object) -> bool | None:
    word = str(unformatted(value)).strip().casefold()
    return True if word in _YES else False if word in _NO else None


def is_blank(cell: str) -> bool:
    """Whether the cell means "no value", as people and data frames write it."""
    return cell.strip().casefold() in _BLANKS


def read_literal_list(cell: str) -> list[str] | None:
    """A list as JSON or Python writes it; the second is what a data frame leaves in a CSV."""
    if cell.startswith("[") and cell.endswith("]"):
        for parse in (json.loads, _python_list):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                parsed = parse(cell)
                if isinstance(parsed, list) and all(type(e) in (str, int, float) for e in parsed):
                    return [storable(str(entry)) for entry in parsed]
    return None


def _python_list(cell: str) -> object:
    """Python's parser takes about a kilobyte for each token, so they are counted first."""
    too_many = next(islice(_TOKEN.finditer(cell), _MOST_TOKENS, None), None)
    return None if too_many else ast.literal_eval(cell)


def read_list(cell: str, separators: str = "|") -> list[str]:
    literal = read_literal_list(cell)
    if literal is not None:
        return literal
    return [part.strip() for part in re.split(f"[{separators}]", cell) if part.strip()]


def write_list(entries: list[str], separators: str = "|") -> str:
    """Join with bars if that can be read back unchanged, or else write JSON."""
    joined = " | ".join(entries)
    same = read_list(joined, separators) == entries
    return joined if same else json.dumps(entries, ensure_ascii=False)


def needs_date_order(cell: object) -> bool:
    return isinstance(cell, str) and bool(_DAY_AND_MONTH.fullmatch(cell.strip()))


def infer_date_order(column: Iterable[object]) -> DateOrder | None:
    """Infer the order from a day above 12, or from dots, which mean day first."""
    orders = set()
    for cell in map(unformatted, column):
        if isinstance(cell, str) and (parts := _DAY_AND_MONTH.fullmatch(cell.strip())):
            if int(parts[3]) > 12:
                orders.add(DateOrder.MONTH_FIRST)
            elif int(parts[1]) > 12 or parts[2] == ".":
                orders.add(DateOrder.DAY_FIRST)
    return orders.pop() if len(orders) == 1 else None


def read_date(value: object, order: DateOrder | None) -> datetime:
    value = unformatted(value)
    text = str(value).strip()
    if _SMALL_NUMBER.fullmatch(text):
        raise ValueError(f"{text} is a number, not a date: write it as 2026-03-01")
    with suppress(ValueError):
        return parse_plausible_instant(value)
    if parts := _DAY_AND_MONTH.fullmatch(text):
        first, second, year = int(parts[1]), int(parts[3]), f"20{parts[4]}"[-4:]
        if order is None and first != second:
            raise ValueError(
                f"{text} could be day first or month first, and the column does not settle it: "
                "set the date order (--date-order, or date_order) to dmy or mdy"
            )
        day, month = (second, first) if order == DateOrder.MONTH_FIRST else (first, second)
        text = f"{year}-{month}-{day} {parts[5]}"
    elif parts := _YEAR_FIRST.fullmatch(text):
        text = f"{parts[1]}-{parts[2]}-{parts[3]} {parts[4]}"
    for day_format in ("%Y-%m-%d", *_SPELLED_DATES):
        for clock in _CLOCKS:
            with suppress(ValueError):
                layout = f"{day_format} {clock}".strip()
                moment = datetime.strptime(text.strip(), layout).replace(tzinfo=UTC)
                return parse_plausible_instant(moment)
    raise ValueError(f"{str(value)[:40]!r} is not a date between 1970 and 2099, such as 2026-03-01")
