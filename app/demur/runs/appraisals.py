"""What machines made of a run: test results and grades, which count, and suggestions."""

from datetime import datetime
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel

from demur.rules.vocabulary import JudgeTask, Verdict
from demur.storage.store import Tx
from demur.storage.tables.judge import IS_GRADE, SuggestionState, suggestions
from demur.storage.tables.results import results


class ResultView(BaseModel):
    name: str
    passed: bool
    detail: str | None
    posted_by: str
    created_at: datetime


class SuggestionView(BaseModel):
    """A judge model's opinion of a refusal. It is in no rate."""

    model: str
    verdict: Verdict
    reason: str
    created_at: datetime


class JudgeGrade(BaseModel):
    """A judge model's grade of an answer. It stands where `verdict_source` is `judge`."""

    model: str
    verdict: Verdict | Literal["unsure"]
    reason: str
    created_at: datetime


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
