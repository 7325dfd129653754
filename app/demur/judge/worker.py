"""The judge's background task: claim a run, ask with no transaction open, and record the reply."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import timedelta
from functools import partial

import sqlalchemy as sa
from sqlalchemy.orm import Session

from demur import grading
from demur.grading.candidates import match_runs
from demur.grading.matching import reference_digest
from demur.grading.regrade import load_runs
from demur.judge import meter, prompts
from demur.judge.client import Cost, Judge, JudgeError, JudgeReply, UnreachableError, UnusableError
from demur.judge.enrolment import QUEUE_ORDER, SUBJECT, enrol_new_runs, trim_queue
from demur.judge.prompts import Opinion, Question
from demur.projects.grading_judge import set_grading_model
from demur.rules.instants import now
from demur.rules.vocabulary import JudgeTask, Outcome
from demur.settings import Settings
from demur.storage.bodies import load_bodies
from demur.storage.dialect import insert_unless_present
from demur.storage.store import Store, Tx, lock_project
from demur.storage.tables import Project, findings, runs
from demur.storage.tables.judge import Suggestion, SuggestionState, suggestions
from demur.storage.worker import Task

_MOST_FAILURES = 3
# How long a claim outlasts its call's timeout, to leave time for recording the reply.
_GRACE_SECONDS = 60

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Claim:
    row: Suggestion
    question: Question
    cached: Opinion | None


def tasks(store: Store, settings: Settings) -> dict[str, Task]:
    """With no judge set up, there is no thread at all."""
    judge = Judge.configured(settings)
    return {"judge": partial(work, store, judge)} if judge else {}


def work(store: Store, judge: Judge) -> bool:
    appointed = set_grading_model(store, judge.model, judge.configured_at)
    enrolled = enrol_new_runs(store, judge.model, judge.settings.judge_sample_rate)
    if enrolled:
        trim_queue(store, judge.model, judge.settings.judge_daily_budget)
    return _ask_next(store, judge) or enrolled or appointed


def _ask_next(store: Store, judge: Judge) -> bool:
    budget = judge.settings.judge_daily_budget
    due = (
        sa.select(Suggestion)
        .where(suggestions.c.model == judge.model, suggestions.c.due_at <= now())
        .order_by(*QUEUE_ORDER)
        .limit(1)
    )
    with store.read() as session:
        # An idle worker should not take SQLite's write lock just to look.
        if not (
            meter.may_call(meter.read_meter(session, judge.model), budget) and session.scalar(due)
        ):
            return False
    with store.write() as session:
        shared = meter.lock_meter(session, judge.model)
        row = session.scalar(due.with_for_update(skip_locked=True))
        if row is None or not meter.may_call(shared, budget):
            return False
        claim = _claim(session, judge, row)
        if claim and not claim.cached:
            meter.count_call(shared)
    if claim:
        _settle(store, judge, claim)
    return True


def _claim(session: Session, judge: Judge, row: Suggestion) -> _Claim | None:
    """None if there turns out to be nothing to ask."""
    about = _grading_question if row.subject == JudgeTask.GRADE else _question
    question = about(Tx(session, session.get_one(Project, row.project_id)), row)
    if question is None:
        session.delete(row)
        return None
    try:
        judge.check_length(question)
    except UnusableError as error:
        _note_failure(row, error)
        return None
    row.due_at = now() + timedelta(seconds=judge.settings.judge_timeout + _GRACE_SECONDS)
    row.digest = judge.digest(question)
    return _Claim(row, question, _cached(session, row))


def _question(tx: Tx, row: Suggestion) -> Question | None:
    """About the run as it is now: it may have been labelled, or have grown, while it waited."""
    body = load_bodies(tx, [row.run_id]).get(row.run_id)
    query = sa.select(SUBJECT, runs.c.revision).where(runs.c.id == row.run_id)
    subject, revision = tx.session.execute(query).first() or (None, 0)
    if body is None or subject is None:
        return None
    row.subject, row.revision = subject, revision
    ask = prompts.about_refusal if subject == JudgeTask.REFUSAL else prompts.about_answer
    return ask(body.transcript, body.posted)


def _grading_question(tx: Tx, row: Suggestion) -> Question | None:
    """Against the reference as it is now: the re-grading after an edit may still be queued."""
    found, bodies = load_runs(tx, [row.run_id]), load_bodies(tx, [row.run_id])
    if not (found and bodies):
        return None
    [run] = found
    outcomes = {row.run_id: Outcome(run["outcome"])}
    golden_match = match_runs(tx, found, outcomes, fill_inputs=False)[row.run_id]
    if reference := reference_digest(golden_match):
        row.reference, row.revision = reference, run["revision"]
    return prompts.about_grade(bodies[row.run_id].transcript, golden_match)


def _cached(session: Session, row: Suggestion) -> Opinion | None:
    """The cache is the other runs' own rows, so deleting a run also deletes its entry."""
    query = sa.select(suggestions.c.opinion, suggestions.c.reason).where(
        suggestions.c.project_id == row.project_id,
        suggestions.c.digest == row.digest,
        suggestions.c.state == SuggestionState.GIVEN.value,
    )
    found = session.execute(query.limit(1)).first()
    return Opinion(*found) if found else None


