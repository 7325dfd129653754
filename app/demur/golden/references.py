"""Reading the lists in a golden file: reference answers, evidence and wordings."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from demur.formats import cells

_NO_ANSWER = {"unanswerable", "notanswerable", "notapplicable", "noanswer"}
# Sodium and two names, which differ from a data frame's blanks only by their case.
_WORDS = {"Na", "Nan", "Nat"}
_TABLE_LINE = re.compile(r"^[ \t]*(\|.*\||:?-{3,}:? *\|[-|: ]*)[ \t\r]*$", re.MULTILINE)


def is_placeholder(value: object) -> bool:
    """Whether it stands where there is no reference, as `N/A` does."""
    if isinstance(value, list) and len(value) == 1:
        return str(value[0]).casefold() in ("n/a", "unanswerable")
    if not isinstance(value, str) or value.strip() in _WORDS or value.startswith("["):
        return False
    return cells.is_blank(value) or cells.header_key(value) in _NO_ANSWER


def list_separator(column: Iterable[object]) -> str:
    """A bar, unless no cell has one and most are lists of another kind. A sentence is no list."""
    filled = [c.strip() for c in column if isinstance(c, str) and not is_placeholder(c)]
    if not any("|" in cell for cell in filled):
        for separator in ("::", ";"):
            lists = sum(separator in c and not c.endswith((".", "!", "?", ";")) for c in filled)
            if 2 * lists > len(filled):
                return separator
    return "|"


def read_cell(cell: str, separator: str = "|") -> list[str]:
    if is_placeholder(cell):
        return []
    if (literal := cells.read_literal_list(cell)) is not None:
        return literal
    if cell.startswith("[["):
        with suppress(ValueError, RecursionError):
            if (nested := cells.read_literal_list(json.dumps(texts(json.loads(cell))))) is not None:
                return nested
    if _TABLE_LINE.search(cell):
        return [cell.strip()]
    return [part.strip() for part in cell.split(separator) if part.strip()]


def write_cell(entries: list[str]) -> str:
    cell = cells.write_list(entries)
    return cell if read_cell(cell) == entries else json.dumps(entries, ensure_ascii=False)


def texts(value: Any) -> Any:
    """Besides strings: lists of spellings, SQuAD's `text`, and TriviaQA's `value` and `aliases`."""
    if isinstance(value, dict):
        if "aliases" in value:
            return texts([value.get("value", []), value["aliases"]])
        return value.get("text", value)
    if not isinstance(value, list):
        return value
    found = [texts(entry) for entry in value]
    flat = [text for entry in found for text in (entry if isinstance(entry, list) else [entry])]
    return list(dict.fromkeys(flat)) if all(isinstance(text, str) for text in flat) else flat
