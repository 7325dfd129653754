"""What the rates would be, had the agent refused whenever its confidence was under a threshold."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from demur.grading.verdicts import Expectation, judge_by_golden
from demur.rules.rates import FORMULAS, RETRIEVAL_MISS, Tally
from demur.rules.transcript import Transcript
from demur.rules.vocabulary import Outcome, Verdict

Standing = tuple[str, str | None]

_RATES_WITH: dict[str, list[str]] = {
    kind: [name for name, formula in FORMULAS.items() if kind in formula.denominator]
    for kind in (*Outcome, *Verdict, RETRIEVAL_MISS)
}


@dataclass(frozen=True)
class Scored:
    """A group of like runs, with their outcome and verdict if sent and if held back."""

    confidence: float
    let_through: Standing
    held_back: Standing
    item: int | None = None
    runs: int = 1
    retrieval_miss: bool = False

    def kinds(self, standing: Standing) -> list[str]:
        """The names under which a tally counts these runs, given an outcome and a verdict."""
        is_miss = self.retrieval_miss and standing[1] == Verdict.TRUE_REFUSAL
        return [kind for kind in (*standing, RETRIEVAL_MISS if is_miss else None) if kind]

    def at(self, threshold: float) -> Standing:
        return self.held_back if self.confidence < threshold else self.let_through


def standings(outcome: str, verdict: str | None) -> tuple[Standing, Standing]:
    """The result if sent and if held back, for a run with no draft. A refusal stays a refusal."""
    if outcome != Outcome.ANSWERED:
        return (outcome, verdict), (outcome, verdict)
    held = Verdict.TRUE_REFUSAL if verdict == Verdict.MISSED_REFUSAL else Verdict.FALSE_REFUSAL
    return (outcome, verdict), (Outcome.REFUSED, held if verdict else None)


def judge_draft(draft: str, verdict: str | None, item: Expectation | None) -> Verdict | None:
    """The verdict if a refusal's draft had been sent. With no item, inferred from `verdict`."""
    if verdict is None:
        return None
    if item:
        return judge_by_golden(Outcome.ANSWERED, Transcript(output=draft), item).verdict
    return Verdict.MISSED_REFUSAL if verdict == Verdict.TRUE_REFUSAL else Verdict.UNGRADED_ANSWER


def every_threshold(scored: Iterable[Scored]) -> list[float]:
    """The distinct confidences, with 0 and 1. No rate changes between two of them."""
    confidences = {each.confidence for each in scored}
    return sorted(confidences | {0.0, 1.0}) if confidences else []


def downsample(thresholds: Sequence[float], most: int) -> list[float]:
    """At most `most` thresholds, evenly spaced by rank, with the first and the last."""
    if len(thresholds) <= most:
        return list(thresholds)
    return [thresholds[n * (len(thresholds) - 1) // (most - 1)] for n in range(most)]


def sweep(scored: Iterable[Scored], thresholds: Iterable[float]) -> Iterator[tuple[float, Tally]]:
    """One pass, from the lowest threshold up. The tally changes in place, so read it at once."""
    waiting = sorted(scored, key=lambda each: each.confidence, reverse=True)
    running = _RunningTally()
    for each in waiting:
        running.add(each.kinds(each.let_through), each.item, each.runs)
    for threshold in sorted(thresholds):
        while waiting and waiting[-1].confidence < threshold:
            each = waiting.pop()
            running.add(each.kinds(each.let_through), each.item, -each.runs)
            running.add(each.kinds(each.held_back), each.item, each.runs)
        yield threshold, running.tally


def lowest_reaching(
    scored: Sequence[Scored], precision: float, *, allow_ungraded: bool = False
) -> float | None:
    """The lowest threshold at which the lower end of answer precision's interval is high enough.

    Ungraded answers count as wrong, unless they are allowed to count as right.
    """
    for threshold, tally in sweep(scored, every_threshold(scored)):
        doubtful = 0 if allow_ungraded else tally.counts[Verdict.UNGRADED_ANSWER]
        low = tally.rate("answer_precision").without(doubtful).low
        if low is not None and low >= precision:
            return threshold
    return None


class _RunningTally:
    def __init__(self) -> None:
        self.tally = Tally()
        self._runs_of_item: Counter[tuple[str, int]] = Counter()

    def add(self, kinds: Iterable[str], item: int | None, runs: int) -> None:
        for kind in kinds:
            self.tally.counts[kind] += runs
            if item is not None:
                self._count_repeats(_RATES_WITH[kind], item, runs)

    def _count_repeats(self, rates: Iterable[str], item: int, runs: int) -> None:
        for name in rates:
            before = self._runs_of_item[name, item]
            self._runs_of_item[name, item] = before + runs
            self.tally.repeats[name] += max(before + runs - 1, 0) - max(before - 1, 0)
