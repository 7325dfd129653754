"""Reading the numbers in a text, and comparing them with known numbers."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

_NUMBER = re.compile(
    r"(?<![\w.,])(?P<digits>\d{1,3}(?:[,.'\u00a0\u202f ]\d{3}(?!\d)){1,5}(?:[.,]\d{1,8})?"
    r"|\d{1,18}(?:[.,]\d{1,18})?)(?!\d)(?: ?(?P<scale>thousand|million|billion|bn|[kKMB])\b)?"
)
_SEPARATOR = re.compile(r"\D")
_SCALES = {"t": 1e3, "k": 1e3, "m": 1e6, "b": 1e9}
_CURRENCY_BEFORE = re.compile(r"(?:[$€£¥₹]|USD|EUR|GBP) ?-?$")
_CURRENCY_AFTER = re.compile(r" ?(?:[€£]|USD|EUR|GBP|dollars?\b|euros?\b|pounds?\b)")
_ROUGHLY = re.compile(
    r"(?:about|around|roughly|approx\w*\.?|nearly|almost|over|under|than|~) ?\W?$"
)
# Sums use at most this many numbers, which keeps the time linear.
_MOST_TERMS = 16


@dataclass(frozen=True)
class Amount:
    start: int
    end: int
    # `1.250` can mean 1.25 or 1250.
    readings: tuple[float, ...]
    # The largest rounding error that the figure may have.
    slack: float
    is_money: bool


def read_amounts(text: str) -> Iterator[Amount]:
    for found in _NUMBER.finditer(text):
        digits, before = found["digits"], text[max(0, found.start() - 20) : found.start()]
        readings, whole, places, scale = _read_number(digits, found["scale"])
        slack = scale / 10**places * 0.999
        if _ROUGHLY.search(before.lower()):
            slack = max(slack, readings[0] * 0.1)
        elif not places and digits.endswith("0"):
            zeros = len(str(int(whole))) - len(str(int(whole)).rstrip("0"))
            slack = max(slack, min(10**zeros / 2, whole * 0.05) * scale)
        is_money = _CURRENCY_BEFORE.search(before) or _CURRENCY_AFTER.match(text, found.end())
        yield Amount(found.start(), found.end(), tuple(readings), slack, bool(is_money))


def _read_number(digits: str, scale_word: str | None) -> tuple[list[float], float, int, float]:
    """Its readings, its digits as a whole number, its decimal places, and its scale."""
    scale = _SCALES[scale_word[0].lower()] if scale_word else 1
    *groups, last = _SEPARATOR.split(digits)
    whole = float("".join([*groups, last]))
    places = len(last) if groups and (len(last) != 3 or "." in digits[-4:]) else 0
    readings = [whole / 10**places * scale]
    if groups and len(last) == 3:
        readings.append(whole * scale)
        if _may_end_in_decimals(digits):
            readings.append(whole / 1000 * scale)
    return readings, whole, places, scale


def _may_end_in_decimals(digits: str) -> bool:
    """`1,250` can mean 1.25 in much of Europe. `1,250,500` and `5,000` are never decimals."""
    mark = digits[-4]
    return mark in ".," and digits.count(mark) == 1 and not digits.endswith(",000")


def numbers_in(text: str) -> Iterator[float]:
    """Every possible reading: `[100,200]` may be one number or two."""
    for digits, scale_word in _NUMBER.findall(text):
        yield from _read_number(digits, scale_word)[0]
    yield from map(float, re.findall(r"\d{1,18}(?:\.\d{1,18})?", text))


class Numbers:
    def __init__(self, numbers: Iterable[float]) -> None:
        self._sorted = sorted(numbers)

    def hold(self, amount: Amount) -> bool:
        first = amount.readings[0]
        for reading in amount.readings:
            # The tolerance belongs to the first reading, and is too wide for a smaller one.
            slack = amount.slack * (reading / first if reading < first else 1)
            at = bisect_left(self._sorted, reading - slack)
            if at < len(self._sorted) and self._sorted[at] <= reading + slack:
                return True
        return False


def derived_numbers(numbers: Iterable[float]) -> Iterator[float]:
    """Sums of two or three, differences, products, quotients and percentages."""
    terms = list(numbers)[:_MOST_TERMS]
    for a, b in combinations(terms, 2):
        yield from (a + b, abs(a - b), a * b)
        for whole, part in ((a, b), (b, a)):
            if part:
                yield from (whole / part, whole * part / 100)
                yield from (whole * (1 + part / 100), whole * (1 - part / 100))
    for a, b, c in combinations(terms, 3):
        yield from (a + b + c, abs(a + b - c), abs(a - b + c), abs(b + c - a))
        yield from (a * b + c, a * c + b, b * c + a)
