"""How the agent is now: the latest figures that have enough labels, and what has moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from demur.metrics.advice import read_causes
from demur.metrics.figures import Figures, FigureTable
from demur.metrics.summary import Metrics, read_metrics, warnings_of
from demur.metrics.timeline import Period, Timeline
from demur.rules.diagnosis import Cause
from demur.rules.health import HealthWarning
from demur.rules.rates import Difference, Reading, difference
from demur.rules.vocabulary import Source
from demur.storage.selection import latest_eval
from demur.storage.store import Tx

ACCURACY = "refusal_accuracy"
_SAMPLED_RATES = ("unanswered_rate", "refusal_recall", "answer_precision", "answer_recall")
# With labels to spare, the present is a week and not the last hour.
_PRESENT = timedelta(days=7)
# Six rates are watched at once, so a change must clear its 99% interval, which is this much wider.
_STRICTER = 2.576 / 1.96
# In heavy traffic the smallest drift is significant.
_LEAST_CHANGE = 0.02


@dataclass(frozen=True)
class Indicator:
    """One rate at its latest, with the reading before it if the two really differ."""

    period: Period
    reading: Reading
    was: tuple[Period, Reading] | None


@dataclass(frozen=True)
class Status:
    period: Period
    metrics: Metrics
    indicators: dict[str, Indicator]
    # The runs that came after the period, too few of which are judged.
    since: Period | None
    refuses_more_since: bool
    warnings: dict[HealthWarning, Period]
    causes: list[tuple[Cause, int]]


def read_status(tx: Tx, timeline: Timeline) -> Status:
    is_live, filters = timeline.filters.source == Source.LIVE, timeline.filters
    if is_live and (periods := timeline.by_labels(ACCURACY)):
        start = _present(timeline, periods).filters.start
        filters = filters.replace(start=start, end=periods[-1].filters.end)
    elif not is_live and not filters.eval_id:
        filters = filters.replace(eval_id=[latest_eval(tx, filters)])
    metrics = read_metrics(tx, filters)
    period = timeline.period(filters, metrics)
    lines = {rate: timeline.by_labels(rate) * is_live for rate in (ACCURACY, *_SAMPLED_RATES)}
    lines["refusal_rate"] = lines[ACCURACY]
    indicators = {
        rate: found for rate, line in lines.items() if (found := _indicator(rate, period, line))
    }
    since = _since(tx, timeline, period)
    return Status(
        period,
        metrics,
        indicators,
        since,
        refuses_more_since=since is not None and _refuses_more(period, since),
        warnings=_warnings(period, since, indicators),
        causes=read_causes(tx, filters, timeline.edges),
    )


def has_moved(before: Reading | None, after: Reading | None) -> bool:
    """Whether two readings differ by more than chance, or ungraded answers, could explain."""
    if before is None or after is None:
        return False
    changes = [difference(before, after), difference(before.worst or before, after.worst or after)]
    clear = [change.value > 0 for change in changes if change and _is_news(change)]
    return len(clear) == len(changes) and len(set(clear)) == 1


def _is_news(change: Difference) -> bool:
    margin = change.value - change.low if change.value > 0 else change.high - change.value
    return abs(change.value) > max(_STRICTER * margin, _LEAST_CHANGE)


def _present(timeline: Timeline, periods: Sequence[Period]) -> Period:
    """The earliest of the periods that can be taken together with the last."""
    first = last = periods[-1]
    for earlier in reversed(periods[:-1]):
        if (
            last.end - earlier.start > _PRESENT
            or any(earlier.start < change.at < last.end for change in timeline.changes)
            or has_moved(earlier.reading(ACCURACY), last.reading(ACCURACY))
            or warnings_of(earlier.figures) != warnings_of(last.figures)
        ):
            break
        first = earlier
    return first


def _indicator(rate: str, present: Period, line: Sequence[Period]) -> Indicator | None:
    """A rate that needs longer than the present to gather its labels keeps its own last period."""
    period = present
    if line and not present.start <= line[-1].start <= line[-1].end <= present.end:
        period = line[-1]
    if (reading := period.reading(rate)) is None:
        return None
    previous = next((each for each in reversed(line) if each.end <= period.start), None)
    if previous and (was := previous.reading(rate)) and has_moved(was, reading):
        return Indicator(period, reading, (previous, was))
    return Indicator(period, reading, None)


def _since(tx: Tx, timeline: Timeline, period: Period) -> Period | None:
    if period.end >= timeline.end:
        return None
    filters = timeline.filters.replace(start=period.filters.end)
    return timeline.period(filters, Figures(**FigureTable(tx, filters).fields()))


def _refuses_more(period: Period, since: Period) -> bool:
    before, after = (each.figures.reading("refusal_rate") for each in (period, since))
    return has_moved(before, after) and (after.value or 0) > (before.value or 0)


def _warnings(
    present: Period, since: Period | None, indicators: dict[str, Indicator]
) -> dict[HealthWarning, Period]:
    """Each warning with the period that shows it. Errors need no label, so the latest count too."""
    recall = indicators.get("refusal_recall")
    latest = [present, since] if since else [present]
    watched = {
        HealthWarning.RETRIEVAL: latest,
        HealthWarning.MISSED_REFUSALS: [recall.period if recall else present],
        HealthWarning.ERRORS: latest,
    }
    return {
        warning: period
        for warning, periods in watched.items()
        for period in periods
        if warning in warnings_of(period.figures)
    }
