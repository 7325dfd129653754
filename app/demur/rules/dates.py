"""Dates in prose, whatever their spelling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

MONTHS = (
    "january february march april may june july august september october november december"
).split()
_NUMBER_OF = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
# In lower case, "may", "march" and "mar" are verbs.
_NAMES = [n for m in [*MONTHS, "sept", *_NUMBER_OF] for n in (m.title(), m.upper(), m)]
_MONTH = "|".join(name for name in _NAMES if name not in ("may", "march", "mar"))
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_DAYS = rf"{_DAY}(?:[ ]?(?:[-–]|to|and)[ ]?{_DAY})?"
_WRITTEN = re.compile(
    rf"""(?<![\w.,])(?=[\dADFJMNOSadfjmnos])
    (?:(?P<before>{_DAYS})(?:[ ]of[ ]|\.?[ ]|-)?)?
    (?P<month>{_MONTH})(?![^\W\d])
    (?(before)|(?:\.?[ ](?:the[ ])?(?P<after>{_DAYS})(?!\w|[.,]\d{{1,3}}\b))?)
    (?:(?:\.?,?[ ]?|[ ]of[ ]|-)(?P<year>[12]\d{{3}})(?!\d))?""",
    re.VERBOSE,
)
_NUMERIC = re.compile(
    r"(?=\d)(?<![\w./])(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?:T(?=\d)|(?!\w|[./]\d))"
)


class Day(NamedTuple):
    year: int | None
    month: int
    day: int | None


@dataclass(frozen=True)
class Date:
    start: int
    end: int
    # `03/04/2026` can mean 3 April or 4 March.
    readings: tuple[Day, ...]


def read_dates(text: str) -> Iterator[Date]:
    """A month alone is a date too, and `5–7 March` is two."""
    for found in _WRITTEN.finditer(text):
        year = int(found["year"]) if found["year"] else None
        month = _NUMBER_OF[found["month"][:3].lower()]
        for day in re.findall(r"\d+", found["before"] or found["after"] or "") or [None]:
            yield Date(*found.span(), (Day(year, month, int(day) if day else None),))
    for found in _NUMERIC.finditer(text):
        if readings := _readings(*found.groups()):
            yield Date(found.start(), found.end(4), readings)


def _readings(first: str, separator: str, second: str, third: str) -> tuple[Day, ...]:
    a, b, c = int(first), int(second), int(third)
    if len(first) == 4:
        days = [Day(a, b, c)]
    else:
        # `1.2.10` is a version.
        short = [1900 + c, 2000 + c] if separator == "/" and len(third) == 2 else []
        years = [c] if len(third) == 4 else short
        days = [Day(year, *pair) for year in years for pair in ((a, b), (b, a))]
    return tuple(day for day in days if 1 <= day.month <= 12 and 1 <= (day.day or 0) <= 31)
