"""The figures for all the runs that pass a filter."""

from dataclasses import dataclass

import sqlalchemy as sa

from demur.metrics.figures import Figures, FigureTable
from demur.metrics.reach import SAMPLED_POOLS
from demur.rules.filters import RunFilters
from demur.rules.health import Health, assess
from demur.rules.vocabulary import UNSURE
from demur.storage.selection import run_conditions
from demur.storage.store import Tx
from demur.storage.tables import DrawState, draws, labels, retractions, runs, second_reviews


@dataclass(frozen=True)
class Sample:
    """The unjudged runs that the queue drew. Estimates take the last two to be like the rest."""

    drawn: int
    skipped: int
    unsure: int


@dataclass(frozen=True)
class Metrics(Figures):
    health: Health
    sample: Sample
    awaiting_second_review: int


def read_metrics(tx: Tx, filters: RunFilters) -> Metrics:
    fields = FigureTable(tx, filters).fields()
    accuracy = Figures(**fields).reading("refusal_accuracy")
    health = assess(
        accuracy.value,
        accuracy.sample_size,
        tx.project.bands,
        "estimated" if accuracy.estimated else "measured",
    )
    passes = sa.exists().where(runs.c.id == second_reviews.c.run_id, *run_conditions(tx, filters))
    sealed = tx.value(sa.select(sa.func.count()).where(second_reviews.c.sealed, passes))
    return Metrics(
        **fields, health=health, sample=_read_sample(tx, filters), awaiting_second_review=sealed
    )


def _read_sample(tx: Tx, filters: RunFilters) -> Sample:
    retracted = sa.exists().where(retractions.c.label_id == labels.c.id)
    unsure = sa.exists().where(
        labels.c.draw_id == draws.c.id, labels.c.verdict == UNSURE, ~retracted
    )
    count = sa.func.count()
    query = (
        sa.select(
            count, count.filter(draws.c.state == DrawState.SKIPPED.value), count.filter(unsure)
        )
        .select_from(draws)
        .where(draws.c.project_id == tx.project.id, draws.c.pool.in_(map(str, SAMPLED_POOLS)))
        .where(draws.c.state != DrawState.LEASED.value)
        .where(sa.exists().where(runs.c.id == draws.c.run_id, *run_conditions(tx, filters)))
    )
    return Sample(*tx.rows(query)[0])
