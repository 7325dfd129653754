"""Whether a fix worked: a topic's share of the runs before it and after it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

# People look every day, so each bar is higher than the 1.64 of a single test at 5%.
_CLEAR, _VERY_CLEAR, _LIKELY = 2.6, 3.2, 1.64
# A fix must leave no more than this share of the earlier rate.
_FALL = 0.75
# A fix has failed once it is clear that it did less than this.
_HALVED = 0.5
_RISE = 1.5
_LATEST_DAYS = 7
_PATIENCE_DAYS = 28


class Count(NamedTuple):
    cases: int
    runs: int

    @property
    def rate(self) -> float:
        """Per thousand runs."""
        return 1000 * self.cases / self.runs if self.runs else 0.0


class Result(StrEnum):
    WORKED = "worked"
    DID_NOT_WORK = "did_not_work"
    TOO_EARLY = "too_early"
    REGRESSED = "regressed"


@dataclass(frozen=True)
class FixResult:
    """`before` and `after` are per thousand runs, and null where there were no runs."""

    result: Result
    before: float | None
    after: float | None
    sentence: str


def judge_fix(
    days_before: Sequence[Count], days_after: Sequence[Count], noun: str = "refusals"
) -> FixResult:
    # The days before a topic first came up would make its rate look lower than it was.
    first = next((n for n, day in enumerate(days_before) if day.cases), 0)
    before, after = _total(days_before[first:]), _total(days_after)
    rates = f"{_shown(before)} {noun} per thousand runs before the fix, {_shown(after)} after"
    result = Result.TOO_EARLY
    if not after.runs:
        sentence = "It is too early to tell: no run has come since the fix."
    elif not before.runs:
        sentence = "It cannot be told: there are no runs from before the fix to compare with."
    elif split := _relapse(before, days_after):
        low, since = _total(days_after[:split]), _total(days_after[split:])
        result = Result.REGRESSED
        sentence = (
            f"It came back: {noun} per thousand runs fell from {_shown(before)} to {_shown(low)}, "
            f"and then rose to {_shown(since)}."
        )
    elif after.rate >= _RISE * before.rate and _z(before, after) > _VERY_CLEAR:
        result, sentence = Result.REGRESSED, f"It is worse than it was: {rates}."
    elif after.rate <= _FALL * before.rate and _z(before, after) < -_CLEAR:
        result, sentence = Result.WORKED, f"It worked: {rates}."
    elif after.rate > _FALL * before.rate and _z(before, after, _HALVED) > _CLEAR:
        result, sentence = Result.DID_NOT_WORK, f"It did not work: {rates}."
    elif len(days_after) > _PATIENCE_DAYS:
        sentence = f"It is too early to tell, with so few cases: {rates}."
    else:
        sentence = f"It is too early to tell: {rates}."
    before_rate, after_rate = (each.rate if each.runs else None for each in (before, after))
    return FixResult(result, before_rate, after_rate, sentence)


def _relapse(before: Count, days: Sequence[Count]) -> int | None:
    """The day from which a rate that had fallen is clearly up again, if it still is."""
    whole, latest, low = _total(days), _total(days[-_LATEST_DAYS:]), Count(0, 0)
    clearest, found = _VERY_CLEAR, None
    for split, day in enumerate(days[:-1], start=1):
        low = _total((low, day))
        since = Count(whole.cases - low.cases, whole.runs - low.runs)
        fell = low.rate <= _FALL * before.rate and _z(before, low) < -_LIKELY
        rose = since.rate >= max(_RISE * low.rate, _HALVED * before.rate)
        still = len(days) - split <= _LATEST_DAYS or latest.rate >= (low.rate + since.rate) / 2
        if fell and rose and still and (z := _z(low, since)) > clearest:
            clearest, found = z, split
    return found


def _z(first: Count, second: Count, ratio: float = 1.0) -> float:
    """How far the second rate is above `ratio` times the first, in standard errors.

    Given the total of two Poisson counts, the second is binomial. This is the signed root of its
    likelihood ratio, with a continuity correction.
    """
    cases = first.cases + second.cases
    if not (cases and first.runs and second.runs):
        return 0.0
    expected = cases * ratio * second.runs / (first.runs + ratio * second.runs)
    excess = second.cases - expected
    seen = expected + math.copysign(max(abs(excess) - 0.5, 0), excess)
    sides = ((seen, expected), (cases - seen, cases - expected))
    deviance = 2 * sum(got * math.log(got / due) for got, due in sides)
    return math.copysign(math.sqrt(max(deviance, 0)), excess)


def _total(counts: Sequence[Count]) -> Count:
    return Count(sum(each.cases for each in counts), sum(each.runs for each in counts))


def _shown(count: Count) -> str:
    return f"{count.rate:.0f}" if count.rate >= 10 else f"{count.rate:.2g}"
