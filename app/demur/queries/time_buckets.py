"""Splitting a time range into whole days, whole hours, and the remaining minutes at its ends."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from demur.queries.ranges import TimeRange, merged

HOUR = 3_600_000_000
ROLLUP_HOURS = (24, 1)
# The bucket size that means "read the runs themselves".
RAW = 0


def plan_reads(bounds: Sequence[int], sizes: Sequence[int]) -> dict[int, list[TimeRange]]:
    """For each bucket size in hours, the ranges to read, so that no bucket crosses a bound."""
    planned: dict[int, list[TimeRange]] = defaultdict(list)
    for period in pairwise(bounds):
        for hours, span in _split(period, sizes):
            planned[hours].append(span)
    return {hours: merged(spans) for hours, spans in planned.items()}


def _split(span: TimeRange, sizes: Sequence[int]) -> Iterator[tuple[int, TimeRange]]:
    start, end = span
    if start >= end:
        return
    if not sizes:
        yield RAW, span
        return
    size = sizes[0] * HOUR
    first, last = -(-start // size) * size, end // size * size
    if first >= last:
        yield from _split(span, sizes[1:])
        return
    yield from _split((start, first), sizes[1:])
    yield sizes[0], (first, last)
    yield from _split((last, end), sizes[1:])
