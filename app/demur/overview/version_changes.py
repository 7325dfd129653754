"""Detecting version changes and rollbacks, but not two versions that share the traffic."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, takewhile

# A version that was absent for this many runs, and then alone for as many, was rolled back to.
_STREAK = 10
# A shorter streak is enough if it lasts until now.
_LATEST_STREAK = 3


def find_changes(usage: Sequence[Mapping[str, int]]) -> Iterator[tuple[int, str]]:
    """Yield (position, version) where a version is new or returns in an agent's hourly counts.

    The first hour's versions count as new, since one of them may have replaced another.
    """
    before = [0, *accumulate(sum(hour.values()) for hour in usage)]
    streak = min(_STREAK, max(before[-1] // _STREAK, 1))
    last_seen: dict[str, int] = {}
    for position, hour in enumerate(usage):
        for version in hour:
            if version not in last_seen or (
                before[position] - before[last_seen[version] + 1] >= streak
                and _stays_alone(usage, position, version, streak)
            ):
                yield position, version
            last_seen[version] = position


def _stays_alone(
    usage: Sequence[Mapping[str, int]], position: int, version: str, streak: int
) -> bool:
    """The hour of the switch itself may hold both versions."""
    start = position if len(usage[position]) == 1 else position + 1
    alone = list(takewhile(lambda hour: hour.keys() == {version}, usage[start : start + streak]))
    is_current = start + len(alone) == len(usage)
    needed = min(streak, _LATEST_STREAK) if is_current else streak
    return sum(hour[version] for hour in alone) >= needed
