"""Statistics for two sides that were given the same items."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from demur.rules.rates import FORMULAS, Difference, Formula, Rate, difference
from demur.rules.vocabulary import Outcome, Verdict

SIGNIFICANCE = 0.05
RIGHT = (Verdict.TRUE_REFUSAL, Verdict.CORRECT_ANSWER, Verdict.UNGRADED_ANSWER)
SHARE_RIGHT = Formula(RIGHT, tuple(Verdict))


@dataclass(frozen=True)
class Attempt:
    run_id: int
    outcome: str
    verdict: str | None


def count(attempts: Sequence[Attempt], kinds: Sequence[Outcome | Verdict]) -> int:
    return sum(attempt.outcome in kinds or attempt.verdict in kinds for attempt in attempts)


@dataclass(frozen=True)
class Pair:
    """One item's attempts under each side, newest first."""

    a: Sequence[Attempt]
    b: Sequence[Attempt]

    def even(self) -> Self:
        """As many on each side. Thirty tries nearly always hold a slip, and one try seldom does."""
        most = min(len(self.a), len(self.b))
        return type(self)(self.a[:most], self.b[:most])

    def judged(self) -> Self:
        a, b = ([each for each in side if each.verdict] for side in (self.a, self.b))
        return type(self)(a, b).even()

    @property
    def gain(self) -> int:
        return count(self.b, RIGHT) - count(self.a, RIGHT)


@dataclass(frozen=True)
class Paired:
    items: int
    improved: int
    regressed: int
    p_value: float

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANCE


def count_flips(pairs: Sequence[Pair]) -> Paired:
    """An item counts once, however often it was attempted."""
    gains = [judged.gain for pair in pairs if (judged := pair.judged()).a]
    improved, regressed = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    return Paired(len(gains), improved, regressed, mcnemar(improved, regressed))


def mcnemar(improved: int, regressed: int) -> float:
    """The two-sided p of McNemar's exact test. Summed in whole numbers, so nothing overflows."""
    flips, ways, tail = improved + regressed, 1, 0
    for fewer in range(min(improved, regressed) + 1):
        tail += ways
        ways = ways * (flips - fewer) // (fewer + 1)
    return min(1.0, 2 * tail / (1 << flips))


def paired_rates(pairs: Sequence[Pair]) -> dict[str, tuple[Rate, Rate, Difference | None]]:
    """Each rate on the shared items: under a, under b, and b minus a."""
    made, judged = [pair.even() for pair in pairs], [pair.judged() for pair in pairs]
    return {
        name: paired_rate(made if isinstance(formula.denominator[0], Outcome) else judged, formula)
        for name, formula in FORMULAS.items()
    }


def paired_rate(pairs: Sequence[Pair], formula: Formula) -> tuple[Rate, Rate, Difference | None]:
    """Newcombe's interval for paired shares (1998, method 10), with the item as the unit."""
    before, before_residuals = _rate([pair.a for pair in pairs], formula)
    after, after_residuals = _rate([pair.b for pair in pairs], formula)
    return before, after, difference(before, after, _correlation(before_residuals, after_residuals))


def _rate(items: Sequence[Sequence[Attempt]], formula: Formula) -> tuple[Rate, list[float]]:
    """The rate, and how far each item pulls it from its value."""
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
