"""Keeping each topic's daily counts exact, in the transaction that changes its runs.

Distinct users cannot be added up day by day, so each is counted once, on the day of their latest
refusal in the topic. The sum from any day onwards is then exact, and no user's id is copied.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

import sqlalchemy as sa

from demur.queries.topics import day_of, is_counted
from demur.rules.vocabulary import Rating
from demur.storage.bulk import insert_values
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import feedback, runs, topic_days

_KEY = ("project_id", "topic_id", "day")
_COUNTS = ("runs", "anonymous", "users", "thumbs_down")
_SUMS = ", ".join(f"{name} = topic_day.{name} + excluded.{name}" for name in _COUNTS)
_MOVE = sa.update(runs).where(in_list_parameter(runs.c.id, "keys"))
_ADDING = f"ON CONFLICT ({', '.join(_KEY)}) DO UPDATE SET {_SUMS}"


def _by_user_and_day() -> sa.Executable:
    """The given runs, with the last day on which their user has any other run in their topic."""
    other = runs.alias("other")
    last_other = (
        sa.select(day_of(other))
        .where(other.c.topic_id == runs.c.topic_id, other.c.user_id == runs.c.user_id)
        .where(is_counted(other), ~in_list_parameter(other.c.id, "keys"))
        .order_by(other.c.started_at.desc())
        .limit(1)
    )
    is_down = (feedback.c.run_id == runs.c.id) & (feedback.c.rating == Rating.DOWN.value)
    groups = (runs.c.topic_id, runs.c.user_id, day_of(runs))
    counts = (sa.func.count(), sa.func.count(feedback.c.run_id))
    return (
        sa.select(*groups, *counts, last_other.scalar_subquery())
        .outerjoin_from(runs, feedback, is_down)
        .where(in_list_parameter(runs.c.id, "keys"), is_counted(runs))
        .group_by(*groups)
    )


_BY_USER_AND_DAY = _by_user_and_day()


def move_to_topics(tx: Tx, topic_ids: Mapping[int, int | None]) -> None:
    """Set each run's `topic_id`. Nothing else may, or the counts would be wrong."""
    joining = defaultdict(list)
    for key, topic_id in topic_ids.items():
        joining[topic_id].append(key)
    with recounting_topics(tx, list(topic_ids)):
        tx.execute_many(_MOVE, [{"keys": keys, "topic_id": its} for its, keys in joining.items()])


@contextmanager
def recounting_topics(tx: Tx, run_keys: Collection[int]) -> Iterator[None]:
    """Wrap any change to whether these runs count, or to their topic, time, user or rating.

    Blocks must not be nested.
    """
    before = _contribution(tx, run_keys)
    yield
    changes = _contribution(tx, run_keys)
    changes.subtract(before)
    days = {(topic, day) for (topic, day, _), change in changes.items() if change}
    rows = [(tx.project.id, *day, *(changes[*day, name] for name in _COUNTS)) for day in days]
    insert_values(tx, topic_days.name, (*_KEY, *_COUNTS), rows, _ADDING)
    if fewer := {topic for topic, day in days if changes[topic, day, "runs"] < 0}:
        of_topics = in_list(tx.session, topic_days.c.topic_id, fewer)
        emptied = (topic_days.c.project_id == tx.project.id, of_topics, topic_days.c.runs == 0)
        tx.session.execute(sa.delete(topic_days).where(*emptied))


def _contribution(tx: Tx, run_keys: Collection[int]) -> Counter[tuple[int, int, str]]:
    """By topic, day and column: the counts with these runs, less the counts without them."""
    counts: Counter[tuple[int, int, str]] = Counter()
    days: defaultdict[tuple[int, str, int | None], list[int]] = defaultdict(list)
    rows = tx.rows(_BY_USER_AND_DAY, keys=run_keys) if run_keys else []
    for topic, user, day, count, thumbs_down, last_other in rows:
        counts[topic, day, "runs"] += count
        counts[topic, day, "thumbs_down"] += thumbs_down
        if user is None:
            counts[topic, day, "anonymous"] += count
        else:
            days[topic, user, last_other].append(day)
    for (topic, _, last_other), own in days.items():
        counts[topic, max(*own, last_other or 0), "users"] += 1
        if last_other is not None:
            counts[topic, last_other, "users"] -= 1
    return counts
