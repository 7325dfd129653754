"""The difference between an agent's evals and its live traffic."""

from dataclasses import dataclass

from demur.compare.comparison import Arm, Comparison, arms, compare, paired_shifts
from demur.compare.conclusions import Shift
from demur.queries.counts import count_by
from demur.rules.filters import NOT_SET, RunFilters
from demur.rules.vocabulary import Dimension, Source
from demur.storage.store import Tx


@dataclass(frozen=True)
class EvalGap:
    agents: list[str]
    # The filters that both sides share. `arms` has each side's own.
    filters: RunFilters
    arms: tuple[Arm, Arm]
    comparison: Comparison
    on_shared_items: dict[str, Shift]


def read_eval_gap(tx: Tx, filters: RunFilters) -> EvalGap | None:
    """Over the agents that have both, since one agent's evals say nothing of another's traffic."""
    tested, live = (_agents(tx, arm.filters) for arm in _arms(tx, filters))
    if not (agents := sorted(tested & live)):
        return None
    filters = filters.replace(agent=agents, source=None)
    sides = _arms(tx, filters)
    comparison, pairs = compare(tx, *sides)
    return EvalGap(agents, filters, sides, comparison, paired_shifts(pairs))


def _arms(tx: Tx, filters: RunFilters) -> tuple[Arm, Arm]:
    return arms(tx, filters, Dimension.SOURCE, Source.EVAL, Source.LIVE)


def _agents(tx: Tx, filters: RunFilters) -> set[str]:
    return {agent or NOT_SET for _, agent in count_by(tx, filters, ["agent"])}
