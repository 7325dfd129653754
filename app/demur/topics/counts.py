"""Counting a topic's runs and users: from its daily counts where the filters allow."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from demur.queries.conditions import UNDISMISSED, Condition, bounds, run_conditions
from demur.queries.ranges import range_number, within
from demur.queries.time_buckets import RAW, plan_reads
from demur.queries.topics import DAY, HAS_TOPIC, REFUSED, day_of, is_counted
from demur.rules.filters import RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH, from_microseconds, to_microseconds
from demur.rules.vocabulary import Rating, Source
from demur.storage.store import Tx
from demur.storage.tables import Topic, findings, runs, topic_days, topics

_LIVE = RunFilters(source=Source.LIVE)
_THUMBS_DOWN = _LIVE.replace(feedback=[Rating.DOWN.value])
_DAILY_COLUMNS = {_LIVE: topic_days.c.runs, _THUMBS_DOWN: topic_days.c.thumbs_down}
_DAYS = {
    filters: sa.select(topic_days.c.day, column)
    .filter_by(project_id=sa.bindparam("project"), topic_id=sa.bindparam("topic"))
    .where(column > 0, topic_days.c.day >= sa.bindparam("first"))
    .where(topic_days.c.day < sa.bindparam("last"))
    for filters, column in _DAILY_COLUMNS.items()
}


class Impact(NamedTuple):
    runs: int = 0
    users: int = 0
    anonymous: int = 0
    # In UTC days since 1970.
    last_day: int = 0

    @property
    def affected(self) -> int:
        """A run with no `user_id` counts as a user of its own."""
        return self.users + self.anonymous

    def plus(self, other: "Impact") -> "Impact":
        sums = (self.runs + other.runs, self.users + other.users, self.anonymous + other.anonymous)
        return Impact(*sums, max(self.last_day, other.last_day))


def belongs_to(topic: Topic) -> list[Condition]:
    if not topic.cause_digest:
        return [runs.c.topic_id == topic.id, HAS_TOPIC, REFUSED]
    noticed = sa.select(findings.c.run_id).where(
        findings.c.project_id == topic.project_id, findings.c.topic_id == topic.id, UNDISMISSED
    )
    return [runs.c.id.in_(noticed)]


def read_impacts(tx: Tx, filters: RunFilters, only: int | None = None) -> dict[int, Impact]:
    """For each topic or cause that has a run which passes the filters."""
    # Naming the topics lets an index skip each one's older runs.
    wanted = sa.select(topics.c.id).where(topics.c.project_id == tx.project.id)
    if only:
        wanted = wanted.where(topics.c.id == only)
    queries = [_of_causes(tx, filters, wanted)]
    if filters.replace(start=None) == _LIVE:
        queries += _of_days(tx, filters, wanted)
    else:
        queries.append(_of_refusals(tx, filters, wanted, runs.c.user_id))
    impacts: dict[int, Impact] = {}
    for query in queries:
        for key, *figures in tx.rows(query):
            impact = Impact(*figures)
            impacts[key] = impacts[key].plus(impact) if key in impacts else impact
    return impacts


def count_cases(
    tx: Tx, topic: Topic, filters: RunFilters, edges: Sequence[datetime] = (EPOCH, END_OF_TIME)
) -> list[int]:
    """The topic's runs between each edge and the next."""
    (start, end), undated = bounds(filters), filters.replace(start=None, end=None)
    limits = [min(max(to_microseconds(edge), start), end) for edge in edges]
    reads = plan_reads(limits, (24,) if undated in _DAYS and not topic.cause_digest else ())
    counts = [0] * (len(edges) - 1)
    for first, last in reads.get(24, ()):
        days = {"first": first // DAY, "last": last // DAY}
        for day, count in tx.rows(_DAYS[undated], project=tx.project.id, topic=topic.id, **days):
            counts[bisect_right(limits, day * DAY) - 1] += count
    for span in reads.get(RAW, ()):
        period = range_number("started_at", limits).label("period")
        query = sa.select(period, sa.func.count()).select_from(runs).group_by("period")
        query = query.where(*run_conditions(tx, filters), *belongs_to(topic))
        for number, count in tx.rows(query.where(within("started_at", [span]))):
            counts[number] += count
    return counts


def read_last_seen(tx: Tx, topic: Topic, filters: RunFilters) -> datetime | None:
    times = sa.select(runs.c.started_at).where(*run_conditions(tx, filters), *belongs_to(topic))
    latest: datetime | None = tx.value(times.order_by(runs.c.started_at.desc()).limit(1))
    return latest


def _of_days(tx: Tx, filters: RunFilters, wanted: sa.Select[Any]) -> list[sa.Select[Any]]:
    """Whole days from their counts, and the hours before the first of them from the runs."""
    start, _ = bounds(filters)
    first_day = -(-start // DAY)
    sums = [sa.cast(sa.func.sum(topic_days.c[name]), sa.BigInteger) for name in Impact._fields[:3]]
    days = sa.select(topic_days.c.topic_id, *sums, sa.func.max(topic_days.c.day))
    days = days.group_by(topic_days.c.topic_id).where(
        topic_days.c.project_id == tx.project.id,
        topic_days.c.topic_id.in_(wanted),
        topic_days.c.day >= first_day,
    )
    if start % DAY == 0:
        return [days]
    midnight, later = from_microseconds(first_day * DAY), runs.alias("later")
    asks_again = sa.exists().where(
        later.c.topic_id == runs.c.topic_id,
        later.c.user_id == runs.c.user_id,
        later.c.started_at >= midnight,
        is_counted(later),
    )
    uncounted_user = sa.case((~asks_again, runs.c.user_id))
    return [days, _of_refusals(tx, filters.replace(end=midnight), wanted, uncounted_user)]


def _of_refusals(
    tx: Tx, filters: RunFilters, wanted: sa.Select[Any], user: sa.ColumnElement[Any]
) -> sa.Select[Any]:
    query = sa.select(runs.c.topic_id, *_figures(user)).group_by(runs.c.topic_id)
    query = query.where(runs.c.topic_id.in_(wanted), HAS_TOPIC, REFUSED)
    return query.where(*run_conditions(tx, filters))


def _of_causes(tx: Tx, filters: RunFilters, wanted: sa.Select[Any]) -> sa.Select[Any]:
    query = sa.select(findings.c.topic_id, *_figures(runs.c.user_id)).group_by(findings.c.topic_id)
    return query.join_from(findings, runs, runs.c.id == findings.c.run_id).where(
        *run_conditions(tx, filters),
        findings.c.project_id == tx.project.id,
        findings.c.topic_id.in_(wanted.where(topics.c.cause_digest.is_not(None))),
        UNDISMISSED,
    )


def _figures(user: sa.ColumnElement[Any]) -> list[sa.ColumnElement[int]]:
    count = sa.func.count
    anonymous = count() - count(runs.c.user_id)
    return [count(), count(user.distinct()), anonymous, sa.func.max(day_of(runs))]
