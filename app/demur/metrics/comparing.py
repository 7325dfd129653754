"""One set of runs against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from demur.errors import InvalidInputError
from demur.metrics.pairs import read_pairs
from demur.metrics.summary import Metrics, read_metrics
from demur.rules import conclusions
from demur.rules.conclusions import Conclusion, Shift
from demur.rules.filters import NOT_SET, RunFilters
from demur.rules.instants import EPOCH
from demur.rules.paired import (
    SHARE_RIGHT,
    Pair,
    Paired,
    count,
    count_flips,
    paired_rate,
    paired_rates,
)
from demur.rules.rates import FORMULAS, Reading
from demur.rules.vocabulary import Dimension, Source, Verdict
from demur.rules.wording import UPPER_BOUNDS
from demur.storage.selection import facet_conditions, resolve_latest, time_extent
from demur.storage.store import Tx
from demur.storage.tables import rollups
from demur.storage.tallies import count_by

_MOST_VALUES = 200


class SameSidesError(InvalidInputError):
    pass


@dataclass(frozen=True)
class Arm:
    """One side of a comparison."""

    name: str
    filters: RunFilters


@dataclass(frozen=True)
class Comparison:
    a: Metrics
    b: Metrics
    paired: Paired
    basis: Literal["paired", "unpaired"]
    rates: dict[str, Shift]
    conclusion: Conclusion
    sentence: str


def arms(tx: Tx, filters: RunFilters, by: Dimension, a: str, b: str) -> tuple[Arm, Arm]:
    """The two values take the place of any filter on the same field."""
    first, second = _arm(tx, filters, by, a, "a"), _arm(tx, filters, by, b, "b")
    if first == second:
        raise SameSidesError.because("must not be the same as a", "b")
    return first, second


def _arm(tx: Tx, filters: RunFilters, by: Dimension, value: str, field: str) -> Arm:
    if by != Dimension.SOURCE:
        narrowed = resolve_latest(tx, filters.replace(**{by.value: [value]}))
        return Arm(getattr(narrowed, by)[0], narrowed)
    if value == Source.LIVE:
        return Arm("Live", filters.replace(source=Source.LIVE, eval_id=[]))
    if value == Source.EVAL:
        # An eval has an environment of its own.
        return Arm("Eval", resolve_latest(tx, filters.replace(source=Source.EVAL, environment=[])))
    raise InvalidInputError.because(f"must be one of {', '.join(Source)}", field)


def compare(tx: Tx, a: Arm, b: Arm) -> tuple[Comparison, list[Pair]]:
    """Paired where the shared items are most of what was judged; a stray few speak for little."""
    before, after = read_metrics(tx, a.filters), read_metrics(tx, b.filters)
    # A task id is not indexed, and means nothing from an eval to live traffic.
    pairs, shared = read_pairs(tx, a.filters, b.filters, tasks=a.filters.source == b.filters.source)
    paired = count_flips(pairs)
    judged = min(sum(side.verdicts.values()) for side in (before, after))
    is_paired = bool(pairs) and (paired.items > 0 or judged == 0) and shared * 2 >= judged
    if is_paired:
        shifts = paired_shifts(pairs)
        *_, share_right = paired_rate([pair.judged() for pair in pairs], SHARE_RIGHT)
        conclusion = conclusions.conclude_paired(paired, share_right, shifts)
    else:
        shifts = _unpaired_shifts(before, after)
        conclusion = conclusions.conclude_unpaired(shifts)
    words = conclusions.sentence(conclusion, a.name, b.name, paired if is_paired else None, shifts)
    basis: Literal["paired", "unpaired"] = "paired" if is_paired else "unpaired"
    return Comparison(before, after, paired, basis, shifts, conclusion, words), pairs


def paired_shifts(pairs: Sequence[Pair]) -> dict[str, Shift]:
    judged = [pair.judged() for pair in pairs]
    ungraded = any(count([*pair.a, *pair.b], [Verdict.UNGRADED_ANSWER]) for pair in judged)
    return {
        name: conclusions.shift(
            name,
            Reading.of(a),
            Reading.of(b),
            change,
            upper_bound=ungraded and name in UPPER_BOUNDS,
        )
        for name, (a, b, change) in paired_rates(pairs).items()
    }


def _unpaired_shifts(a: Metrics, b: Metrics) -> dict[str, Shift]:
    ungraded = any(side.verdicts[Verdict.UNGRADED_ANSWER] for side in (a, b))
    return {
        name: conclusions.unpaired_shift(
            name, a.reading(name), b.reading(name), upper_bound=ungraded and name in UPPER_BOUNDS
        )
        for name in FORMULAS
    }


def values_of(tx: Tx, filters: RunFilters, by: Dimension) -> list[str]:
    """What there is to compare, at any date, the most recently used first."""
    if by == Dimension.SOURCE:
        return list(Source)
    filters = filters.replace(**{"eval_id": [], by.value: []})
    column, last_hour = rollups.c[by.value], sa.func.max(rollups.c.started_at)
    query = (
        sa.select(column, last_hour)
        .where(*facet_conditions(tx, rollups, filters), rollups.c.hours == 1, rollups.c.runs > 0)
        .group_by(column)
        .order_by(last_hour.desc(), column.desc())
    )
    last_used = {value or NOT_SET: hour for value, hour in tx.rows(query.limit(_MOST_VALUES))}
    ever = filters.replace(start=None, end=None)
    for _, value in count_by(tx, ever.replace(doubtful_time=True), [by]):
        if (name := value or NOT_SET) in last_used:
            extent = time_extent(tx, ever.replace(**{by.value: [name]}))
            last_used[name] = (
                extent[1].replace(minute=0, second=0, microsecond=0) if extent else EPOCH
            )
    return sorted(
        last_used, key=lambda name: (name != NOT_SET, last_used[name], name), reverse=True
    )
