"""What a comparison comes to, and how to say it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from demur.rules.paired import Paired
from demur.rules.rates import LOWER_IS_BETTER, Difference, Reading, difference
from demur.rules.wording import RATE_NAMES, counted, p_value, percent

# How often it refuses, and how much was judged, are neither good nor bad.
_NEUTRAL = ("refusal_rate", "verdict_coverage")
# An interval this wide could hide a change that anyone would care about.
_TOO_WIDE = 0.2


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


def shift(
    name: str, a: Reading, b: Reading, change: Difference | None, *, upper_bound: bool
) -> Shift:
    # Of the rates, only refusal accuracy does not depend on how many answers people chose to read.
    skewed = (a.partial or b.partial) and name != "refusal_accuracy"
    if change is None or skewed or upper_bound or name in _NEUTRAL:
        return Shift(a, b, change, decisive=False, better=None)
    better = (change.value > 0) != (name in LOWER_IS_BETTER) if change.is_clear else None
    return Shift(a, b, change, decisive=True, better=better)


def unpaired_shift(name: str, a: Reading, b: Reading, *, upper_bound: bool) -> Shift:
    """A figure for all traffic has no difference from one for the judged runs alone."""
    alike = a.partial == b.partial or name == "refusal_accuracy"
    return shift(name, a, b, difference(a, b) if alike else None, upper_bound=upper_bound)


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
    conclusion: Conclusion, a: str, b: str, paired: Paired | None, shifts: Mapping[str, Shift]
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
    evidence = [flips_clause(paired)] if paired else []
    # Pairs speak for themselves, so a rate is named only where it tells another story.
    for better, agrees in ((False, Conclusion.WORSE), (True, Conclusion.BETTER)):
        if not (paired and conclusion == agrees):
            evidence += [_move(name, shifts[name]) for name in _moved(shifts, better=better)[:1]]
    return f"{opening}: {'; '.join(evidence) or 'no rate moved by more than chance would move it'}."


def flips_clause(paired: Paired) -> str:
    return (
        f"of {counted(paired.items, 'shared item')}, {paired.improved:,} improved "
        f"and {paired.regressed:,} regressed ({p_value(paired.p_value)})"
    )


def _move(name: str, moved: Shift) -> str:
    verb = "rose" if moved.difference and moved.difference.value > 0 else "fell"
    ends = f"from {percent(moved.a.value)} to {percent(moved.b.value)}"
    return f"{RATE_NAMES[name][0].lower()} {verb} {ends}"
