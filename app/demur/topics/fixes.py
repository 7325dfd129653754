"""Following fixes: a topic's runs over time, and when the fixes were made."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from demur.queries.conditions import time_extent
from demur.queries.counts import count_by
from demur.rules.filters import RunFilters
from demur.rules.instants import EPOCH, MICROSECOND
from demur.rules.vocabulary import AGENT_DIMENSIONS
from demur.storage.store import Tx
from demur.storage.tables import Topic, topics
from demur.topics.counts import count_cases
from demur.topics.outcomes import Count, FixResult, judge_fix
from demur.topics.questions import read_titles
from demur.topics.worker import first_waiting

_DAY = timedelta(days=1)
_MOST_MARKS = 8
_DAYS_BEFORE = 28
# Earlier days after a fix are counted as one.
_MOST_DAYS_AFTER = 120


@dataclass(frozen=True)
class Fix:
    topic_id: int
    title: str
    at: datetime


def list_fixes(tx: Tx, start: datetime, end: datetime) -> list[Fix]:
    """The latest few, oldest first, to mark on a chart."""
    query = sa.select(Topic).where(
        topics.c.project_id == tx.project.id, topics.c.fixed_at.between(start, end)
    )
    found = tx.values(query.order_by(topics.c.fixed_at.desc()).limit(_MOST_MARKS))
    titles = read_titles(tx, found)
    return [Fix(topic.id, titles[topic.id], topic.fixed_at) for topic in reversed(found)]


def count_runs(tx: Tx, filters: RunFilters, edges: Sequence[datetime]) -> list[int]:
    counts = count_by(tx, filters, edges=edges)
    return [counts[number,] for number in range(len(edges) - 1)]


def traffic_of(filters: RunFilters) -> RunFilters:
    """Dates, verdicts and searches choose among a topic's runs, and do not alter its rate."""
    return RunFilters(**{name: getattr(filters, name) for name in ("source", *AGENT_DIMENSIONS)})


def follow_fix(tx: Tx, topic: Topic, filters: RunFilters) -> FixResult | None:
    if (fixed_at := topic.fixed_at) is None:
        return None
    traffic = traffic_of(filters)
    extent = time_extent(tx, traffic)
    end = max(extent[1] if extent else fixed_at, fixed_at) + MICROSECOND
    if not topic.cause_digest and (waiting := first_waiting(tx, fixed_at)):
        # Runs whose refusals have no topic yet would look like a fall.
        end = min(end, max(waiting, fixed_at + MICROSECOND))
    # Whole days can be read from the rollups.
    midnight = fixed_at.replace(hour=0, minute=0, second=0, microsecond=0)
    last = (end - midnight).days
    later = range(max(last - _MOST_DAYS_AFTER, 1), last + 1)
    days = {max(midnight + n * _DAY, EPOCH) for n in (*range(-_DAYS_BEFORE, 0), *later)}
    edges = sorted({*days, fixed_at, end})
    cases, totals = count_cases(tx, topic, traffic, edges), count_runs(tx, traffic, edges)
    counts, split = list(map(Count, cases, totals)), edges.index(fixed_at)
    return judge_fix(counts[:split], counts[split:], "cases" if topic.cause_digest else "refusals")
