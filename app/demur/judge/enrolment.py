"""Choosing the runs that the judge will be asked about. This happens in the background."""

from datetime import timedelta
from itertools import takewhile

import sqlalchemy as sa
from sqlalchemy.orm import Session

from demur.rules.findings import FindingKind
from demur.rules.instants import now
from demur.rules.vocabulary import REFUSALS, JudgeTask, Outcome
from demur.storage.bodies import may_have
from demur.storage.dialect import in_list, upsert
from demur.storage.store import Store, Tx, lock_project
from demur.storage.tables import Project, findings, projects, runs
from demur.storage.tables.judge import (
    IS_GRADE,
    JudgeBookmark,
    SuggestionState,
    judge_bookmarks,
    suggestions,
)

# Each run is looked at twice, because a trace's run goes on growing after it arrives.
_DELAYS_IN_SECONDS = (0, 600)
_OLDEST = timedelta(days=7)
_RUNS_AT_ONCE = 500
_OLD_RUNS_AT_ONCE = 50_000
# The queue holds a week's budget, and at least this many runs.
_SHORTEST_QUEUE = 10_000
_DROPPED_AT_ONCE = 5000
# Fibonacci hashing: 2**32 divided by the golden ratio spreads any range of keys evenly.
_HASH_MULTIPLIER = 2654435769

SUBJECT = sa.case(
    (runs.c.superseded | runs.c.text_dropped_at.is_not(None), sa.null()),
    (runs.c.outcome == Outcome.ANSWERED.value, JudgeTask.ANSWER.value),
    (runs.c.outcome.in_(map(str, REFUSALS)) & (runs.c.verdict == ""), JudgeTask.REFUSAL.value),
)
# Refusals, grades, then answers, newest first: a short budget goes where it helps most.
QUEUE_ORDER = (suggestions.c.subject.desc(), suggestions.c.run_id.desc())


def enrol_new_runs(store: Store, model: str, share: float) -> bool:
    """Advance each bookmark by one batch of runs, and return whether any moved."""
    with store.read() as session:
        batches = _next_batches(session, model)
    for bookmark, after in batches:
        # With the project's lock held, all of its runs below the bookmark are committed.
        with store.write() as session:
            tx = lock_project(session, session.get_one(Project, bookmark.project_id))
            _enrol(tx, model, share, range(after + 1, bookmark.last_run_id + 1))
            session.merge(bookmark)
    return bool(batches)


def trim_queue(store: Store, model: str, daily_budget: int) -> None:
    """Drop the runs at the back of a full queue. Grades stay, since the project asked for each."""
    waiting = sa.select(suggestions.c.id).where(
        suggestions.c.model == model,
        suggestions.c.due_at.is_not(None),
        suggestions.c.subject != JudgeTask.GRADE.value,
    )
    longest = max(daily_budget * _OLDEST.days, _SHORTEST_QUEUE)
    beyond = waiting.order_by(*QUEUE_ORDER).offset(longest).limit(_DROPPED_AT_ONCE)
    with store.read() as session:
        keys = session.scalars(beyond).all()
    if keys:
        with store.write() as session:
            chosen = waiting.where(in_list(session, suggestions.c.id, keys))
            free = chosen.with_for_update(skip_locked=True)
            session.execute(sa.delete(suggestions).where(suggestions.c.id.in_(free)))


def retry_failed(tx: Tx, model: str) -> int:
    """Queue the runs on which the judge failed again, once the cause has been fixed."""
    again = (
        sa.update(suggestions)
        .where(suggestions.c.project_id == tx.project.id, suggestions.c.model == model)
        .where(suggestions.c.state == SuggestionState.FAILED.value)
        .values(state=SuggestionState.WAITING, due_at=now(), failures=0)
    )
    return len(tx.values(again.returning(suggestions.c.id)))


def is_sampled(run_key: int, share: float) -> bool:
    """Deterministic, so that every replica and every pass chooses the same runs."""
    return run_key * _HASH_MULTIPLIER % 2**32 < share * 2**32


def _next_batches(session: Session, model: str) -> list[tuple[JudgeBookmark, int]]:
    """Each bookmark at its next position, with the run key of its current position."""
    marked = session.execute(sa.select(judge_bookmarks).where(judge_bookmarks.c.model == model))
    places = {(row.project_id, row.delay): row.last_run_id for row in marked}
    batches = []
    for project_id in session.scalars(sa.select(projects.c.id)).all():
        for delay in _DELAYS_IN_SECONDS:
            after = places.get((project_id, delay), 0)
            if last := _last_ready(session, after, delay):
                moved = JudgeBookmark(
                    project_id=project_id, model=model, delay=delay, last_run_id=last
                )
                batches.append((moved, after))
    return batches


def _last_ready(session: Session, after: int, delay: int) -> int | None:
    query = sa.select(runs.c.id, runs.c.received_at).where(runs.c.id > after).order_by(runs.c.id)
    rows, oldest = session.execute(query.limit(_RUNS_AT_ONCE)).all(), now() - _OLDEST
    if rows and rows[-1].received_at <= oldest:
        # A new judge on a large database has many old runs to skip, so take larger steps.
        stride = query.limit(_OLD_RUNS_AT_ONCE).subquery()
        last, received_at = session.execute(sa.select(*map(sa.func.max, stride.c))).one()
        if received_at <= oldest:
            return int(last)
    latest = now() - timedelta(seconds=delay)
    return max((row.id for row in takewhile(lambda r: r.received_at <= latest, rows)), default=None)


def _enrol(tx: Tx, model: str, share: float, keys: range) -> None:
    # Adding 0 makes SQLite use the primary key, not an index over the whole project.
    in_batch = runs.c.id.between(keys[0], keys[-1]) & (runs.c.project_id + 0 == tx.project.id)
    _delete_stale_opinions(tx, model, in_batch)
    # A rough filter, to avoid parsing every answer's body. The worker makes the exact test.
    may_have_context = may_have("context")
    wanted = tx.rows(
        sa.select(runs.c.id.label("run_id"), runs.c.revision, SUBJECT.label("subject"))
        .where(in_batch, runs.c.received_at > now() - _OLDEST, SUBJECT.is_not(None))
        .where((runs.c.outcome != Outcome.ANSWERED.value) | may_have_context)
    )
    waiting = {"project_id": tx.project.id, "model": model, "due_at": now()}
    tx.execute_many(
        upsert(tx.session, suggestions).on_conflict_do_nothing(),
        [waiting | row._asdict() for row in wanted if is_sampled(row.run_id, share)],
    )


def _delete_stale_opinions(tx: Tx, model: str, in_batch: sa.ColumnElement[bool]) -> None:
    """Delete the opinions about runs that have changed since the judge saw them."""
    # The `grading` package keeps the grades of answers up to date.
    ours = (suggestions.c.model == model) & ~IS_GRADE
    changed = sa.select(runs.c.id).join(suggestions).where(in_batch, ours)
    if keys := tx.values(changed.where(suggestions.c.revision != runs.c.revision)):
        tx.session.execute(
            sa.delete(suggestions).where(ours, in_list(tx.session, suggestions.c.run_id, keys))
        )
        tx.session.execute(
            sa.delete(findings).where(
                in_list(tx.session, findings.c.run_id, keys),
                findings.c.kind == FindingKind.UNSUPPORTED_ANSWER.value,
                findings.c.review.is_(None),
            )
        )
