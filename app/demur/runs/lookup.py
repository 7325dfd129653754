"""Listing runs, and fetching one."""

import re
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from demur.errors import InvalidInputError, NotFoundError
from demur.queries.run_list import Listing, ListPosition, newest_of, newest_runs
from demur.rules.filters import RunFilters
from demur.rules.instants import time_is_doubtful, to_microseconds
from demur.rules.vocabulary import JudgeTask, Source
from demur.runs.findings import findings_of
from demur.runs.views import (
    DrawView,
    FeedbackView,
    GoldenMatch,
    JudgeGrade,
    LabelView,
    ResultView,
    RunDetail,
    RunPage,
    RunSummary,
    SuggestionView,
)
from demur.storage.bodies import Body, load_bodies
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import (
    draws,
    feedback,
    golden_items,
    labels,
    retractions,
    runs,
    second_reviews,
)
from demur.storage.tables.judge import IS_GRADE, SuggestionState, suggestions
from demur.storage.tables.review import results

_CURSOR = re.compile(r"([0-9]{1,18})-([0-9]{1,18})")


def list_runs(tx: Tx, filters: RunFilters, *, limit: int, cursor: str | None = None) -> RunPage:
    """Newest first. A cursor holds a time and a key, so new runs do not shift later pages."""
    return _page(tx, newest_runs(tx, filters, limit + 1, _place(cursor)), limit)


def list_runs_by_key(tx: Tx, keys: list[int], *, limit: int, cursor: str | None) -> RunPage:
    return _page(tx, newest_of(tx, keys, limit + 1, _place(cursor)), limit)


def _page(tx: Tx, found: Listing, limit: int) -> RunPage:
    rows, more = found.rows[:limit], len(found.rows) > limit
    bodies = load_bodies(tx, [row.id for row in rows])
    return RunPage(
        items=[RunSummary(**_fields(row, bodies[row.id])) for row in rows],
        total=found.total,
        exact=found.exact,
        next=f"{to_microseconds(rows[-1].started_at)}-{rows[-1].id}" if more else None,
    )


def _place(cursor: str | None) -> ListPosition | None:
    if not cursor:
        return None
    if not (place := _CURSOR.fullmatch(cursor)):
        raise InvalidInputError.because("must be the `next` of an earlier reply", "cursor")
    return ListPosition(*map(int, place.groups()))


def count_matched(tx: Tx, run_ids: Iterable[str]) -> int:
    """How many of these runs have a golden item."""
    chosen = (runs.c.project_id == tx.project.id, in_list(tx.session, runs.c.external_id, run_ids))
    return int(tx.value(sa.select(sa.func.count(runs.c.golden_item_id)).where(*chosen)))


def find_run(tx: Tx, run_id: str) -> sa.Row[Any]:
    query = sa.select(runs).where(runs.c.project_id == tx.project.id, runs.c.external_id == run_id)
    if (row := tx.session.execute(query).first()) is None:
        raise NotFoundError(f"There is no run {run_id!r} in the project {tx.project.name!r}.")
    return row


def read_run(tx: Tx, run_id: str, viewer: str) -> RunDetail:
    row = find_run(tx, run_id)
    body = load_bodies(tx, [row.id])[row.id]
    history = read_labels(tx, (labels.c.run_id == row.id) & visible_to(viewer))
    sealed = sa.select(second_reviews.c.sealed).where(second_reviews.c.run_id == row.id)
    return RunDetail(
        **_fields(row, body),
        awaiting_second_review=bool(tx.value(sealed)),
        findings=findings_of(tx, row.id),
        feedback=read_feedback(tx, row.id),
        results=read_results(tx, row.id),
        suggestions=read_suggestions(tx, row.id),
        judge_grade=read_judge_grade(tx, row.id),
        golden=_golden_match(tx, row),
        labels=[label for label in history if not label.retracted_at],
        retracted_labels=[label for label in history if label.retracted_at],
    )


def _fields(row: sa.Row[Any], body: Body) -> dict[str, Any]:
    transcript = body.transcript
    return {
        **body.posted,
        # The `golden_set` column is the matched item's; the field is the one that was posted.
        **{name: value for name, value in row._asdict().items() if name != "golden_set"},
        "id": row.external_id,
        "time_is_doubtful": time_is_doubtful(row.started_at, row.received_at),
        "source": Source.EVAL if row.eval_id else Source.LIVE,
        "input": transcript.input,
        "output": transcript.output,
        "reason": transcript.reason,
    }


def _golden_match(tx: Tx, row: sa.Row[Any]) -> GoldenMatch | None:
    if row.golden_match is None:
        return None
    name = sa.select(golden_items.c.external_id).where(golden_items.c.id == row.golden_item_id)
    return GoldenMatch(
        match=row.golden_match,
        golden_set=row.golden_set,
        id=tx.value(name),
        verdict=row.golden_verdict,
        contradicted=row.contradicts_golden,
    )


def read_judge_grade(tx: Tx, run_key: int) -> JudgeGrade | None:
    if not tx.project.judge_grades_answers:
        return None
    query = sa.select(suggestions).where(
        suggestions.c.run_id == run_key,
        suggestions.c.model == tx.project.grading_model,
        suggestions.c.state == SuggestionState.GIVEN.value,
        IS_GRADE,
    )
    row = tx.session.execute(query).first()
    return (
        JudgeGrade(**row._asdict(), verdict=row.opinion, created_at=row.given_at) if row else None
    )


def read_feedback(tx: Tx, run_key: int) -> FeedbackView | None:
    row = tx.session.execute(sa.select(feedback).where(feedback.c.run_id == run_key)).first()
    return FeedbackView(**row._asdict()) if row else None


def read_results(tx: Tx, run_key: int) -> list[ResultView]:
    query = sa.select(results).where(results.c.run_id == run_key)
    rows = tx.rows(query.order_by(results.c.created_at, results.c.name))
    return [ResultView(**row._asdict()) for row in rows]


def read_suggestions(tx: Tx, run_key: int) -> list[SuggestionView]:
    query = sa.select(suggestions).where(
        suggestions.c.run_id == run_key,
        suggestions.c.subject == JudgeTask.REFUSAL.value,
        suggestions.c.state == SuggestionState.GIVEN.value,
    )
    return [
        SuggestionView(**row._asdict(), verdict=row.opinion, created_at=row.given_at)
        for row in tx.rows(query.order_by(suggestions.c.id))
    ]


def visible_to(viewer: str) -> sa.ColumnElement[bool]:
    """Until a run has its second review, each reviewer sees only their own labels on it."""
    blind = sa.select(second_reviews.c.run_id).where(second_reviews.c.blind)
    return (labels.c.reviewer == viewer) | labels.c.run_id.not_in(blind)


def read_labels(tx: Tx, which: sa.ColumnElement[bool]) -> list[LabelView]:
    """Oldest first, including retracted labels."""
    query = (
        sa.select(
            labels,
            runs.c.external_id.label("posted_run_id"),
            retractions.c.created_at.label("retracted_at"),
            *draws.c[*DrawView.model_fields],
        )
        .join(runs, runs.c.id == labels.c.run_id)
        .outerjoin(retractions)
        .outerjoin(draws, draws.c.id == labels.c.draw_id)
        .where(labels.c.project_id == tx.project.id, which)
        .order_by(labels.c.id)
    )
    return [
        LabelView(
            **row._asdict() | {"id": row.external_id, "run_id": row.posted_run_id},
            draw=DrawView(**row._asdict()) if row.draw_id else None,
        )
        for row in tx.rows(query)
    ]
