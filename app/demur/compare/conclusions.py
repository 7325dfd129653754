"""The conclusion of a comparison, and the sentence that states it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from demur.compare.paired import Paired
from demur.rules.display import EXACT_COUNTS, RATE_NAMES, counted, p_value, share
from demur.rules.rates import LOWER_IS_BETTER, Difference, Rate, Reading, difference

# An interval this wide could hide a change that anyone would care about.
_TOO_WIDE = 0.2
# Rises in the failure rate: the smallest that matters, and one that no gain can offset.
_MANY_MORE, _BROKEN = 0.02, 0.5
# The change in a rate's numerator and denominator if a retrieval miss were a false refusal.
_MISS_AS_FALSE_REFUSAL = {
    "refusal_accuracy": (-1, 0),
    "refusal_recall": (-1, -1),
    "answer_recall": (0, 1),
    "false_refusal_rate": (1, 1),
}
_FAILURE_NAMES = {
    "errors": ("errors", "run"),
    "retrieval_misses": ("retrieval misses", "fair question"),
}


class Conclusion(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    MIXED = "mixed"
    NO_CLEAR_DIFFERENCE = "no_clear_difference"
    TOO_FEW = "too_few"
    NO_DATA = "no_data"


@dataclass(frozen=True)
class Shift:
    """One rate under each side, and b minus a."""

    a: Reading
    b: Reading
    difference: Difference | None
    # Whether the conclusion may rest on it.
    decisive: bool
    better: bool | None
    # Where the rate is a range: the difference with every ungraded answer wrong.
    worst_difference: Difference | None = None
    # It moved clearly, but only because retrieval misses came or went.
    from_retrieval_misses: bool = False


def shift(
    name: str,
    a: Reading,
    b: Reading,
    changes: tuple[Difference | None, Difference | None],
    misses: tuple[int, int],
) -> Shift:
    """`changes` are with every ungraded answer right, then wrong. `misses` are a's and b's."""
    change, worst = changes[0], changes[1] if a.worst or b.worst else None
    # Of the rates, only refusal accuracy does not depend on how many answers people chose to read.
    skewed = (a.partial or b.partial) and name != "refusal_accuracy"
    # How often it refuses, and how much was judged, are neither good nor bad.
    if change is None or skewed or name in EXACT_COUNTS:
        return Shift(a, b, change, False, None, worst)
    rose = change.value > 0
    if not all(each.is_clear and (each.value > 0) == rose for each in (change, worst or change)):
        return Shift(a, b, change, True, None, worst)
    if _comes_from_misses(name, a.rate, b.rate, misses, rose=rose):
        return Shift(a, b, change, True, None, worst, from_retrieval_misses=True)
    return Shift(a, b, change, True, rose != (name in LOWER_IS_BETTER), worst)


def unpaired_shift(name: str, a: Reading, b: Reading, misses: tuple[int, int]) -> Shift:
    """An estimate for all traffic is not compared with a rate of the judged runs alone."""
    if a.partial != b.partial and name != "refusal_accuracy":
        return shift(name, a, b, (None, None), misses)
    return shift(name, a, b, (difference(a, b), difference(a.worst or a, b.worst or b)), misses)


def _comes_from_misses(name: str, a: Rate, b: Rate, misses: tuple[int, int], *, rose: bool) -> bool:
    """Whether most of a change disappears when retrieval misses count as false refusals."""
    if name not in _MISS_AS_FALSE_REFUSAL or not any(misses) or a.value is None or b.value is None:
        return False
    above, below = _MISS_AS_FALSE_REFUSAL[name]
    before, after = (
        _share(rate.numerator + above * count, rate.denominator + below * count, like=rate)
        for rate, count in zip((a, b), misses, strict=True)
    )
    if (left := difference(before, after)) is None:
        return True
    sign = 1 if rose else -1
    still_clear = left.is_clear and sign * left.value > 0
    return not still_clear and sign * left.value < sign * (b.value - a.value) / 2


def _share(numerator: int, denominator: int, like: Rate) -> Rate:
    """A rate with the same proportion of repeated items as `like`."""
    repeated = 1 - like.sample_size / like.denominator if like.denominator else 0
    return Rate.of(numerator, denominator, int(denominator * repeated))


@dataclass(frozen=True)
class Failure:
    """A clear change in how often the system around the model fails."""

    name: Literal["errors", "retrieval_misses"]
    a: Rate
    b: Rate
    change: float


def error_failure(a: Rate, b: Rate, change: Difference | None) -> Failure | None:
    """Errors are in no rate, so a version could look better by crashing on all that is hard."""
    if change and change.is_clear and abs(change.value) >= _MANY_MORE:
        return Failure("errors", a, b, change.value)
    return None


def error_rate(errors: int, refusal_rate: Rate) -> Rate:
    return _share(errors, errors + refusal_rate.denominator, like=refusal_rate)


def retrieval_failure(shifts: Mapping[str, Shift], misses: tuple[int, int]) -> Failure | None:
    """More retrieval misses are a failure only if they did not just replace false refusals."""
    unanswered, refusing = shifts["unanswered_rate"], shifts["refusal_rate"].difference
    a, b = (
        _share(count, side.rate.denominator, like=side.rate)
        for side, count in zip((unanswered.a, unanswered.b), misses, strict=True)
    )
    change = difference(a, b)
    costs_answers = unanswered.better is False or (refusing is not None and refusing.low > 0)
    return (
        Failure("retrieval_misses", a, b, change.value)
        if change and change.low > 0 and costs_answers
        else None
    )


def adjust_for_failures(conclusion: Conclusion, failures: Sequence[Failure]) -> Conclusion:
    """Adjust for failures. A version that fails more often is never called better."""
    rise = max((failure.change for failure in failures), default=0)
    if rise > 0:
        has_gains = conclusion in (Conclusion.BETTER, Conclusion.MIXED)
        return Conclusion.MIXED if has_gains and rise < _BROKEN else Conclusion.WORSE
    undecided = conclusion in (Conclusion.TOO_FEW, Conclusion.NO_CLEAR_DIFFERENCE)
    return Conclusion.BETTER if rise < 0 and undecided else conclusion


def conclude_paired(
    paired: Paired, share_right: Difference | None, shifts: Mapping[str, Shift]
) -> Conclusion:
    if share_right is None:
        return Conclusion.NO_DATA
    if paired.is_significant:
        return Conclusion.BETTER if paired.improved > paired.regressed else Conclusion.WORSE
    # One kind of mistake traded for another leaves the count of right items where it was.
    if _moved(shifts, better=True) and _moved(shifts, better=False):
        return Conclusion.MIXED
    return _undecided(share_right)


def conclude_unpaired(shifts: Mapping[str, Shift]) -> Conclusion:
    changes = [each.difference for each in shifts.values() if each.decisive and each.difference]
    if not changes:
        return Conclusion.NO_DATA
    gains, losses = _moved(shifts, better=True), _moved(shifts, better=False)
    if gains and losses:
        return Conclusion.MIXED
    if gains or losses:
        return Conclusion.BETTER if gains else Conclusion.WORSE
    return _undecided(changes[0])


def _moved(shifts: Mapping[str, Shift], *, better: bool) -> list[str]:
    return [name for name, each in shifts.items() if each.better is better]


def _undecided(change: Difference) -> Conclusion:
    too_wide = change.high - change.low > _TOO_WIDE
    return Conclusion.TOO_FEW if too_wide else Conclusion.NO_CLEAR_DIFFERENCE


def sentence(
    conclusion: Conclusion,
    a: str,
    b: str,
    paired: Paired | None,
    shifts: Mapping[str, Shift],
    failures: Sequence[Failure],
) -> str:
    """`paired` is None where the conclusion does not rest on pairs."""
    opening = {
        Conclusion.BETTER: f"{b} is better than {a}",
        Conclusion.WORSE: f"{b} is worse than {a}",
        Conclusion.MIXED: f"{b} is better than {a} in one way and worse in another",
        Conclusion.NO_CLEAR_DIFFERENCE: f"No clear difference between {a} and {b}",
        Conclusion.TOO_FEW: f"Too few to tell {a} from {b}",
        Conclusion.NO_DATA: f"Nothing to compare: {a} and {b} need judged runs of the same kind",
    }[conclusion]
    if conclusion == Conclusion.NO_DATA:
        return f"{opening}."
    evidence = [_failure_clause(failure) for failure in failures]
    evidence += [flips_clause(paired)] if paired and paired.items else []
    is_explained = failures and conclusion != Conclusion.MIXED
    # In a paired comparison, name a rate only if the conclusion does not already say the same.
    for better, agrees in ((False, Conclusion.WORSE), (True, Conclusion.BETTER)):
        if not (is_explained or (paired and conclusion == agrees)):
            evidence += [_move(name, shifts[name]) for name in _moved(shifts, better=better)[:1]]
    return f"{opening}: {'; '.join(evidence) or 'no rate moved by more than chance would move it'}."


def hits(reading: Reading) -> str:
    """`22 of 24`, or with ungraded answers `19 to 22 of 24`."""
    least = f"{reading.worst.rate.numerator:,} to " if reading.worst else ""
    return f"{least}{reading.rate.numerator:,} of {reading.rate.denominator:,}"


def flips_clause(paired: Paired) -> str:
    return (
        f"of {counted(paired.items, 'shared item')}, {paired.improved:,} improved "
        f"and {paired.regressed:,} regressed ({p_value(paired.p_value)})"
    )


def _failure_clause(failure: Failure) -> str:
    name, unit = _FAILURE_NAMES[failure.name]
    a, b = failure.a, failure.b
    return (
        f"{name} {'rose' if failure.change > 0 else 'fell'} from {a.numerator:,} of "
        f"{counted(a.denominator, unit)} to {b.numerator:,} of {b.denominator:,}"
    )


def _move(name: str, moved: Shift) -> str:
    verb = "rose" if moved.difference and moved.difference.value > 0 else "fell"
    title = "the unanswered rate" if name == "unanswered_rate" else RATE_NAMES[name][0].lower()
    before, after = share(moved.a), share(moved.b)
    if " to " in before + after:
        return f"{title} {verb}: it was {before} and is {after}"
    return f"{title} {verb} from {before} to {after}"
