"""Building the strata: how each run came to be judged, and its inclusion probability."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from demur.metrics.estimates.cells import Cells
from demur.metrics.estimates.estimator import Strata, Stratum, is_close_call
from demur.metrics.estimates.inclusion import SAMPLED_POOLS, InclusionProbabilities, read_inclusion
from demur.metrics.estimates.reviewed_runs import Reviewed, read_reviewed
from demur.metrics.estimates.unjudged_runs import read_unreached, read_waiting, step_for
from demur.queries.counts import Cell
from demur.rules.filters import RunFilters
from demur.rules.rates import RETRIEVAL_MISS, Tally
from demur.rules.support import Counts, unjudged
from demur.rules.vocabulary import Verdict
from demur.storage.store import Tx
from demur.storage.tables import Pool

# Up to this many unjudged runs, those that no draw could have chosen are counted exactly.
# With more that would slow every page, so it is done only if a sample's count is near the limit.
_MOST_COUNTED = 32_000
_FEW_UNREACHED = 1000


class _Waiting(NamedTuple):
    """Unjudged runs that share a suggestion, with the harmonic mean of their probabilities."""

    runs: float
    probability: float = 0
    suggestion: str | None = None


def plain_strata(counted: Tally) -> Strata:
    """With no sample, each verdict counts once and the rest is unknown."""
    return _add_unjudged(_add_unreviewed(Strata(), counted), counted, {})


def read_strata(
    tx: Tx,
    filters: RunFilters,
    by: Sequence[str],
    edges: Sequence[datetime],
    tallies: Mapping[Cell, Tally],
) -> dict[Cell, Strata]:
    """For the cells that hold a reviewed run: the others have no sample.

    The edges must take in every run that passes the filters.
    """
    if (inclusion := read_inclusion(tx)) is None:
        return {}
    cells = Cells(filters, by, edges)
    strata = _place(read_reviewed(tx, filters, inclusion), cells)
    for cell, its in strata.items():
        _add_unreviewed(its, tallies[cell])
    found: defaultdict[Cell, dict[Pool, list[_Waiting]]] = defaultdict(dict)
    for pool in inclusion.draws:
        sampled = {c: _of_pool(its, pool) for c, its in strata.items() if _of_pool(its, pool).drawn}
        if sampled:
            waiting = {cell: _waiting(counted, pool) for cell, counted in tallies.items()}
            for cell, groups in _read_probabilities(
                tx, filters, cells, pool, sampled, waiting, inclusion
            ).items():
                found[cell][pool] = groups
    return {cell: _add_unjudged(its, tallies[cell], found[cell]) for cell, its in strata.items()}


def count_drawn(
    tx: Tx, filters: RunFilters, edges: Sequence[datetime]
) -> defaultdict[Cell, Counts]:
    """For each period, the verdicts of the unjudged runs that the queue drew."""
    counts: defaultdict[Cell, Counts] = defaultdict(Counter)
    if not keeps_samples_random(filters) or (inclusion := read_inclusion(tx)) is None:
        return counts
    drawn = read_reviewed(tx, filters, inclusion).drawn
    for cell, (pool, kind, _), weights in drawn.split(Cells(filters, (), edges)):
        if pool in SAMPLED_POOLS:
            counts[cell][kind] += len(weights)
            if kind == RETRIEVAL_MISS:
                counts[cell][Verdict.TRUE_REFUSAL] += len(weights)
    return counts


def keeps_samples_random(filters: RunFilters) -> bool:
    """Labelling moves runs in and out of some filters, so under them no sample is random."""
    return not filters.reason_code and not filters.selects_by_verdict


def _of_pool(strata: Strata, pool: Pool) -> Stratum:
    return strata.sides[SAMPLED_POOLS[pool]] if pool in SAMPLED_POOLS else strata.ungraded


def _waiting(counted: Tally, pool: Pool) -> int:
    if pool in SAMPLED_POOLS:
        return unjudged(counted.counts, SAMPLED_POOLS[pool])
    return counted.counts[Verdict.UNGRADED_ANSWER]


def _place(reviewed: Reviewed, cells: Cells) -> dict[Cell, Strata]:
    strata: defaultdict[Cell, Strata] = defaultdict(Strata)
    for cell, (pool, kind, suggestion), weights in reviewed.drawn.split(cells):
        _of_pool(strata[cell], pool).add_drawn(kind, weights, suggestion)
    for cell, (pool, kind, suggestion), probabilities in reviewed.picked.split(cells):
        stratum = _of_pool(strata[cell], pool)
        for (probability, since), count in Counter(probabilities).items():
            stratum.add_known(kind, count, probability, since, suggestion)
    return strata


def _add_unreviewed(strata: Strata, counted: Tally) -> Strata:
    """Add the judged runs that are not in the strata yet."""
    placed = [dict(stratum.judged) for stratum in strata.sides.values()]
    for side, stratum in strata.sides.items():
        for kind in side.kinds:
            if count := counted.only(kind) - sum([its.get(kind, 0) for its in placed]):
                stratum.add_known(kind, count)
    return strata


def _add_unjudged(strata: Strata, counted: Tally, found: Mapping[Pool, list[_Waiting]]) -> Strata:
    for pool in (*SAMPLED_POOLS, Pool.UNGRADED_ANSWERS):
        for group in found.get(pool) or [_Waiting(_waiting(counted, pool))]:
            _of_pool(strata, pool).add_unjudged(*group)
    return strata


def _read_probabilities(
    tx: Tx,
    filters: RunFilters,
    cells: Cells,
    pool: Pool,
    sampled: Mapping[Cell, Stratum],
    waiting: Mapping[Cell, int],
    inclusion: InclusionProbabilities,
) -> dict[Cell, list[_Waiting]]:
    """For each cell, its unjudged runs by their suggestion, and those that no draw reached."""
    total = sum(waiting.values())
    step, is_large = step_for(tx, pool, total, inclusion), total > _MOST_COUNTED
    read: defaultdict[Cell, defaultdict[str | None, list[float]]]
    read, missed = defaultdict(lambda: defaultdict(list)), Counter[Cell]()
    found = read_waiting(tx, filters, pool, step, is_large, inclusion)
    for cell, (is_reached, suggestion), weights in found.split(cells):
        if is_reached:
            read[cell][suggestion] += weights
        else:
            missed[cell] += len(weights)
    seen = {cell: sum(map(len, read[cell].values())) for cell in sampled}
    unreached = {c: round(waiting[c] * missed[c] / max(missed[c] + seen[c], 1)) for c in sampled}
    if step > 1 and (
        unsure := [
            cell
            for cell, judged in sampled.items()
            if not is_large or is_close_call(unreached[cell], judged.size + waiting[cell], step)
        ]
    ):
        # If they are few in all, one read serves every table of the same runs.
        spans = cells.spans(unsure) if missed.total() * step > _FEW_UNREACHED else ()
        exact = Counter[Cell]()
        for cell, _, weights in read_unreached(tx, filters, pool, spans, inclusion).split(cells):
            exact[cell] += len(weights)
        unreached |= {cell: exact[cell] for cell in unsure}
    groups = {}
    for cell, stratum in sampled.items():
        reached = waiting[cell] - unreached[cell]
        groups[cell] = [_Waiting(unreached[cell]), *_scaled(read[cell], reached, stratum)]
        stratum.suggested_variance = max(1 / max(seen[cell], 1) - 1 / max(reached, 1), 0)
    return groups


def _scaled(
    weights: Mapping[str | None, Sequence[float]], reached: int, stratum: Stratum
) -> list[_Waiting]:
    """Scale the unjudged runs that were read up to all. If none was, take them as the drawn."""
    if not (seen := sum(map(len, weights.values()))):
        return [_Waiting(reached, stratum.labels / sum(each.weight for each in stratum.drawn))]
    return [
        _Waiting(len(its) * reached / seen, len(its) / sum(its), suggestion)
        for suggestion, its in weights.items()
    ]
