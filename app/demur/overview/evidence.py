"""How much the verdicts of some runs say about a rate for all of those runs.

Golden items and hand-picked labels say nothing about the runs that they do not judge. So beside a
random sample, their verdicts are down-weighted to the sampling rate: a stretch of traffic is then
known no better than its sample allows, however many frequent questions are graded.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate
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


class RunningTotals:
    """The evidence in any range of bins, each found in constant time.

    `drawn` counts the verdicts that were drawn at random. A side with none is taken as it is.
    """

    def __init__(self, rate: str, counts: Sequence[Counts], drawn: Sequence[Counts] = ()) -> None:
        formula = FORMULAS[rate]
        lines = (formula.numerator, formula.denominator)
        self._sides = []
        for side in sorted(sides_bearing_on(formula)):
            inside = [[k for k in its if k in side.kinds] for its in lines]
            judged = [_running(counts, kinds) for kinds in (side.verdicts, *inside)]
            sample = judged
            if _has_sample(drawn, side):
                sample = [_running(drawn, kinds) for kinds in (side.verdicts, *inside)]
            columns = (_running(counts, side.outcomes), *judged, *sample)
            self._sides.append(list(zip(*columns, strict=True)))

    def between(self, start: int, stop: int) -> Evidence:
        all_hits = denominator = 0.0
        limits, is_complete = [], True
        for totals in self._sides:
            runs, judged, hits, inside, drawn, drawn_hits, drawn_inside = map(
                sub, totals[stop], totals[start]
            )
            weight, unjudged = 1.0, runs - judged
            if unjudged > MOST_UNSAMPLED * runs:
                weight, is_complete = drawn / (drawn + unjudged), False
                if unjudged > drawn:
                    limits.append(drawn + weight * (judged - drawn))
            all_hits += drawn_hits + weight * (hits - drawn_hits)
            denominator += drawn_inside + weight * (inside - drawn_inside)
        return Evidence(all_hits, denominator, min([denominator, *limits]), is_complete)

    def of(self, span: range) -> Evidence:
        return self.between(span.start, span.stop)


def _has_sample(drawn: Sequence[Counts], side: Side) -> bool:
    return any(counts.get(verdict) for counts in drawn for verdict in side.verdicts)


def _running(bins: Sequence[Counts], kinds: Sequence[str]) -> list[int]:
    columns = [[counts.get(kind, 0) for counts in bins] for kind in kinds] or [[0] * len(bins)]
    return list(accumulate(map(sum, zip(*columns, strict=True)), initial=0))
