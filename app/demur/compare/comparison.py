"""One set of runs against another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import sqlalchemy as sa

from demur.compare import conclusions
from demur.compare.conclusions import Conclusion, Failure, Shift
from demur.compare.paired import (
    ERROR_RATE,
    SHARE_RIGHT,
    ItemPair,
    Paired,
    count,
    count_flips,
    paired_rate,
)
from demur.compare.pairs import read_pairs
from demur.errors import InvalidInputError
from demur.metrics.summary import Metrics, read_metrics
from demur.queries.conditions import facet_conditions, resolve_latest, time_extent
from demur.queries.counts import count_by
from demur.rules.filters import NOT_SET, RunFilters
from demur.rules.instants import EPOCH
from demur.rules.rates import FORMULAS, RETRIEVAL_MISS, WORST_CASES, Rate, Reading, difference
from demur.rules.vocabulary import Dimension, Outcome, Source
from demur.storage.store import Tx
from demur.storage.tables import rollups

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
    failures: list[Failure]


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


def compare(tx: Tx, a: Arm, b: Arm) -> tuple[Comparison, list[ItemPair]]:
    """Paired if at least half of the smaller side's judged runs are on shared items."""
    before, after = read_metrics(tx, a.filters), read_metrics(tx, b.filters)
    pairs, shared = read_pairs(tx, a.filters, b.filters)
    paired = count_flips(pairs)
    judged = min(sum(side.verdicts.values()) for side in (before, after))
    overlap = any(pair.rated.a for pair in pairs) and (paired.items > 0 or judged == 0)
    is_paired = overlap and shared * 2 >= judged
    if is_paired:
        shifts, misses = paired_shifts(pairs), _paired_misses(pairs)
        *_, share_right = paired_rate(pairs, SHARE_RIGHT)
        conclusion = conclusions.conclude_paired(paired, share_right, shifts)
    else:
        misses = (before.retrieval_misses, after.retrieval_misses)
        shifts = {
            name: conclusions.unpaired_shift(
                name, before.reading(name), after.reading(name), misses
            )
            for name in FORMULAS
        }
        conclusion = conclusions.conclude_unpaired(shifts)
    errors = _compare_errors(before, after, pairs if is_paired else [])
    failures = [each for each in (errors, conclusions.retrieval_failure(shifts, misses)) if each]
    conclusion = conclusions.adjust_for_failures(conclusion, failures)
    flips = paired if is_paired else None
    words = conclusions.sentence(conclusion, a.name, b.name, flips, shifts, failures)
    basis: Literal["paired", "unpaired"] = "paired" if is_paired else "unpaired"
    return Comparison(before, after, paired, basis, shifts, conclusion, words, failures), pairs


def paired_shifts(pairs: Sequence[ItemPair]) -> dict[str, Shift]:
    """Each rate on the shared items."""
    shifts, misses = {}, _paired_misses(pairs)
    for name, formula in FORMULAS.items():
        a, b, change = found = paired_rate(pairs, formula)
        worst_a, worst_b, worst = (
            paired_rate(pairs, WORST_CASES[name]) if name in WORST_CASES else found
        )
        readings = _reading(a, worst_a), _reading(b, worst_b)
        shifts[name] = conclusions.shift(name, *readings, (change, worst), misses)
    return shifts


def _reading(rate: Rate, worst: Rate) -> Reading:
    return replace(Reading.of(rate), worst=None if worst == rate else Reading.of(worst))


def _paired_misses(pairs: Sequence[ItemPair]) -> tuple[int, int]:
    return (
        sum(count(pair.judged.a, [RETRIEVAL_MISS]) for pair in pairs),
        sum(count(pair.judged.b, [RETRIEVAL_MISS]) for pair in pairs),
    )


def _compare_errors(a: Metrics, b: Metrics, pairs: Sequence[ItemPair]) -> Failure | None:
    """Compare error rates: paired, unless most errors are on items that are not shared."""
    errors = [side.outcomes[Outcome.ERROR] for side in (a, b)]
    if 2 * sum(count([*pair.a, *pair.b], [Outcome.ERROR]) for pair in pairs) > sum(errors):
        return conclusions.error_failure(*paired_rate(pairs, ERROR_RATE))
    before, after = map(conclusions.error_rate, errors, (a.refusal_rate, b.refusal_rate))
    return conclusions.error_failure(before, after, difference(before, after))


def values_of(tx: Tx, filters: RunFilters, by: Dimension) -> list[str]:
    """The values that can be compared, at any date, the most recently used first."""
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
