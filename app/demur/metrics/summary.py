"""The figures for all the runs that pass a filter."""

from dataclasses import dataclass
from typing import Any

from demur.rules.filters import RunFilters
from demur.rules.health import Health, assess
from demur.rules.rates import FORMULAS, Rate, Tally
from demur.rules.vocabulary import Outcome, Verdict
from demur.storage.store import Tx
from demur.storage.tallies import tally

ESTIMATED_RATES = tuple(FORMULAS)[:5]


@dataclass(frozen=True)
class Figures:
    runs: int
    outcomes: dict[Outcome, int]
    verdicts: dict[Verdict, int]
    maybe_retrieval_misses: int
    disputed: int
    refusal_accuracy: Rate
    refusal_recall: Rate
    answer_precision: Rate
    answer_recall: Rate
    false_refusal_rate: Rate
    refusal_rate: Rate
    verdict_coverage: Rate

    def rate(self, name: str) -> Rate:
        rate: Rate = getattr(self, name)
        return rate


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Metrics(Figures):
    health: Health
    estimates: dict[str, Estimate | None]


def figure_fields(counted: Tally) -> dict[str, Any]:
    return {
        "runs": counted.runs,
        "outcomes": {outcome: counted.counts[outcome] for outcome in Outcome},
        "verdicts": {verdict: counted.counts[verdict] for verdict in Verdict},
        "maybe_retrieval_misses": counted.maybe_retrieval_misses,
        "disputed": counted.disputed,
        **{name: counted.rate(name) for name in FORMULAS},
    }


def read_metrics(tx: Tx, filters: RunFilters) -> Metrics:
    counted = tally(tx, filters)
    accuracy = counted.rate("refusal_accuracy")
    return Metrics(
        **figure_fields(counted),
        health=assess(accuracy.value, accuracy.sample_size, tx.project.bands),
        estimates=dict.fromkeys(ESTIMATED_RATES),
    )
