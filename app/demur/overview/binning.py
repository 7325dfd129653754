"""Adaptive binning: joining hours or days into periods that each hold enough judged runs."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

from demur.rules.rates import FORMULAS
from demur.rules.support import THIN, Counts, denominator, sampled_sides, support

# 70 judged runs give a rate of 65% to ±11 points. Smaller sizes are tried to get four points.
_SIZES = (70, 65, 60, 55, 50)
_FEWEST_POINTS = 4
MOST_POINTS = 45
# A sudden shift needs only this many runs if it is this many standard errors wide. It is looked
# for at every bin, so the usual 1.96 would find one in most steady traffic.
_FEWEST_IN_A_SHIFT = 15
_SHIFT_Z = 3.5


def join_bins(
    bins: Sequence[Counts],
    rate: str,
    changes: Collection[int] = (),
    last_draw: int | None = None,
    most: int = MOST_POINTS,
) -> list[range]:
    """The periods, oldest first, as ranges of bins. Unjudged bins at either end are in none.

    A period ends at a change of version if it can. `changes` and `last_draw` give the bins that
    begin at those moments.
    """
    span = _judged_span(bins, rate, last_draw)
    if (total := support(_total(bins, span), rate)) <= THIN:
        return [span] if span else []
    shift = _latest_shift(bins, span, rate)
    earlier, latest = (range(span.start, shift), [range(shift, span.stop)]) if shift else (span, [])
    for size in _SIZES:
        periods = _join(bins, earlier, rate, max(size, total // most), changes) + latest
        if len(periods) >= _FEWEST_POINTS or total < 2 * _SIZES[-1]:
            break
    return periods


def _judged_span(bins: Sequence[Counts], rate: str, last_draw: int | None) -> range:
    found = [n for n, counts in enumerate(bins) if denominator(counts, rate)]
    if not found:
        return range(0)
    span = range(found[0], found[-1] + 1)
    if last_draw is None or not span.start < last_draw < span.stop:
        return span
    # No sample covers the runs after the last draw, even if golden items judged a few of them.
    tail = _total(bins, range(last_draw, span.stop))
    is_unjudged = sampled_sides(tail, rate) and support(tail, rate) < THIN
    return range(span.start, last_draw) if is_unjudged else span


def _join(
    bins: Sequence[Counts], span: range, rate: str, size: int, changes: Collection[int]
) -> list[range]:
    """From the present backwards, so that the latest point is as recent as it can be."""
    periods: list[range] = []
    counts: Counts = Counter()
    stop = span.stop
    for start in reversed(span):
        counts.update(bins[start])
        found, at_change = support(counts, rate), start in changes or start == span.start
        if found >= size or (start in changes and found >= _SIZES[-1]):
            periods.append(range(start, stop))
        elif at_change and periods and (stop not in changes or found < THIN):
            periods[-1] = range(start, periods[-1].stop)
        elif start == span.start or (at_change and periods):
            periods.append(range(start, stop))
        else:
            continue
        counts, stop = Counter(), start
    return periods[::-1]


def _latest_shift(bins: Sequence[Counts], span: range, rate: str) -> int | None:
    """Where the rate has just jumped, by a two-proportion z-test. A full period would blur it."""
    before, after = Counter[str](), Counter[str]()
    for first in reversed(span):
        before.update(bins[first])
        if support(before, rate) >= 3 * _SIZES[0]:
            break
    widest, shift = _SHIFT_Z, None
    for start in reversed(range(first, span.stop)):
        before.subtract(bins[start])
        after.update(bins[start])
        if support(after, rate) > _SIZES[0] or support(before, rate) < THIN:
            break
        if support(after, rate) >= _FEWEST_IN_A_SHIFT and (z := _z(before, after, rate)) > widest:
            widest, shift = z, start
    return shift


def _z(before: Counts, after: Counts, rate: str) -> float:
    sides = (before, after)
    hits = [sum(counts[kind] for kind in FORMULAS[rate].numerator) for counts in sides]
    sizes = [denominator(counts, rate) for counts in sides]
    pooled = sum(hits) / sum(sizes)
    error = math.sqrt(pooled * (1 - pooled) * sum(1 / support(counts, rate) for counts in sides))
    return abs(hits[0] / sizes[0] - hits[1] / sizes[1]) / error if error else 0


def _total(bins: Sequence[Counts], span: range) -> Counts:
    total: Counts = Counter()
    for number in span:
        total.update(bins[number])
    return total
