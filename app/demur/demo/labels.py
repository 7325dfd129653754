"""Invented labels, recorded as the queue would have drawn them at the end of each day."""

import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from demur import grading
from demur.demo.traffic import Invented
from demur.queries.conditions import run_conditions
from demur.review.pools import MEMBERS
from demur.rules.filters import RunFilters
from demur.rules.vocabulary import Selection, Source, Verdict
from demur.storage.store import Tx
from demur.storage.tables import Draw, DrawState, Label, Pool, runs

_REVIEWER = "demo-reviewer"
_SECOND_REVIEWER = "demo-second-reviewer"
_SHARE_REVIEWED_TWICE = 0.06
_SHARE_DISPUTED = 0.08
_OTHER_VIEW = {
    Verdict.TRUE_REFUSAL.value: Verdict.FALSE_REFUSAL,
    Verdict.FALSE_REFUSAL.value: Verdict.TRUE_REFUSAL,
    Verdict.MISSED_REFUSAL.value: Verdict.WRONG_ANSWER,
}
_LABELS_A_DAY = {Pool.UNJUDGED: 8, Pool.UNJUDGED_ANSWERS: 2}


def review(
    tx: Tx, days: Sequence[datetime], invented: Sequence[Invented], rng: random.Random
) -> None:
    truth = {each.run["id"]: each for each in invented}
    drawn = [found for start in days for found in _draws_of_day(tx, start, rng)]
    tx.session.add_all(draw for draw, _ in drawn)
    tx.session.flush()
    first = [_label(draw, truth[name]) for draw, name in drawn]
    twice = rng.sample(first, round(len(first) * _SHARE_REVIEWED_TWICE))
    second = [_second_opinion(label, rng) for label in twice]
    tx.session.add_all(sorted(first + second, key=lambda label: label.created_at))
    grading.regrade(tx, [draw.run_id for draw, _ in drawn])


def _draws_of_day(tx: Tx, start: datetime, rng: random.Random) -> Iterator[tuple[Draw, str]]:
    end = start + timedelta(days=1)
    filters = RunFilters(start=start, end=end, source=Source.LIVE)
    last_run_id = tx.value(sa.select(sa.func.max(runs.c.id)))
    for pool, count in _LABELS_A_DAY.items():
        query = sa.select(runs.c.id, runs.c.external_id).order_by(runs.c.id)
        members = tx.rows(query.where(*run_conditions(tx, filters), MEMBERS[pool]))
        for taken, run in enumerate(rng.sample(members, count)):
            at = end - timedelta(seconds=10 * (count - taken))
            draw = Draw(
                project_id=tx.project.id,
                run_id=run.id,
                reviewer=_REVIEWER,
                pool=pool,
                filters=filters.given(),
                pool_size=len(members) - taken,
                last_run_id=last_run_id,
                state=DrawState.LABELLED,
                drawn_at=at,
                expires_at=at,
                closed_at=at,
            )
            yield draw, run.external_id


def _label(draw: Draw, run: Invented) -> Label:
    return Label(
        project_id=draw.project_id,
        external_id=f"demo-{draw.id}",
        run_id=draw.run_id,
        reviewer=draw.reviewer,
        verdict=str(run.verdict),
        reason_code=run.cause,
        selection=Selection.DRAWN,
        draw_id=draw.id,
        created_at=draw.drawn_at,
    )


def _second_opinion(first: Label, rng: random.Random) -> Label:
    differs = rng.random() < _SHARE_DISPUTED
    return Label(
        project_id=first.project_id,
        external_id=f"{first.external_id}-second",
        run_id=first.run_id,
        reviewer=_SECOND_REVIEWER,
        verdict=_OTHER_VIEW.get(first.verdict, first.verdict) if differs else first.verdict,
        selection=Selection.PICKED,
        created_at=first.created_at,
    )