def _settle(store: Store, judge: Judge, claim: _Claim) -> None:
    outcome = (
        JudgeReply(claim.cached, Cost()) if claim.cached else _call(store, judge, claim.question)
    )
    with _still_claimed(store, claim.row) as (tx, row):
        if row and isinstance(outcome, JudgeReply):
            row.cached = claim.cached is not None
            _note_reply(tx, row, outcome)
        elif row and isinstance(outcome, JudgeError):
            _note_failure(row, outcome)


def _call(store: Store, judge: Judge, question: Question) -> JudgeReply | JudgeError:
    outcome: JudgeReply | JudgeError
    try:
        outcome = judge.ask(question)
    except JudgeError as error:
        logger.warning("The judge gave no opinion. %s", error)
        outcome = error
    with store.write() as session:
        shared = meter.lock_meter(session, judge.model)
        if isinstance(outcome, JudgeReply):
            meter.recover(shared)
        elif isinstance(outcome, UnusableError):
            meter.count_unusable(shared, str(outcome))
        else:
            asked_for = outcome.retry_after if isinstance(outcome, UnreachableError) else 0
            meter.back_off(shared, str(outcome), asked_for)
    return outcome


@contextmanager
def _still_claimed(store: Store, claimed: Suggestion) -> Iterator[tuple[Tx, Suggestion | None]]:
    """During the call the run may have been erased, or a lapsed claim taken by another replica."""
    same = (suggestions.c.id == claimed.id) & (suggestions.c.due_at == claimed.due_at)
    with store.write() as session:
        tx = lock_project(session, session.get_one(Project, claimed.project_id))
        yield tx, session.scalar(sa.select(Suggestion).where(same).with_for_update())


def _note_reply(tx: Tx, row: Suggestion, reply: JudgeReply) -> None:
    row.sqlmodel_update(asdict(reply.cost))
    row.state, row.given_at, row.due_at, row.error = SuggestionState.GIVEN, now(), None, None
    row.opinion, row.reason = reply.opinion.verdict, reply.opinion.reason
    if row.subject == JudgeTask.GRADE:
        grading.regrade(tx, [row.run_id])
    if row.opinion == prompts.UNSUPPORTED:
        finding = asdict(prompts.unsupported_answer(row.model, reply.opinion.reason))
        place = {"project_id": row.project_id, "run_id": row.run_id, "created_at": now()}
        insert_unless_present(tx.session, findings, finding | place)


def _note_failure(row: Suggestion, error: JudgeError) -> None:
    """An outage does not count as a failure of the run, so a long outage loses no runs."""
    row.error, row.due_at = str(error), now()
    if not isinstance(error, UnreachableError):
        row.failures += 1
    if isinstance(error, UnusableError):
        row.sqlmodel_update(asdict(error.cost))
    if isinstance(error, UnusableError) or row.failures >= _MOST_FAILURES:
        row.state, row.due_at = SuggestionState.FAILED, None
