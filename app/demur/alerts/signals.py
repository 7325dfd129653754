"""When an alert should fire, and when it should resolve.

Each test leaves a margin between the two, so that a figure near its threshold does not flap.
"""

import math
from dataclasses import dataclass
from enum import StrEnum

from demur.rules.display import accuracy_sentence, counted, percent
from demur.rules.rates import Rate, Reading

BASELINE_DAYS = 14
# A rule tests the same runs every minute (repeated testing), so z must be far above 1.96.
_SPIKE_FROM_Z = 3.3
_RATE_MARGIN = 0.02
_BACKLOG_CLEARS_AT = 0.8


class AlertKind(StrEnum):
    ACCURACY_FLOOR = "accuracy_floor"
    UNANSWERED_CEILING = "unanswered_ceiling"
    REFUSAL_SPIKE = "refusal_spike"
    BACKLOG = "backlog"
    NEW_FINDING = "new_finding"
    REGRESSION = "regression"
    NEW_TOPIC = "new_topic"
    WEEKLY_DIGEST = "weekly_digest"


TOPIC_KINDS = (AlertKind.REGRESSION, AlertKind.NEW_TOPIC)


@dataclass(frozen=True)
class Signal:
    """With neither flag set, an alert stays as it is."""

    sentence: str
    fires: bool = False
    resolves: bool = False


@dataclass(frozen=True)
class Share:
    askers: int
    runs: int


def accuracy_signal(accuracy: Reading, floor: float, min_runs: int) -> Signal:
    if accuracy.value is None or accuracy.rate.sample_size < min_runs:
        return _too_few(counted(accuracy.rate.sample_size, "judged refusal"), min_runs)
    sentence = accuracy_sentence(accuracy)
    return Signal(
        f"{sentence[0].upper()}{sentence[1:]}. The floor is {percent(floor)}.",
        fires=accuracy.value < floor,
        resolves=accuracy.value >= floor + min(_RATE_MARGIN, (1 - floor) / 2),
    )


def unanswered_signal(unanswered: Reading | None, ceiling: float, min_runs: int) -> Signal:
    """None where there is no estimate: reviewers favour refusals, so their labels overstate it."""
    if unanswered is None:
        return Signal("Cannot tell: no random sample speaks for both the refusals and the answers.")
    rate = unanswered.rate
    if unanswered.value is None or rate.sample_size < min_runs:
        return _too_few(counted(rate.sample_size, "judged fair question"), min_runs)
    share = (
        f"About {percent(unanswered.value)} of fair questions"
        if unanswered.estimated
        else f"{rate.numerator:,} of {counted(rate.denominator, 'fair question')} "
        f"({percent(rate.value)})"
    )
    return Signal(
        f"{share} got no answer. The ceiling is {percent(ceiling)}.",
        fires=unanswered.value > ceiling,
        resolves=unanswered.value <= ceiling - min(_RATE_MARGIN, ceiling / 2),
    )


def spike_signal(recent: Rate, usual: Rate, factor: float, min_runs: int) -> Signal:
    if recent.value is None or recent.sample_size < min_runs:
        return _too_few(counted(recent.sample_size, "run"), min_runs)
    if usual.value is None or usual.sample_size < min_runs:
        return _too_few(counted(usual.sample_size, "earlier run"), min_runs)
    surprise = _g_statistic((recent.value, recent.sample_size), (usual.value, usual.sample_size))
    return Signal(
        f"{recent.numerator:,} of {counted(recent.denominator, 'run')} refused "
        f"({percent(recent.value)}), against {percent(usual.value)} in the "
        f"{BASELINE_DAYS} days before.",
        fires=recent.value >= usual.value * factor and surprise >= _SPIKE_FROM_Z**2,
        resolves=recent.value <= usual.value * (1 + factor) / 2,
    )


def backlog_signal(waiting: int, growth: int, limit: float, min_runs: int) -> Signal:
    change = f"up {growth:,}" if growth > 0 else f"down {-growth:,}" if growth else "no change"
    return Signal(
        f"{counted(waiting, 'refusal is', 'refusals are')} waiting for a verdict ({change}).",
        fires=waiting >= limit and growth >= min_runs,
        resolves=waiting < limit * _BACKLOG_CLEARS_AT,
    )


def finding_signal(kind: str, recent: int, earlier: int, min_runs: int) -> Signal:
    return Signal(
        f"{counted(recent, 'run has', 'runs have')} the finding “{kind.replace('_', ' ')}”, "
        f"against {earlier:,} in the {BASELINE_DAYS} days before.",
        fires=recent >= min_runs > earlier,
        resolves=recent == 0,
    )


def regression_signal(topic: int, status: str, fix_sentence: str) -> Signal:
    if status == "regressed":
        return Signal(f"Row {topic} of To fix was fixed. {fix_sentence}", fires=True)
    return Signal(f"Row {topic} of To fix is now {status}. {fix_sentence}".strip(), resolves=True)


def new_topic_signal(
    topic: int, recent: Share, earlier: Share, min_askers: int, topics_compared: int
) -> Signal:
    """Each share is of the people refused on the topic, in all the runs of its period."""
    sentence = (
        f"{counted(recent.askers, 'person was', 'people were')} refused on row {topic} of To fix, "
        f"against {earlier.askers:,} in the {BASELINE_DAYS} days before."
    )
    # With no earlier traffic, every topic would look new.
    if not (recent.askers >= min_askers > earlier.askers and earlier.runs):
        return Signal(sentence, resolves=recent.askers < min_askers / 2)
    after, before = ((each.askers / each.runs, each.runs) for each in (recent, earlier))
    # Bonferroni's correction: each topic is another chance of a false alarm.
    bar = _SPIKE_FROM_Z**2 + 2 * math.log(topics_compared)
    return Signal(sentence, fires=after[0] > before[0] and _g_statistic(after, before) >= bar)


def _too_few(found: str, needed: int) -> Signal:
    return Signal(f"Too few to tell: {found}, and the rule needs {needed:,}.")


def _g_statistic(*samples: tuple[float, int]) -> float:
    """The likelihood-ratio test that the shares are equal. Unlike z, it holds for rare events."""
    pooled = sum(share * size for share, size in samples) / sum(size for _, size in samples)
    return 2 * sum(
        size * seen * math.log(seen / expected)
        for share, size in samples
        for seen, expected in ((share, pooled), (1 - share, 1 - pooled))
        if seen
    )
