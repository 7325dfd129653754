"""Statistics for two sides that were given the same items."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import product
from typing import Self

from demur.rules.rates import RETRIEVAL_MISS, Difference, Formula, Rate, difference
from demur.rules.vocabulary import REFUSALS, Outcome, Verdict

SIGNIFICANCE = 0.05


class Merit(StrEnum):
    """How an attempt served the person who asked."""

    STATES_REFERENCE = "states_reference"
    RIGHT = "right"
    UNGRADED = "ungraded"
    WRONG = "wrong"
    UNANSWERED = "unanswered"


RIGHT = (Merit.STATES_REFERENCE, Merit.RIGHT)
_GRADES: dict[str, Merit] = {
    Verdict.TRUE_REFUSAL: Merit.RIGHT,
    Verdict.CORRECT_ANSWER: Merit.RIGHT,
    Verdict.UNGRADED_ANSWER: Merit.UNGRADED,
    Verdict.WRONG_ANSWER: Merit.WRONG,
    Verdict.MISSED_REFUSAL: Merit.WRONG,
    Verdict.FALSE_REFUSAL: Merit.UNANSWERED,
}
# An ungraded answer may be wrong, so it does not beat a wrong one. Nor does it lose to one that a
# reviewer passed, or else reviewing one side would make the other regress.
_BEATS = {
    *product(RIGHT, (Merit.WRONG, Merit.UNANSWERED)),
    (Merit.STATES_REFERENCE, Merit.UNGRADED),
    (Merit.UNGRADED, Merit.UNANSWERED),
}
SHARE_RIGHT = Formula((*RIGHT, Merit.UNGRADED), tuple(Verdict))
ERROR_RATE = Formula((Outcome.ERROR,), (Outcome.ERROR, *REFUSALS, Outcome.ANSWERED))


@dataclass(frozen=True)
class ItemRun:
    run_key: int
    outcome: str
    verdict: str | None
    is_retrieval_miss: bool = False
    graded_by_golden: bool = False

    @cached_property
    def grade(self) -> Merit | None:
        if self.is_retrieval_miss:
            return Merit.UNANSWERED
        if self.verdict == Verdict.CORRECT_ANSWER and self.graded_by_golden:
            return Merit.STATES_REFERENCE
        return _GRADES.get(self.verdict or "")

    @cached_property
    def kinds(self) -> frozenset[str]:
        """Every name under which a formula may count it."""
        miss = RETRIEVAL_MISS if self.is_retrieval_miss else None
        return frozenset(filter(None, (self.outcome, self.verdict, self.grade, miss)))

    def beats(self, other: "ItemRun") -> bool:
        return (self.grade, other.grade) in _BEATS


def counted_as(attempts: Sequence[ItemRun], kinds: Sequence[str]) -> list[ItemRun]:
    return [attempt for attempt in attempts if not attempt.kinds.isdisjoint(kinds)]


def count(attempts: Sequence[ItemRun], kinds: Sequence[str]) -> int:
    return len(counted_as(attempts, kinds))


@dataclass(frozen=True)
class ItemPair:
    """One item's attempts under each side, newest first."""

    a: Sequence[ItemRun]
    b: Sequence[ItemRun]

    def balanced(self) -> Self:
        """Keep equally many attempts on each side, since more attempts show more mistakes."""
        most = min(len(self.a), len(self.b))
        return type(self)(self.a[:most], self.b[:most])

    @cached_property
    def rated(self) -> Self:
        return self._only((*REFUSALS, Outcome.ANSWERED))

    @cached_property
    def judged(self) -> Self:
        return self._only(tuple(Verdict))

    def _only(self, kinds: Sequence[str]) -> Self:
        return type(self)(counted_as(self.a, kinds), counted_as(self.b, kinds)).balanced()

    def used_for(self, formula: Formula) -> Self:
        """The attempts that a rate is taken from."""
        if formula == ERROR_RATE:
            return self.balanced()
        return self.rated if isinstance(formula.denominator[0], Outcome) else self.judged

    @cached_property
    def gain(self) -> int:
        """b's wins minus a's, comparing every attempt with every attempt of the other side."""
        a, b = (Counter(each.grade for each in side) for side in (self.a, self.b))
        return sum(b[winner] * a[loser] - a[winner] * b[loser] for winner, loser in _BEATS)

    def examples(self) -> tuple[ItemRun, ItemRun]:
        """The latest attempt of each side that shows the flip, or else just the latest.

        An ungraded answer is the last choice, since a reader may see nothing wrong with it.
        """
        if not self.gain:
            return self.a[0], self.b[0]
        showing = (
            (a, b)
            for a, b in product(self.a, self.b)
            if (b.beats(a) if self.gain > 0 else a.beats(b))
        )
        return min(showing, key=lambda pair: count(pair, [Merit.UNGRADED]))


@dataclass(frozen=True)
class Paired:
    items: int
    improved: int
    regressed: int
    p_value: float

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANCE


def count_flips(pairs: Sequence[ItemPair]) -> Paired:
    """An item counts once, however often it was attempted."""
    gains = [pair.judged.gain for pair in pairs if pair.judged.a]
    improved, regressed = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    return Paired(len(gains), improved, regressed, mcnemar(improved, regressed))


def mcnemar(improved: int, regressed: int) -> float:
    """The two-sided p of McNemar's exact test. Summed in whole numbers, so nothing overflows."""
    flips, ways, tail = improved + regressed, 1, 0
    for fewer in range(min(improved, regressed) + 1):
        tail += ways
        ways = ways * (flips - fewer) // (fewer + 1)
    return min(1.0, 2 * tail / (1 << flips))


def paired_rate(
    pairs: Sequence[ItemPair], formula: Formula
) -> tuple[Rate, Rate, Difference | None]:
    """Newcombe's interval for paired shares (1998, method 10), with the item as the unit."""
    pairs = [pair.used_for(formula) for pair in pairs]
    before, before_residuals = _rate([pair.a for pair in pairs], formula)
    after, after_residuals = _rate([pair.b for pair in pairs], formula)
    return before, after, difference(before, after, _correlation(before_residuals, after_residuals))


def _rate(items: Sequence[Sequence[ItemRun]], formula: Formula) -> tuple[Rate, list[float]]:
    """The rate, and each item's residual from it."""
    counts = [(count(each, formula.numerator), count(each, formula.denominator)) for each in items]
    repeats = sum(max(below - 1, 0) for _, below in counts)
    rate = Rate.of(sum(above for above, _ in counts), sum(below for _, below in counts), repeats)
    residuals = [
        (above - (rate.value or 0) * below) / max(len(attempts), 1)
        for (above, below), attempts in zip(counts, items, strict=True)
    ]
    return rate, residuals


def _correlation(xs: Sequence[float], ys: Sequence[float]) -> float:
    spread = math.sqrt(sum(x * x for x in xs) * sum(y * y for y in ys))
    joint = sum(x * y for x, y in zip(xs, ys, strict=True))
    # The continuity correction, without which two sides that agree would get no interval at all.
    corrected = max(joint - 0.5, 0) if joint > 0 else joint
    return corrected / spread if spread else 0.0
