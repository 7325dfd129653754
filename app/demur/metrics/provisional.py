"""A provisional refusal accuracy, from a machine's unchecked suggestions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import sqlalchemy as sa

from demur.metrics.estimates.suggestions import (
    ITEM_OPINION,
    has_item_opinions,
    latest_judge,
    suggestion_column,
)
from demur.metrics.figures import Figures
from demur.queries.conditions import run_conditions
from demur.queries.sampling import in_sample
from demur.rules.filters import RunFilters
from demur.rules.support import Side
from demur.rules.vocabulary import REFUSALS, Verdict
from demur.storage.store import Tx
from demur.storage.tables import runs
from demur.storage.tables.embeddings import ItemOpinion

_MOST_READ = 5000
_FEWEST_SUGGESTIONS = 20
# The judge reads the newest first, so what it has not got to is unlike the rest.
_LEAST_ANSWERED = 0.9
_PARTS = 5
# Questions that have a close golden item are not typical, so few may be without.
_LEAST_SETTLED_BY_ITEMS = 0.8
_MOST_READ_FOR_ITEMS = 2000

Source = Literal["judge", "similar_items"]


@dataclass(frozen=True)
class Provisional:
    """`runs` is how many suggestions it rests on. No alert or gate uses it."""

    refusal_accuracy: float
    source: Source
    runs: int


def read_provisional(
    tx: Tx, filters: RunFilters, figures: Figures, *, has_figure: bool
) -> Provisional | None:
    """Verdicts count where there are any, and the suggestions stand for the other refusals."""
    unjudged = figures.unjudged(Side.REFUSALS)
    if unjudged < _FEWEST_SUGGESTIONS:
        return None
    source: Source = "judge"
    given = _by_judge(tx, filters, unjudged) if latest_judge(tx) else []
    if not (given or has_figure) and has_item_opinions(tx):
        source, given = "similar_items", _by_items(tx, filters, unjudged)
    if len(given) < _FEWEST_SUGGESTIONS:
        return None
    judged = figures.refusal_accuracy
    right = judged.numerator + unjudged * given.count(Verdict.TRUE_REFUSAL) / len(given)
    return Provisional(right / (judged.denominator + unjudged), source, len(given))


def _by_judge(tx: Tx, filters: RunFilters, unjudged: int) -> list[str]:
    """Empty unless they are a fair sample."""
    rows = tx.rows(
        _unjudged_refusals(tx, filters, _MOST_READ / unjudged)
        .add_columns(suggestion_column(tx), suggestion_column(tx, "state"))
        .order_by(runs.c.started_at, runs.c.id)
    )
    given = [opinion for opinion, _ in rows if opinion]
    asked = sum(state is not None for _, state in rows)
    is_even = _is_evenly_spread([opinion is not None for opinion, _ in rows])
    return given if is_even and len(given) >= _LEAST_ANSWERED * asked else []


def _by_items(tx: Tx, filters: RunFilters, unjudged: int) -> list[str]:
    """Empty unless most are settled. An item that cannot rule out a retrieval miss settles none."""
    sample = _unjudged_refusals(tx, filters, _MOST_READ_FOR_ITEMS / unjudged)
    opinions = tx.values(sample.add_columns(ITEM_OPINION))
    given = [it for it in opinions if it in (ItemOpinion.TRUE_REFUSAL, ItemOpinion.FALSE_REFUSAL)]
    return given if len(given) >= _LEAST_SETTLED_BY_ITEMS * len(opinions) else []


def _unjudged_refusals(tx: Tx, filters: RunFilters, share: float) -> sa.Select[Any]:
    return (
        sa.select()
        .select_from(runs)
        .where(*run_conditions(tx, filters), *in_sample(share))
        .where(runs.c.outcome.in_(map(str, REFUSALS)), runs.c.verdict == "")
    )


def _is_evenly_spread(is_covered: Sequence[bool]) -> bool:
    """Whether each part of the period is covered at least half as well as the whole."""
    edges = [len(is_covered) * n // _PARTS for n in range(_PARTS + 1)]
    least = sum(is_covered) / _PARTS / 2
    return all(sum(is_covered[start:end]) >= least for start, end in pairwise(edges))
