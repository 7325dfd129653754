"""Cutting a stretch of time into whole days, whole hours, and the odd minutes at its ends."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from demur.queries.ranges import TimeRange, merged

HOUR = 3_600_000_000
ROLLUP_HOURS = (24, 1)
# The grain of the runs themselves.
RAW = 0


def plan(bounds: Sequence[int], grains: Sequence[int]) -> dict[int, list[TimeRange]]:
    """For each grain, the spans of time to read from it, so that no row straddles a bound."""
    planned: dict[int, list[TimeRange]] = defaultdict(list)
    for period in pairwise(bounds):
        for hours, span in _split(period, grains):
            planned[hours].append(span)
    return {hours: merged(spans) for hours, spans in planned.items()}


def _split(span: TimeRange, grains: Sequence[int]) -> Iterator[tuple[int, TimeRange]]:
    start, end = span
    if start >= end:
        return
    if not grains:
        yield RAW, span
        return
    size = grains[0] * HOUR
    first, last = -(-start // size) * size, end // size * size
    if first >= last:
        yield from _split(span, grains[1:])
        return
    yield from _split((start, first), grains[1:])
    yield grains[0], (first, last)
    yield from _split((last, end), grains[1:])
