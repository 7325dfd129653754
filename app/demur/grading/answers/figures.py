"""The figures in a text, with their units, and whether two of them agree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise
from math import isclose

from demur.grading.answers.units import CLOCK, DAY, MONEY, NO_UNIT, UNITS, YEAR, Unit
from demur.rules.amounts import Amount, read_amounts
from demur.rules.quantities import is_hedged, is_year
from demur.rules.text_cleanup import CODE, THOUSANDS

_UNIT = "|".join(map(re.escape, sorted(UNITS, key=len, reverse=True)))
_UNIT_AFTER = re.compile(
    rf"\+?[ -]?(?:(?P<working>business|working) |calendar |full |more |degrees |US )?"
    rf"(?P<unit>{_UNIT})(?:(?<=\w\w)s)?(?![^\W_])",
    re.IGNORECASE,
)
_CURRENCY_BEFORE = re.compile(r"([$€£¥₹]|\b(?:USD|EUR|GBP|JPY|INR)) ?[-−]?$")
_MINUS = re.compile(r"(?:^|[^\w%)\s-]|[^\d%)\s] |^ )[-−][$€£¥₹]?$|(?:minus|negative) [$€£]?$")
_DENIED = re.compile(r"(?:\bnot|n't|instead of|rather than|no longer) [$€£¥₹]?$", re.IGNORECASE)
_RANGE = re.compile(r" ?(?:[-–—]|to|and|or) ?[$€£¥₹]?")
_NOT_A_QUANTITY = re.compile(r"(?:st|nd|rd|th|'?s)\b")
_SPECIAL = re.compile(
    r"""(?<![\w.,/:])(?=\d)(?:
      (?P<hour>[01]?\d|2[0-4])(?:[:.](?P<minute>[0-5]\d))?[ ]?(?P<half>[ap])\.?m\b
    | (?P<hour24>[01]?\d|2[0-4]):(?P<minute24>[0-5]\d)(?![\d:])
    | (?:(?P<whole>\d{1,3})[ ])?(?P<over>\d)[/⁄](?P<under>[1-9]\d?)(?![\d/])
    | (?P<exponent>\d{1,9}(?:\.\d{1,9})?e[-+]?\d\d?)\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_FREE = re.compile(
    r"\b(?:free\b(?<!feel free)(?<!\w-free)(?! to\b)"
    r"|(?:no|without(?: an?y?)?) (?:\w+ )?(?:fee|charge|cost)s?\b)",
    re.IGNORECASE,
)
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}
# Rounding may move a figure by this share of itself: 0.389 is 0.4, but 2.6% is not 3%.
_MOST_ROUNDING = 0.05
# Figures this close may come from rounding on the way, so they are never called different.
_CLOSE = 0.01


class FigureMatch(IntEnum):
    SAME = 0
    CLOSE = 1
    DIFFERENT = 2
    # They measure different things.
    UNRELATED = 3


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    # `1.250` can mean 1.25 or 1250.
    readings: tuple[float, ...]
    unit: Unit
    # The value of the last digit that was written.
    precision: float = 0
    # 1e6 in `5 million`.
    scale: float = 1
    hedged: bool = False
    denied: bool = False
    working_days: bool = False
    # Where `5 to 7 days` ends, for the 5, which has no unit of its own to quote.
    range_end: int | None = None


def read_figures(text: str) -> list[Figure]:
    """Of a text whose numbers are in digits, in the order in which they are written."""
    special = list(_SPECIAL.finditer(text))
    rest = CODE.sub(lambda f: f[0] if THOUSANDS.fullmatch(f[0]) else blank(f), text)
    amounts = read_amounts(_SPECIAL.sub(blank, rest) if special or rest != text else rest)
    figures = [_special(found, text) for found in special]
    figures += [_plain(each, text) for each in amounts if not _NOT_A_QUANTITY.match(text, each.end)]
    return list(_sharing_units(sorted(figures, key=lambda figure: figure.start), text))


def read_free(text: str) -> Iterator[Figure]:
    """The words "free" and "no fee" are a price."""
    for found in _FREE.finditer(text):
        denied = bool(_DENIED.search(text, max(0, found.start() - 15), found.start()))
        yield Figure(*found.span(), (0,), MONEY, denied=denied)


def blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _special(found: re.Match[str], text: str) -> Figure:
    if found["exponent"]:
        return _in_context(Figure(*found.span(), (float(found[0]),), NO_UNIT), text)
    if found["over"]:
        value = int(found["whole"] or 0) + int(found["over"]) / int(found["under"])
        return _in_context(Figure(*found.span(), (value,), NO_UNIT), text)
    if found["half"]:
        hours = [int(found["hour"]) % 12 + 12 * (found["half"].lower() == "p")]
    else:
        # `5:30` may be in the afternoon, but `05:30` is not.
        hour = int(found["hour24"])
        hours = [hour % 24, hour + 12] if hour < 12 and found[0][0] != "0" else [hour % 24]
    minutes = int(found["minute"] or found["minute24"] or 0)
    return Figure(*found.span(), tuple(hour + minutes / 60 for hour in hours), CLOCK)


def _plain(amount: Amount, text: str) -> Figure:
    spelled = text[amount.start : amount.end]
    digits, scale = re.split(r"(?<=\d) ?(?=[a-zA-Z])|$", spelled, maxsplit=1)
    multiple = next(read_amounts(f"1{scale}")).readings[0] if scale else 1.0
    decimals = re.search(r"\.(\d+)$|,(\d\d?)$", digits)
    precision = multiple / 10 ** len(decimals[1] or decimals[2]) if decimals else multiple
    # With a point before three digits, English means decimals, and with a comma thousands.
    readings = amount.readings[: 2 if "." in digits and digits[0] != "0" and not scale else 1]
    figure = _in_context(
        Figure(amount.start, amount.end, readings, NO_UNIT, precision, multiple), text
    )
    return replace(figure, unit=YEAR) if figure.unit == NO_UNIT and is_year(spelled) else figure


def _in_context(figure: Figure, text: str) -> Figure:
    """With what the words around it say: its unit, its sign, and whether it is meant."""
    before = text[max(0, figure.start - 20) : figure.start]
    start, end, unit = figure.start, figure.end, NO_UNIT
    after = _UNIT_AFTER.match(text, end)
    if currency := _CURRENCY_BEFORE.search(before):
        start, unit = start - len(currency[0]), UNITS[currency[1].lower()]
    elif after:
        end, unit = after.end(), UNITS[after["unit"].lower()]
    sign = -1 if _MINUS.search(before) else 1
    return replace(
        figure,
        start=start,
        end=end,
        readings=tuple(sign * reading for reading in figure.readings),
        unit=unit,
        hedged=is_hedged(text, figure.start),
        denied=bool(_DENIED.search(before)),
        working_days=bool(after and after["working"]),
    )


def _sharing_units(figures: list[Figure], text: str) -> Iterator[Figure]:
    """Both ends of `3 to 5 days` are days."""
    for figure, following in pairwise(figures):
        shares = figure.unit == NO_UNIT and following.unit not in (YEAR, CLOCK)
        if shares and _RANGE.fullmatch(text, figure.end, following.start):
            yield replace(
                figure,
                unit=following.unit,
                working_days=following.working_days,
                range_end=following.end,
            )
        else:
            yield figure
    yield from figures[-1:]


def scales_in(question: str) -> list[float]:
    """A question that says "in millions" lets its reference leave the scale out."""
    return [scale for word, scale in _SCALES.items() if word in question.lower()]


def agreement(expected: Figure, given: Figure, scales: list[float]) -> FigureMatch:
    if expected.unit == YEAR and given.unit != YEAR and (scales or given.readings[0] >= 1000):
        # A bare 1616 that is compared with thousands or millions is no year.
        expected = replace(expected, unit=NO_UNIT)
    ours, theirs = expected.unit, given.unit
    related = ours.dimension == theirs.dimension
    if not related and ours.dimension and theirs.dimension:
        is_a_count = YEAR in (ours, theirs) and expected.readings == given.readings
        return FigureMatch.SAME if is_a_count else FigureMatch.UNRELATED
    found = min(
        _by_value(expected, given, factor) for factor in _conversions(expected, given, scales)
    )
    if ours.currency and theirs.currency and ours.currency != theirs.currency:
        # Another sum in another currency may be a conversion.
        return FigureMatch.DIFFERENT if found == FigureMatch.SAME else FigureMatch.CLOSE
    if found == FigureMatch.DIFFERENT:
        if ours == NO_UNIT and _may_be_meant(expected, given):
            return FigureMatch.CLOSE
        if related:
            return FigureMatch.CLOSE if _is_loosely_the_same(expected, given) else found
        # A reference with no unit accepts any unit, but a bare number cannot contradict `30 days`.
        return found if ours == NO_UNIT and theirs != YEAR else FigureMatch.UNRELATED
    return found


