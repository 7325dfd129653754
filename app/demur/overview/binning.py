"""Adaptive binning: joining hours or days into periods that each hold enough judged runs."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache, cached_property

from demur.overview.evidence import Evidence, RunningTotals, weigh
from demur.rules.rates import FORMULAS
from demur.rules.support import THIN, Counts, sides_bearing_on

# 70 judged runs give a rate of 65% to ±11 points. Smaller sizes are tried to get four points.
_SIZES = (70, 65, 60, 55, 50)
_FEWEST_POINTS = 4
MOST_POINTS = 45
# A sudden shift needs only this many runs if it is this many standard errors wide. It is looked
# for at every bin, so the usual 1.96 would find one in most steady traffic.
_FEWEST_IN_A_SHIFT = 15
_SHIFT_Z = 3.5
# With fewer drawn labels, periods go by all verdicts, or one label would make the line one point.
_FEWEST_DRAWN = 5
# A shorter pause in labelling, such as a weekend, does not hand the line over to golden items.
_LONGEST_PAUSE = timedelta(days=7)


@dataclass(frozen=True)
class Bin:
    counts: Counts
    # The verdicts of those runs that the queue drew at random.
    drawn: Counts = field(default_factory=Counter)
    length: timedelta = timedelta(days=1)

    @cached_property
    def undrawn(self) -> Counts:
        return self.counts - self.drawn


def join_bins(
    bins: Sequence[Bin], rate: str, changes: Collection[int] = (), most: int = MOST_POINTS
) -> list[range]:
    """The periods, oldest first, as ranges of bins. Unjudged bins at either end are in none.

    A period ends at a change of version if it can. `changes` are the bins that begin at one.
    """
    parts = _parts(bins, rate)
    length = sum(len(span) for span, _ in parts)
    return [
        period
        for span, totals in parts
        for period in _periods(totals, span, changes, max(most * len(span) // length, 1))
    ]


def _parts(bins: Sequence[Bin], rate: str) -> list[tuple[range, RunningTotals]]:
    """The bins that have a random sample, apart from those before and after, which have none."""
    counts, drawn = [each.counts for each in bins], [each.drawn for each in bins]
    if not (judged := _span(counts, FORMULAS[rate].denominator)):
        return []
    verdicts = [verdict for side in sides_bearing_on(FORMULAS[rate]) for verdict in side.verdicts]
    if sum(each.get(verdict, 0) for each in drawn for verdict in verdicts) < _FEWEST_DRAWN:
        return [(judged, RunningTotals(rate, counts))]
    sampled, weighted = _span(drawn, verdicts), RunningTotals(rate, counts, drawn)
    before, after = range(judged.start, sampled.start), range(sampled.stop, judged.stop)
    if before and weighted.of(before).is_complete:
        sampled, before = range(before.start, sampled.stop), range(0)
    if after and weighted.of(after).is_complete:
        sampled, after = range(sampled.start, after.stop), range(0)
    parts = [(sampled, weighted)]
    if _stands_alone(bins, rate, before):
        parts.insert(0, (before, RunningTotals(rate, counts)))
    if _stands_alone(bins, rate, after) or _has_jumped(bins, rate, sampled, after):
        parts.append((after, RunningTotals(rate, counts)))
    return parts


def _span(bins: Sequence[Counts], kinds: Sequence[str]) -> range:
    """From the first bin that counts one of the kinds to the last."""
    found = [n for n, counts in enumerate(bins) if any(map(counts.get, kinds))]
    return range(found[0], found[-1] + 1) if found else range(0)


def _stands_alone(bins: Sequence[Bin], rate: str, span: range) -> bool:
    length = sum((bins[n].length for n in span), timedelta())
    return length > _LONGEST_PAUSE and _pooled(rate, (bins[n].counts for n in span)).support >= THIN


def _has_jumped(bins: Sequence[Bin], rate: str, sampled: range, later: range) -> bool:
    """Whether the verdicts that were not drawn have jumped since the sample: like against like."""
    after = _pooled(rate, (bins[n].undrawn for n in later))
    if after.support < _FEWEST_IN_A_SHIFT:
        return False
    before = _pooled(rate, (bins[n].undrawn for n in sampled))
    return before.support >= THIN and _z(before, after) > _SHIFT_Z


def _pooled(rate: str, bins: Iterable[Counts]) -> Evidence:
    total: Counts = Counter()
    for counts in bins:
        total.update(counts)
    return weigh(rate, total, {})


def _periods(
    totals: RunningTotals, span: range, changes: Collection[int], most: int
) -> list[range]:
    if (total := totals.of(span).support) <= THIN:
        return [span]
    shift = _latest_shift(totals, span)
    earlier, latest = (range(span.start, shift), [range(shift, span.stop)]) if shift else (span, [])
    support = cache(lambda start, stop: totals.between(start, stop).support)
    for size in _SIZES:
        periods = _join(support, earlier, max(size, total // most), changes) + latest
        if len(periods) >= _FEWEST_POINTS or total < 2 * _SIZES[-1]:
            break
    return periods


def _join(
    support: Callable[[int, int], float], span: range, size: float, changes: Collection[int]
) -> list[range]:
    """From the present backwards, so that the latest point is as recent as it can be."""
    periods: list[range] = []
    stop = span.stop
    for start in reversed(span):
        found = support(start, stop)
        at_change = start in changes or start == span.start
        if found >= size or (start in changes and found >= _SIZES[-1]):
            periods.append(range(start, stop))
        elif at_change and periods and (stop not in changes or found < THIN):
            periods[-1] = range(start, periods[-1].stop)
        elif start == span.start or (at_change and periods):
            periods.append(range(start, stop))
        else:
            continue
        stop = start
    return periods[::-1]


def _latest_shift(totals: RunningTotals, span: range) -> int | None:
    """Where the rate has just jumped, by a two-proportion z-test. A full period would blur it."""
    for first in reversed(span):
        if totals.between(first, span.stop).support >= 3 * _SIZES[0]:
            break
    widest, shift = _SHIFT_Z, None
    for start in reversed(range(first, span.stop)):
        before, after = totals.between(first, start), totals.between(start, span.stop)
        if after.support > _SIZES[0] or before.support < THIN:
            break
        if after.support >= _FEWEST_IN_A_SHIFT and (z := _z(before, after)) > widest:
            widest, shift = z, start
    return shift


def _z(before: Evidence, after: Evidence) -> float:
    pooled = (before.hits + after.hits) / (before.denominator + after.denominator)
    variance = pooled * (1 - pooled) * (1 / before.support + 1 / after.support)
    change = before.hits / before.denominator - after.hits / after.denominator
    return abs(change) / math.sqrt(variance) if variance > 0 else 0
