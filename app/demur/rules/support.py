"""How many judged runs a rate rests on, and whether they can speak for it."""

from collections import Counter
from enum import StrEnum
from functools import cache, cached_property

from demur.rules.rates import FORMULAS, RETRIEVAL_MISS, Formula
from demur.rules.vocabulary import REFUSAL_VERDICTS, REFUSALS, Outcome, Verdict

# Runs counted by outcome and by verdict.
Counts = Counter[str]

# With fewer judged runs than this, a figure is mostly noise and is drawn as such.
THIN = 30
# One side may be judged this many times as thoroughly as the other.
_MOST_IMBALANCE = 1.5


class Side(StrEnum):
    REFUSALS = "refusals"
    ANSWERS = "answers"

    @cached_property
    def outcomes(self) -> tuple[Outcome, ...]:
        return REFUSALS if self == Side.REFUSALS else (Outcome.ANSWERED,)

    @cached_property
    def verdicts(self) -> tuple[Verdict, ...]:
        return tuple(v for v in Verdict if (v in REFUSAL_VERDICTS) == (self == Side.REFUSALS))

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        """What a stratum counts a run as: its verdict, or a retrieval miss instead."""
        return (*self.verdicts, RETRIEVAL_MISS) if self == Side.REFUSALS else self.verdicts


@cache
def sides_bearing_on(formula: Formula) -> frozenset[Side]:
    return frozenset(side for side in Side if set(side.kinds) & set(formula.denominator))


def judged(counts: Counts, side: Side) -> int:
    return sum(counts[verdict] for verdict in side.verdicts)


def unjudged(counts: Counts, side: Side) -> int:
    return sum(counts[outcome] for outcome in side.outcomes) - judged(counts, side)


def is_skewed(counts: Counts, rate: str) -> bool:
    """Whether the rate of the judged runs mostly reflects which side people chose to label."""
    coverage = [
        judged(counts, side) / size
        for side in sides_bearing_on(FORMULAS[rate])
        if (size := judged(counts, side) + unjudged(counts, side))
    ]
    return bool(coverage) and max(coverage) > _MOST_IMBALANCE * min(coverage)
