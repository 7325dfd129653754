"""How the agent is now: the latest figures that have enough labels, and what has moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from demur.metrics.figures import Figures, FigureTable
from demur.metrics.summary import Assessment, read_assessment, warnings_of
from demur.overview.timeline import Period, Timeline
from demur.queries.conditions import latest_eval
from demur.rules.health import HealthWarning
from demur.rules.rates import Difference, Reading, difference
from demur.rules.vocabulary import Source
from demur.storage.store import Tx

ACCURACY = "refusal_accuracy"
_SAMPLED_RATES = ("unanswered_rate", "refusal_recall", "answer_precision", "answer_recall")
# The longest "present". With many labels, the last period alone could be just an hour.
_PRESENT = timedelta(days=7)
# Six rates are watched at once, so a change must clear its 99% interval, which is this much wider.
_STRICTER = 2.576 / 1.96
# Minimum effect sizes, because in heavy traffic even a tiny drift is significant.
_LEAST_CHANGE = 0.02
_LEAST_SURGE = 0.1


@dataclass(frozen=True)
class Indicator:
    """One rate at its latest, with the reading before it if the two really differ."""

    period: Period
    reading: Reading
    was: tuple[Period, Reading] | None


@dataclass(frozen=True)
class Status:
    period: Period
    metrics: Assessment
    indicators: dict[str, Indicator]
    # When sampling has stopped: the last estimate, or the latest judged runs, whichever the
    # headline is not about.
    runner_up: Period | None
    # The runs that came after the period, too few of which are judged.
    since: Period | None
    # Those runs, or the last day's, if far more of them are refusals.
    surge: Period | None
    warnings: dict[HealthWarning, Period]

    @property
    def refusal_rate_has_moved(self) -> bool:
        """Whether it differs since the period. It needs no labels, so it shows a change first."""
        later = self.since.figures.reading("refusal_rate") if self.since else None
        return has_moved(self.metrics.reading("refusal_rate"), later)


def read_status(tx: Tx, timeline: Timeline) -> Status:
    lines = {rate: timeline.by_labels(rate) for rate in (ACCURACY, *_SAMPLED_RATES)}
    is_live, filters = timeline.filters.source == Source.LIVE, timeline.filters
    periods, runner_up = lines[ACCURACY], None
    if is_live:
        start, end = timeline.edges[0], timeline.edges[-1]
        if periods:
            leading, runner_up = _lead(ACCURACY, periods[-1], periods)
            periods = [each for each in periods if each.start <= leading.start]
            start, end = (
                _present(timeline, periods).filters.start or start,
                leading.filters.end or end,
            )
        filters, table = filters.replace(start=start, end=end), timeline.table(start, end)
    else:
        filters = filters.replace(eval_id=filters.eval_id or [latest_eval(tx, filters)])
        table = FigureTable(tx, filters)
    lines["refusal_rate"] = lines[ACCURACY] = periods
    metrics = read_assessment(tx, filters, table)
    period = timeline.period(filters, metrics)
    indicators = {
        rate: found for rate, line in lines.items() if (found := _indicator(rate, period, line))
    }
    since = _since(tx, timeline, filters.end) if is_live else None
    last_day = _since(tx, timeline, timeline.last_day) if is_live else None
    latest = [each for each in (since, last_day) if each]
    return Status(
        period,
        metrics,
        indicators,
        runner_up,
        since,
        surge=next((each for each in latest if _refuses_more(period, each)), None),
        warnings=_warnings(period, latest, indicators, lines["refusal_recall"] if is_live else []),
    )


def has_moved(before: Reading | None, after: Reading | None) -> bool:
    """Whether two readings differ by more than chance, or ungraded answers, could explain."""
    if before is None or after is None:
        return False
    changes = [difference(before, after), difference(before.worst or before, after.worst or after)]
    clear = [change.value > 0 for change in changes if change and _is_significant(change)]
    return len(clear) == len(changes) and len(set(clear)) == 1


def _is_significant(change: Difference) -> bool:
    margin = change.value - change.low if change.value > 0 else change.high - change.value
    return abs(change.value) > max(_STRICTER * margin, _LEAST_CHANGE)


def _lead(rate: str, latest: Period, line: Sequence[Period]) -> tuple[Period, Period | None]:
    """The period to show, and the runner-up if the latest has no sample and an earlier one has.

    A few golden verdicts may raise an alarm, but they never make an estimate look better.
    """
    reading = latest.reading(rate)
    if reading is None or latest.leaves_most_out(rate):
        for period in reversed(line):
            if (found := period.reading(rate)) and found.estimated:
                is_lower = reading and (reading.value or 0) < (found.value or 0)
                return (latest, period) if is_lower else (period, latest)
    return latest, None


def _present(timeline: Timeline, periods: Sequence[Period]) -> Period:
    """The earliest period that can be pooled with the last: recent, and with no change since."""
    first = last = periods[-1]
    for earlier in reversed(periods[:-1]):
        if (
            last.end - earlier.start > _PRESENT
            or any(earlier.start < change.at < last.end for change in timeline.changes)
            or has_moved(earlier.reading(ACCURACY), last.reading(ACCURACY))
            or _lacks_a_sample(earlier) != _lacks_a_sample(last)
            or warnings_of(earlier.figures) != warnings_of(last.figures)
        ):
            break
        first = earlier
    return first


def _lacks_a_sample(period: Period) -> bool:
    return period.figures.reading(ACCURACY).partial


def _indicator(rate: str, present: Period, line: Sequence[Period]) -> Indicator | None:
    """The rate in the present, or in its own last period if that reaches outside the present."""
    period = present
    if present.filters.eval_id:
        period = next((each for each in line if each.name == present.name), present)
    elif line and rate in _SAMPLED_RATES:
        is_inside = present.start <= line[-1].start <= line[-1].end <= present.end
        period, _ = _lead(rate, present if is_inside else line[-1], line)
    if (reading := period.reading(rate)) is None:
        return None
    previous = next((each for each in reversed(line) if each.end <= period.start), None)
    if previous and (was := previous.reading(rate)) and has_moved(was, reading):
        is_alike = _are_measured_alike(rate, previous, period)
        return Indicator(period, reading, (previous, was) if is_alike else None)
    return Indicator(period, reading, None)


def _are_measured_alike(rate: str, *periods: Period) -> bool:
    """Runs that golden items grade differ from the rest, though the agent is the same."""
    return all(each.figures.reading(rate).partial for each in periods) or not any(
        each.leaves_most_out(rate) for each in periods
    )


def _since(tx: Tx, timeline: Timeline, start: datetime | None) -> Period | None:
    if start is None or not timeline.start < start < timeline.end:
        return None
    filters = timeline.filters.replace(start=start)
    return timeline.period(filters, Figures(**FigureTable(tx, filters).fields()))


def _refuses_more(period: Period, since: Period) -> bool:
    before, after = (each.figures.reading("refusal_rate") for each in (period, since))
    return has_moved(before, after) and (after.value or 0) > (before.value or 0) + _LEAST_SURGE


def _warnings(
    present: Period,
    latest: list[Period],
    indicators: dict[str, Indicator],
    recall_line: Sequence[Period],
) -> dict[HealthWarning, Period]:
    """Each warning with the period that shows it. Errors need no label, so unjudged runs count."""
    recall = indicators.get("refusal_recall")
    later = [each for each in recall_line[-1:] if each.end > present.end]
    watched = {
        HealthWarning.RETRIEVAL: [*latest, present],
        HealthWarning.MISSED_REFUSALS: [recall.period if recall else present, *later],
        HealthWarning.ERRORS: [present, *latest],
    }
    return {
        warning: period
        for warning, periods in watched.items()
        for period in periods
        if warning in warnings_of(period.figures)
    }
