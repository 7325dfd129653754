"""The rates, and their intervals."""

import math
from collections import Counter
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Protocol, Self

from demur.rules.vocabulary import REFUSALS, Outcome, ReasonCode, Verdict

Z_95 = NormalDist().inv_cdf(0.975)
# The true refusals whose reason is a retrieval miss. A tally counts them under both names.
RETRIEVAL_MISS = ReasonCode.RETRIEVAL_MISS


@dataclass(frozen=True)
class Formula:
    """The outcomes or verdicts in a rate's numerator and denominator."""

    numerator: tuple[str, ...]
    denominator: tuple[str, ...]


_TR, _FR, _MR = Verdict.TRUE_REFUSAL, Verdict.FALSE_REFUSAL, Verdict.MISSED_REFUSAL
_CA, _WA, _UA = Verdict.CORRECT_ANSWER, Verdict.WRONG_ANSWER, Verdict.UNGRADED_ANSWER

FORMULAS = {
    "refusal_accuracy": Formula((_TR,), (_TR, _FR)),
    "refusal_recall": Formula((_TR,), (_TR, _MR)),
    "answer_precision": Formula((_CA, _UA), (_CA, _UA, _WA, _MR)),
    "answer_recall": Formula((_CA, _UA), (_CA, _UA, _WA, _FR)),
    "false_refusal_rate": Formula((_FR,), (_FR, _CA, _UA, _WA)),
    "unanswered_rate": Formula((_FR, RETRIEVAL_MISS), (_FR, RETRIEVAL_MISS, _CA, _UA, _WA)),
    "refusal_rate": Formula(REFUSALS, (*REFUSALS, Outcome.ANSWERED)),
    "verdict_coverage": Formula((_TR, _FR), REFUSALS),
}
LOWER_IS_BETTER = ("false_refusal_rate", "unanswered_rate", "refusal_rate")
# Lower bounds for the answer rates: these count every ungraded answer as wrong.
WORST_CASES = {
    name: Formula((_CA,), FORMULAS[name].denominator)
    for name in ("answer_precision", "answer_recall")
}


def is_retrieval_miss(verdict: str | None, reason_code: str | None) -> bool:
    return verdict == _TR and reason_code == RETRIEVAL_MISS


def wilson(share: float, sample_size: float) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    spread = Z_95**2 / sample_size
    centre = (share + spread / 2) / (1 + spread)
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    # Rounding would otherwise leave 0.999… as the upper end of 5 out of 5.
    return (0.0 if share == 0 else centre - margin, 1.0 if share == 1 else centre + margin)


@dataclass(frozen=True)
class Rate:
    """A share with its counts and 95% interval. With no denominator it is null, never 0."""

    value: float | None
    low: float | None
    high: float | None
    numerator: int
    denominator: int
    sample_size: int

    @classmethod
    def of(cls, numerator: int, denominator: int, repeats: int = 0) -> Self:
        """Repeats of a golden item count in the value, but do not narrow the interval."""
        if denominator == 0:
            return cls(None, None, None, 0, 0, 0)
        value, sample_size = numerator / denominator, denominator - repeats
        return cls(value, *wilson(value, sample_size), numerator, denominator, sample_size)

    def without(self, hits: int) -> Self:
        """The rate with this many runs removed from the numerator only."""
        return self.of(self.numerator - hits, self.denominator, self.denominator - self.sample_size)


@dataclass(frozen=True)
class Bounds:
    """An answer rate, from every ungraded answer wrong to every one right."""

    low: float | None
    high: float | None


@dataclass(frozen=True)
class Reading:
    """A rate as a page shows it: the estimate where there is one, else as it was measured."""

    value: float | None
    low: float | None
    high: float | None
    sample_size: float
    estimated: bool
    # It leaves out runs that have no verdict, and says nothing about them.
    partial: bool
    rate: Rate
    # The same rate with every ungraded answer counted as wrong, if there are any.
    worst: "Reading | None" = None

    @classmethod
    def of(cls, rate: Rate) -> Self:
        """For runs that are all judged."""
        return cls(rate.value, rate.low, rate.high, rate.sample_size, False, False, rate)

    def leaves_most_out(self, unjudged: int) -> bool:
        """Whether it speaks only for the judged runs, and they are the lesser part."""
        return self.partial and unjudged > self.rate.denominator


@dataclass
class Tally:
    """Some runs, counted by outcome and by verdict."""

    counts: Counter[str] = field(default_factory=Counter)
    # For each rate, the runs in its denominator that repeat another's golden item.
    repeats: Counter[str] = field(default_factory=Counter)
    maybe_retrieval_misses: int = 0
    disputed: int = 0

    @property
    def runs(self) -> int:
        return self.total(*Outcome)

    def total(self, *kinds: str) -> int:
        return sum([self.counts.get(kind, 0) for kind in kinds])

    def only(self, kind: str) -> int:
        """With the retrieval misses taken out of the true refusals, so that no run counts twice."""
        return self.counts[kind] - (self.counts[RETRIEVAL_MISS] if kind == _TR else 0)

    def rate(self, name: str) -> Rate:
        formula = FORMULAS[name]
        return Rate.of(
            self.total(*formula.numerator), self.total(*formula.denominator), self.repeats[name]
        )


@dataclass(frozen=True)
class Difference:
    value: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


class Share(Protocol):
    @property
    def value(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


def difference(before: Share, after: Share, correlation: float = 0) -> Difference | None:
    """After minus before, with Newcombe's 95% interval. Independent samples have no correlation."""
    if before.value is None or after.value is None:
        return None
    before_low, before_high = before.low or 0, before.high or 0
    after_low, after_high = after.low or 0, after.high or 0
    change = after.value - before.value

    def margin(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    return Difference(
        change,
        change - margin(after.value - after_low, before_high - before.value),
        change + margin(after_high - after.value, before.value - before_low),
    )