def _may_be_meant(expected: Figure, given: Figure) -> bool:
    """A bare reference does not say its scale, nor how its calculation was rounded on the way."""
    wanted, stated = abs(expected.readings[0]), abs(given.readings[0])
    is_calculated = expected.precision < 1 or wanted >= 1000
    return is_calculated and any(
        isclose(wanted * factor, stated, rel_tol=_MOST_ROUNDING if factor == 1 else _CLOSE)
        for factor in (1, 100, 0.01, 1e3, 1e-3, 1e6, 1e9)
    )


def _conversions(expected: Figure, given: Figure, scales: list[float]) -> set[float]:
    """The factors that may convert the given figure to the expected figure's unit."""
    ours, theirs = expected.unit, given.unit
    factors = {theirs.size / ours.size if ours.dimension == theirs.dimension else 1}
    if {ours.dimension, theirs.dimension} == {"", "percent"}:
        factors.add(theirs.size / ours.size)
    if expected.scale == 1 and ours.dimension in ("", "money"):
        factors.update(1 / scale for scale in scales)
        if ours.dimension != "money" and given.scale > 1:
            factors.add(1 / given.scale)
    return factors


def _by_value(expected: Figure, given: Figure, factor: float) -> FigureMatch:
    wanted, stated = min(
        ((a, b * factor) for a in expected.readings for b in given.readings),
        key=lambda pair: abs(abs(pair[0]) - abs(pair[1])),
    )
    found = _by_size(expected, given, abs(wanted), abs(stated), factor)
    # "A fall of 2%" may mean -2%.
    return max(found, FigureMatch.CLOSE) if wanted * stated < 0 else found


def _by_size(
    expected: Figure, given: Figure, wanted: float, stated: float, by: float
) -> FigureMatch:
    if isclose(wanted, stated, rel_tol=1e-12):
        return FigureMatch.SAME
    if given.unit in (YEAR, CLOCK) or expected.unit == CLOCK:
        return FigureMatch.DIFFERENT
    gap, larger = abs(wanted - stated), max(wanted, stated)
    hedged = expected.hedged or given.hedged
    precision = max(_precision(expected), _precision(given) * by)
    if gap <= precision * 0.5001:
        if expected.unit == NO_UNIT and _precision(given) * by <= expected.precision < 1:
            # A ratio is given to as many places as were asked for: 0.013 is 0.01.
            return FigureMatch.SAME
        is_price = expected.unit.dimension == "money" and expected.scale == 1
        # A plain 10 in the reply is seldom a rounded 9.5.
        is_coarser = given.precision == 1 and expected.precision < 1
        most = _CLOSE if (is_price or is_coarser) and not hedged else _MOST_ROUNDING
        return FigureMatch.SAME if gap <= larger * most else _roughly(gap, larger, is_price)
    if expected.unit == YEAR:
        return FigureMatch.DIFFERENT
    is_count = expected.precision == given.precision == 1 and by == 1 and larger < 10_000
    room = _MOST_ROUNDING if hedged else 0 if is_count else _CLOSE
    return FigureMatch.CLOSE if gap <= larger * room else FigureMatch.DIFFERENT


def _roughly(gap: float, larger: float, is_price: bool) -> FigureMatch:
    return FigureMatch.DIFFERENT if is_price or gap > larger / 3 else FigureMatch.CLOSE


def _precision(figure: Figure) -> float:
    """The zeros of "about 12,000" are rounding."""
    if not figure.hedged or figure.precision != figure.scale or figure.unit == YEAR:
        return figure.precision
    digits = str(round(abs(figure.readings[0])))
    return max(figure.precision, 10.0 ** (len(digits) - len(digits.rstrip("0"))))


def _is_loosely_the_same(expected: Figure, given: Figure) -> bool:
    """Five working days make a week, and four weeks about a month."""
    if expected.unit.dimension != "time" or expected.unit == given.unit:
        return False
    a, b = (
        figure.readings[0] * figure.unit.size * (7 / 5 if figure.working_days else 1)
        for figure in (expected, given)
    )
    return min(a, b) >= DAY and isclose(a, b, rel_tol=0.1)
