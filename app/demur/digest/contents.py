"""What a digest says, before it is written as a page, as Markdown or as a message."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from urllib.parse import urlencode

import sqlalchemy as sa

from demur.overview.status import ACCURACY, Status, has_moved, read_status
from demur.overview.timeline import Period, Timeline
from demur.queries.conditions import default_source, time_extent, without_doubtful_times
from demur.queries.counts import tally
from demur.rules import display
from demur.rules.display import counted, percent
from demur.rules.filters import RunFilters
from demur.rules.health import HealthWarning
from demur.rules.instants import now
from demur.rules.rates import Reading
from demur.rules.vocabulary import AGENT_DIMENSIONS, REFUSALS, Source
from demur.storage.store import Tx
from demur.storage.tables import topics
from demur.topics.guards import list_outdated_fixes
from demur.topics.ranking import Ranking, TopicRow
from demur.topics.worker import count_waiting

_WEEK = timedelta(days=7)
_MOST_TO_FIX, _MOST_FIXES = 5, 5
_LONGEST_TITLE = 120


@dataclass(frozen=True)
class Entry:
    title: str
    text: str
    # A path and its query, to follow demur's address.
    link: str


@dataclass(frozen=True)
class Section:
    heading: str
    entries: list[Entry]
    if_empty: str


@dataclass(frozen=True)
class Digest:
    title: str
    scope: str
    sections: list[Section]


def read_digest(tx: Tx, filters: RunFilters, zone: tzinfo) -> Digest:
    filters = filters.replace(source=default_source(tx, filters))
    end = min(filters.end or now(), now()).astimezone(zone)
    ranking = Ranking(tx, filters, only_recent=True)
    health = [*_health(tx, filters, zone)]
    if health and filters.source == Source.LIVE:
        health.append(_last_week(tx, filters, end))
    since = _day(ranking.edges[0], zone)
    sections = [
        Section("How the agent is doing", health, "There are no runs yet."),
        Section(
            "What to fix",
            [_to_fix(tx, filters, row, since) for row in ranking.pressing(_MOST_TO_FIX)],
            "The refusals are still being sorted into topics."
            if count_waiting(tx)
            else "Nothing is waiting to be fixed.",
        ),
        Section(
            "What the last fixes did",
            [*_fixes(tx, filters, ranking, zone)],
            "Nothing has been marked as fixed.",
        ),
    ]
    return Digest(f"Refusals in {tx.project.name}", _scope(filters, end), sections)


def _scope(filters: RunFilters, end: datetime) -> str:
    given = filters.given()
    named = [value for name in AGENT_DIMENSIONS for value in given.get(name, [])]
    if given.keys() - {"source", "to", *AGENT_DIMENSIONS}:
        named.append("filtered")
    source = "Live traffic" if filters.source == Source.LIVE else "Evals"
    return f"{', '.join([source, *named])}, as of {end.day} {end:%b %Y}"


def _health(tx: Tx, filters: RunFilters, zone: tzinfo) -> Iterator[Entry]:
    """As the Overview's headline: warnings come first."""
    if (extent := time_extent(tx, filters)) is None:
        return
    status = read_status(tx, Timeline(tx, without_doubtful_times(tx, filters), extent, zone))
    overview = _link(tx, "/", filters)
    for warning, period in status.warnings.items():
        sentence = display.warning_sentence(warning, period.counts, _when(period))
        if warning == HealthWarning.MISSED_REFUSALS and list_outdated_fixes(tx, period.filters):
            sentence += ". This may be wrong: golden items still call a fixed topic unanswerable"
        yield Entry(display.WARNING_NAMES[warning], f"{sentence}.", overview)
    if status.surge:
        rate, usual = status.surge.figures.refusal_rate, status.metrics.refusal_rate
        sentence = (
            f"{rate.numerator:,} of the latest {counted(rate.denominator, 'run')} were refused "
            f"({percent(rate.value, 0)}, up from {percent(usual.value, 0)})."
        )
        yield Entry("Refusals have jumped", sentence, overview)
    yield Entry(display.HEALTH_NAMES[status.metrics.health.status], _accuracy(status), overview)


