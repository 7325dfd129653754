"""How much the verdicts of some runs say about a rate for all of those runs.

Golden items and hand-picked labels say nothing about the runs that they do not judge. So beside a
random sample, their verdicts are down-weighted to the sampling rate: a stretch of traffic is then
known no better than its sample allows, however many frequent questions are graded.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, product
from operator import sub
from typing import Any, NamedTuple

from demur.metrics.estimates.estimator import MOST_UNSAMPLED
from demur.rules.rates import FORMULAS
from demur.rules.support import Side, sides_bearing_on

Counts = Mapping[Any, int]


class Evidence(NamedTuple):
    """A rate's weighted counts, and its effective sample size."""

    hits: float
    denominator: float
    # Recall from 200 judged refusals and 3 of 500 answers rests on 3: answers hold its misses.
    support: float
    is_complete: bool


# For each side: its runs; then its judged runs, and those in the rate's numerator and denominator;
# then the same three of its random sample.
_Totals = Iterable[Iterable[int]]


def weigh(rate: str, counts: Counts, drawn: Counts) -> Evidence:
    """`drawn` counts the verdicts that were drawn at random. A side with none is taken as it is."""
    return _evidence(
        [sum([source[0].get(kind, 0) for kind in kinds]) for source, kinds in columns]
        for columns in _columns(rate, [counts], [drawn])
    )


class RunningTotals:
    """The evidence in any range of bins, as `weigh` gives it, each found in constant time."""

    def __init__(self, rate: str, counts: Sequence[Counts], drawn: Sequence[Counts] = ()) -> None:
        self._sides = [
            list(zip(*(_running(*column) for column in columns), strict=True))
            for columns in _columns(rate, counts, drawn)
        ]

    def between(self, start: int, stop: int) -> Evidence:
        return _evidence([map(sub, totals[stop], totals[start]) for totals in self._sides])

    def of(self, span: range) -> Evidence:
        return self.between(span.start, span.stop)


def _evidence(sides: _Totals) -> Evidence:
    all_hits = denominator = 0.0
    limit, is_complete = math.inf, True
    for runs, judged, hits, inside, drawn, drawn_hits, drawn_inside in sides:
        weight, unjudged = 1.0, runs - judged
        if unjudged > MOST_UNSAMPLED * runs:
            weight, is_complete = drawn / (drawn + unjudged), False
            if unjudged > drawn:
                limit = min(limit, drawn + weight * (judged - drawn))
        all_hits += drawn_hits + weight * (hits - drawn_hits)
        denominator += drawn_inside + weight * (inside - drawn_inside)
    return Evidence(all_hits, denominator, min(denominator, limit), is_complete)


def _columns(
    rate: str, counts: Sequence[Counts], drawn: Sequence[Counts]
) -> Iterator[list[tuple[Sequence[Counts], Sequence[str]]]]:
    """For each side's totals, the bins to count in and the kinds to count."""
    for side, lines in _kinds(rate):
        is_sampled = any(each.get(verdict) for each in drawn for verdict in side.verdicts)
        sources = (counts, drawn if is_sampled else counts)
        yield [(counts, side.outcomes), *product(sources, lines)]


@cache
def _kinds(rate: str) -> list[tuple[Side, list[Sequence[str]]]]:
    formula = FORMULAS[rate]
    lines = (formula.numerator, formula.denominator)
    return [
        (side, [side.verdicts, *([k for k in its if k in side.kinds] for its in lines)])
        for side in sorted(sides_bearing_on(formula))
    ]


def _running(bins: Sequence[Counts], kinds: Sequence[str]) -> list[int]:
    columns = [[counts.get(kind, 0) for counts in bins] for kind in kinds] or [[0] * len(bins)]
    return list(accumulate(map(sum, zip(*columns, strict=True)), initial=0))
