"""Numbers as people write them, with either decimal mark."""

import re
import unicodedata
from collections.abc import Iterable

# Spaces and apostrophes group thousands, and the units are those that the fields are in.
_DECORATION = re.compile(r"[\s$'’]|ms$|usd$")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_OTHER = {".": ",", ",": "."}


def infer_decimal_mark(cells: Iterable[object]) -> str | None:
    marks = {_mark_of(_bare(cell)) for cell in cells if isinstance(cell, str)} - {None}
    return marks.pop() if len(marks) == 1 else None


def read_number(cell: str, file_mark: str | None) -> float:
    """`file_mark` is the file's decimal mark, used for an ambiguous number such as 12,400."""
    text = _bare(cell)
    mark = _mark_of(text) or file_mark
    if mark is None and "," in text and _EITHER_WAY.fullmatch(text):
        plain, decimal = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f"{text} could be {plain} or {decimal}: write it as one of those")
    mark = mark or "."
    try:
        whole, _, fraction = text.partition(mark)
        first, *groups = whole.split(_OTHER[mark])
        if any(len(group) != 3 for group in groups):
            raise ValueError
        number = float(first + "".join(groups) + (f".{fraction}" if fraction else ""))
    except ValueError:
        raise ValueError(f"{cell[:40]!r} is not a number") from None
    return number / 100 if cell.rstrip().endswith("%") else number


def _bare(cell: str) -> str:
    return _DECORATION.sub("", unicodedata.normalize("NFKC", cell).lower()).removesuffix("%")


def _mark_of(text: str) -> str | None:
    """The decimal mark of this number, or None if it has none or is ambiguous."""
    marks: list[str] = re.findall("[.,]", text)
    if not marks or _EITHER_WAY.fullmatch(text):
        return None
    return _OTHER[marks[-1]] if marks.count(marks[-1]) > 1 else marks[-1]
