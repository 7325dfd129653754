"""The figures for all the runs that pass a filter."""

from collections import Counter
from dataclasses import dataclass, replace

import sqlalchemy as sa

from demur.metrics.estimates.inclusion import SAMPLED_POOLS
from demur.metrics.figures import Figures, FigureTable, LabelsWorth
from demur.metrics.provisional import Provisional, read_provisional
from demur.queries.conditions import Condition, run_conditions
from demur.rules.filters import RunFilters
from demur.rules.health import Health, HealthWarning, assess, find_warnings
from demur.rules.rates import RETRIEVAL_MISS
from demur.rules.support import Counts, Side
from demur.rules.vocabulary import UNSURE, VerdictSource
from demur.storage.dialect import is_word
from demur.storage.store import Tx
from demur.storage.tables import DrawState, draws, labels, retractions, runs, second_reviews

# It gives a likely range of about ten points either way.
LABELS_FOR_A_FIGURE = 50

_IS_CLOSED = draws.c.state != DrawState.LEASED.value
_IS_UNSURE = draws.c.id.in_(
    sa.select(labels.c.draw_id).where(
        is_word(labels.c.verdict, UNSURE), ~sa.exists().where(retractions.c.label_id == labels.c.id)
    )
)


@dataclass(frozen=True)
class Sample:
    """The unjudged runs that the queue drew. Estimates take the last two to be like the rest."""

    drawn: int
    skipped: int
    unsure: int


@dataclass(frozen=True)
class ReviewCounts:
    skipped: int
    unsure: int
    awaiting_second_review: int
    judge_graded: int


@dataclass(frozen=True, kw_only=True)
class Assessment(Figures):
    health: Health
    provisional: Provisional | None = None
    labels_worth: LabelsWorth | None = None

    @property
    def labels_to_first_figure(self) -> int:
        wanted = LABELS_FOR_A_FIGURE - self.refusal_accuracy.denominator
        return max(min(wanted, self.unjudged(Side.REFUSALS)), 0)


@dataclass(frozen=True)
class Metrics(Assessment):
    sample: Sample
    awaiting_second_review: int
    # The answers whose verdict is the judge's.
    judge_graded: int


def read_metrics(tx: Tx, filters: RunFilters) -> Metrics:
    review = read_review_counts(tx, filters)
    return Metrics(
        **vars(read_assessment(tx, filters, FigureTable(tx, filters))),
        sample=Sample(count_draws(tx, filters), review.skipped, review.unsure),
        awaiting_second_review=review.awaiting_second_review,
        judge_graded=review.judge_graded,
    )


def read_assessment(tx: Tx, filters: RunFilters, table: FigureTable) -> Assessment:
    """`table` has one cell: the runs that pass the filters."""
    fields = table.fields()
    figures = Figures(**fields)
    accuracy = figures.reading("refusal_accuracy")
    health = assess(
        accuracy.value,
        accuracy.sample_size,
        tx.project.bands,
        "estimated" if accuracy.estimated else "measured",
    )
    has_figure = accuracy.estimated and accuracy.rate.denominator >= LABELS_FOR_A_FIGURE
    return Assessment(
        **fields,
        health=replace(health, warnings=warnings_of(figures)),
        provisional=read_provisional(tx, filters, figures, has_figure=has_figure),
        labels_worth=table.labels_worth(),
    )


def read_review_counts(tx: Tx, filters: RunFilters) -> ReviewCounts:
    passes = sa.exists().where(runs.c.id == second_reviews.c.run_id, *run_conditions(tx, filters))
    sealed = tx.value(sa.select(sa.func.count()).where(second_reviews.c.sealed, passes))
    return ReviewCounts(
        skipped=_count_draws(tx, filters, is_word(draws.c.state, DrawState.SKIPPED)),
        unsure=_count_draws(tx, filters, _IS_CLOSED, _IS_UNSURE),
        awaiting_second_review=sealed,
        judge_graded=count_judge_graded(tx, filters),
    )


def count_judge_graded(tx: Tx, filters: RunFilters) -> int:
    if tx.project.grading_model is None:
        return 0
    by_judge = (
        runs.c.golden_item_id.is_not(None),
        runs.c.verdict_source == VerdictSource.JUDGE.value,
    )
    return int(tx.value(sa.select(sa.func.count()).where(*run_conditions(tx, filters), *by_judge)))


def counts_of(figures: Figures) -> Counts:
    counts: Counts = Counter({RETRIEVAL_MISS: figures.retrieval_misses})
    counts.update(figures.outcomes)
    counts.update(figures.verdicts)
    return counts


def warnings_of(figures: Figures) -> list[HealthWarning]:
    parts, recall = figures.unanswered_parts(), figures.reading("refusal_recall")
    is_estimated = figures.reading("unanswered_rate").estimated
    return find_warnings(
        counts_of(figures),
        parts[1] if parts and is_estimated else None,
        recall.value if recall.estimated else None,
    )


def count_draws(tx: Tx, filters: RunFilters) -> int:
    return _count_draws(tx, filters, _IS_CLOSED)


def _count_draws(tx: Tx, filters: RunFilters, *conditions: Condition) -> int:
    query = (
        sa.select(sa.func.count())
        .select_from(draws)
        .where(draws.c.project_id == tx.project.id, draws.c.pool.in_(map(str, SAMPLED_POOLS)))
        .where(*conditions)
        .where(sa.exists().where(runs.c.id == draws.c.run_id, *run_conditions(tx, filters)))
    )
    return int(tx.value(query))
