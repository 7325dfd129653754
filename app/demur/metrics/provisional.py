"""A provisional refusal accuracy, from the judge's unchecked suggestions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import sqlalchemy as sa

from demur.metrics.estimates.suggestions import latest_judge, suggestion_column
from demur.metrics.figures import Figures
from demur.queries.conditions import run_conditions
from demur.queries.sampling import in_sample
from demur.rules.filters import RunFilters
from demur.rules.support import Side
from demur.rules.vocabulary import REFUSALS, Verdict
from demur.storage.store import Tx
from demur.storage.tables import runs

_MOST_READ = 5000
_FEWEST_SUGGESTIONS = 20
# The judge reads the newest first, so what it has not got to is unlike the rest.
_LEAST_ANSWERED = 0.9
_PARTS = 5


@dataclass(frozen=True)
class Provisional:
    """`runs` is how many suggestions it rests on. No alert or gate uses it."""

    refusal_accuracy: float
    source: Literal["judge"]
    runs: int


def read_provisional(tx: Tx, filters: RunFilters, figures: Figures) -> Provisional | None:
    """Verdicts count where there are any, and the suggestions stand for the other refusals."""
    unjudged = figures.unjudged(Side.REFUSALS)
    if unjudged < _FEWEST_SUGGESTIONS or latest_judge(tx) is None:
        return None
    rows = tx.rows(
        sa.select(suggestion_column(tx), suggestion_column(tx, "state"))
        .select_from(runs)
        .where(*run_conditions(tx, filters), *in_sample(min(_MOST_READ / unjudged, 1)))
        .where(runs.c.outcome.in_(map(str, REFUSALS)), runs.c.verdict == "")
        .order_by(runs.c.started_at, runs.c.id)
    )
    given = [opinion for opinion, _ in rows if opinion]
    asked = sum(state is not None for _, state in rows)
    if len(given) < max(_FEWEST_SUGGESTIONS, _LEAST_ANSWERED * asked):
        return None
    if not _is_evenly_spread([opinion is not None for opinion, _ in rows]):
        return None
    judged = figures.refusal_accuracy
    right = judged.numerator + unjudged * given.count(Verdict.TRUE_REFUSAL) / len(given)
    return Provisional(right / (judged.denominator + unjudged), "judge", len(given))


def _is_evenly_spread(is_covered: Sequence[bool]) -> bool:
    """Whether each part of the period is covered at least half as well as the whole."""
    edges = [len(is_covered) * n // _PARTS for n in range(_PARTS + 1)]
    least = sum(is_covered) / _PARTS / 2
    return all(sum(is_covered[start:end]) >= least for start, end in pairwise(edges))