def _accuracy(status: Status) -> str:
    metrics = status.metrics
    accuracy = metrics.reading(ACCURACY)
    sentence = display.accuracy_sentence(accuracy, _when(status.period))
    sentences = [f"{sentence[0].upper()}{sentence[1:]}."]
    if (indicator := status.indicators.get(ACCURACY)) and indicator.was:
        period, was = indicator.was
        way = "down" if (accuracy.value or 0) < (was.value or 0) else "up"
        sentences.append(f"That is {way} from {percent(was.value, 0)} {_when(period)}.")
    elif accuracy.value is not None:
        sentences.append("No clear change has been seen.")
    sentences.append(
        display.certainty_sentence(metrics.health, accuracy, metrics.unjudged("refusals"))
    )
    if status.runner_up:
        other = status.runner_up.figures.reading(ACCURACY)
        sentence = display.accuracy_sentence(other, _when(status.runner_up))
        sentences.append(f"{display.runner_up_opening(other)} {sentence}.")
    return " ".join(filter(None, sentences))


def _last_week(tx: Tx, filters: RunFilters, end: datetime) -> Entry:
    """It needs no labels, and shows when runs have stopped arriving."""
    week = filters.replace(start=end - _WEEK, end=end)
    earlier = filters.replace(start=end - 2 * _WEEK, end=end - _WEEK)
    before, after = (Reading.of(tally(tx, each).rate("refusal_rate")) for each in (earlier, week))
    rate = after.rate
    if rate.value is None:
        text = "The agent neither answered nor refused anything."
    else:
        text = f"It refused {rate.numerator:,} of {counted(rate.denominator, 'question')}"
        text += f" ({percent(rate.value, 0)})"
        if before.value is not None:
            way = "up from" if rate.value > before.value else "down from"
            has_changed = has_moved(before, after)
            way = way if has_changed else "against"
            text += f", {way} {percent(before.value, 0)} the week before"
            text += "" if has_changed else ": no clear change"
        text += "."
    return Entry("The last 7 days", text, _link(tx, "/runs", week.replace(outcome=list(REFUSALS))))


def _to_fix(tx: Tx, filters: RunFilters, row: TopicRow, since: str) -> Entry:
    reach = counted(row.recent_refusals, "run" if row.finding else "refusal")
    if row.recent_users:
        reach = f"{counted(row.recent_users, 'user')} and {reach}"
    back = "The last fix has not solved it. " if row.fix else ""
    return _entry(tx, filters, row, f"{back}{reach} since {since}. {row.advice}")


def _fixes(tx: Tx, filters: RunFilters, ranking: Ranking, zone: tzinfo) -> Iterator[Entry]:
    fixed = sa.select(topics.c.id).where(
        topics.c.project_id == tx.project.id,
        topics.c.status == "fixed",
        topics.c.fixed_at <= (filters.end or now()),
    )
    if filters.source == Source.EVAL:
        fixed = fixed.where(topics.c.cause_digest.is_not(None))
    for row in ranking.rows(tx.values(fixed.order_by(topics.c.fixed_at.desc()).limit(_MOST_FIXES))):
        if row.fixed_at and row.fix:
            when = _day(row.fixed_at, zone)
            yield _entry(tx, filters, row, f"Marked fixed on {when}. {row.fix.sentence}")


def _entry(tx: Tx, filters: RunFilters, row: TopicRow, text: str) -> Entry:
    title = " ".join(row.title.split())
    if len(title) > _LONGEST_TITLE:
        title = f"{title[: _LONGEST_TITLE - 1]}…"
    return Entry(title, text, _link(tx, f"/fixes/{row.id}", filters))


def _day(moment: datetime, zone: tzinfo) -> str:
    local = moment.astimezone(zone)
    return display.days(local, local, now().year)


def _when(period: Period) -> str:
    if period.filters.eval_id:
        return f"in {period.name}"
    return f"{'from' if ' to ' in period.name else 'on'} {period.name}"


def _link(tx: Tx, path: str, filters: RunFilters) -> str:
    return f"{path}?{urlencode({'project': tx.project.name, **filters.given()}, doseq=True)}"
