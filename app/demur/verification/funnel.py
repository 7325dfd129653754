"""The gate's figures: where requests ended, how right each check was, and what it all cost."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from demur.queries.conditions import Condition, run_conditions
from demur.rules.filters import RunFilters
from demur.rules.rates import Rate
from demur.rules.verification import CheckOutcome, GateCheck, Stage
from demur.rules.vocabulary import REFUSAL_VERDICTS, Verdict
from demur.storage.store import Tx
from demur.storage.tables import runs
from demur.storage.tables.verification import gate_calls, gate_results


@dataclass(frozen=True)
class CheckFigures:
    """`refusals` and their accuracy leave out superseded runs. The rest counts every call."""

    name: GateCheck
    ran: int
    failed: int
    errors: int
    refusals: int
    refusal_accuracy: Rate
    mean_latency_ms: float
    tokens: int


@dataclass(frozen=True)
class GateFigures:
    """`runs` and `funnel` count a request once; `calls`, latency and tokens count each attempt."""

    runs: int
    funnel: dict[Stage, int]
    calls: int
    median_latency_ms: float | None
    p95_latency_ms: float | None
    tokens: int
    checks: list[CheckFigures]


def has_gate_runs(tx: Tx) -> bool:
    return bool(tx.value(sa.select(sa.exists().where(gate_calls.c.project_id == tx.project.id))))


def read_gate_figures(tx: Tx, filters: RunFilters) -> GateFigures:
    # An explicit condition: with only the join, SQLite would scan every run.
    gated = sa.select(gate_calls.c.run_id).where(gate_calls.c.project_id == tx.project.id)
    every_call = run_conditions(tx, filters, with_superseded=True)
    every_call.append(runs.c.id.in_(gated.correlate(None)))
    ended = tx.rows(
        _calls(every_call, gate_calls.c.stage, runs.c.superseded, sa.func.count()).group_by(
            gate_calls.c.stage, runs.c.superseded
        )
    )
    funnel = Counter({stage: count for stage, superseded, count in ended if not superseded})
    calls = sum(count for *_, count in ended)
    checks = _checks(tx, every_call)
    return GateFigures(
        runs=funnel.total(),
        funnel={stage: funnel[stage] for stage in Stage},
        calls=calls,
        median_latency_ms=_latency(tx, every_call, calls * 0.5),
        p95_latency_ms=_latency(tx, every_call, calls * 0.95),
        tokens=sum(check.tokens for check in checks),
        checks=checks,
    )


def _calls(conditions: list[Condition], *columns: Any) -> sa.Select[Any]:
    return sa.select(*columns).select_from(gate_calls.join(runs)).where(*conditions)


def _latency(tx: Tx, conditions: list[Condition], rank: float) -> float | None:
    ordered = _calls(conditions, gate_calls.c.latency_ms).order_by(gate_calls.c.latency_ms)
    return tx.value(ordered.offset(math.ceil(rank) - 1).limit(1)) if rank else None


def _checks(tx: Tx, conditions: list[Condition]) -> list[CheckFigures]:
    """The checks that ran at least once, in the gate's order."""
    result = gate_results.c.result
    refused = (result == CheckOutcome.FAIL.value) & ~runs.c.superseded
    judged = refused & runs.c.verdict.in_(map(str, REFUSAL_VERDICTS))
    item = sa.case((judged, runs.c.golden_item_id))
    query = (
        sa.select(
            gate_results.c.name,
            sa.func.count().label("ran"),
            sa.func.count().filter(result == CheckOutcome.FAIL.value).label("failed"),
            sa.func.count().filter(result == CheckOutcome.ERROR.value).label("errors"),
            sa.func.count().filter(refused).label("refusals"),
            sa.func.count().filter(judged).label("judged"),
            sa.func.count().filter(judged, runs.c.verdict == Verdict.TRUE_REFUSAL).label("true"),
            (sa.func.count(item) - sa.func.count(item.distinct())).label("repeats"),
            sa.func.avg(gate_results.c.latency_ms).label("latency_ms"),
            sa.func.sum(gate_results.c.tokens).label("tokens"),
        )
        .select_from(gate_results.join(runs))
        .where(*conditions, result != CheckOutcome.SKIPPED.value)
        .group_by(gate_results.c.name)
    )
    found = {row.name: row for row in tx.rows(query)}
    return [_check_figures(name, found[name]) for name in GateCheck if name in found]


def _check_figures(name: GateCheck, row: Any) -> CheckFigures:
    counts = (row.ran, row.failed, row.errors, row.refusals)
    accuracy = Rate.of(row.true, row.judged, row.repeats)
    return CheckFigures(name, *counts, accuracy, row.latency_ms, int(row.tokens))
