"""Figures grouped by a dimension, and refusals grouped by reason."""

from dataclasses import dataclass
from heapq import nsmallest

from demur.metrics.figures import Figures, FigureTable
from demur.queries.counts import count_by
from demur.rules.filters import NOT_SET, RunFilters
from demur.rules.vocabulary import REFUSALS, Dimension, ReasonCode, Verdict
from demur.storage.store import Tx


@dataclass(frozen=True)
class GroupFigures(Figures):
    name: str | None

    @property
    def title(self) -> str:
        return self.name or NOT_SET


@dataclass(frozen=True)
class Breakdown:
    # The groups with the most runs, and how many groups there are in all.
    busiest: list[GroupFigures]
    total: int


@dataclass(frozen=True)
class Reason:
    code: ReasonCode | None
    true: int
    false: int
    unjudged: int

    @property
    def judged(self) -> int:
        return self.true + self.false


def read_breakdown(tx: Tx, filters: RunFilters, by: Dimension, most: int) -> Breakdown:
    sizes = count_by(tx, filters, [by])
    cells = nsmallest(most, sizes, key=lambda cell: (-sizes[cell], cell[1] or ""))
    if len(cells) < len(sizes):
        filters = filters.replace(**{by.value: [name or NOT_SET for _, name in cells]})
    table = FigureTable(tx, filters, [by])
    return Breakdown(
        [GroupFigures(**table.fields(cell), name=cell[1]) for cell in cells], len(sizes)
    )


def read_reasons(tx: Tx, filters: RunFilters) -> list[Reason]:
    """The reason with the most judged refusals first."""
    refusals = [outcome for outcome in REFUSALS if outcome in (filters.outcome or REFUSALS)]
    if not refusals:
        return []
    counts = count_by(tx, filters.replace(outcome=refusals), ["reason_code", "verdict"])
    verdicts = (Verdict.TRUE_REFUSAL, Verdict.FALSE_REFUSAL, None)
    reasons = [
        Reason(code and ReasonCode(code), *(counts[0, code, verdict] for verdict in verdicts))
        for code in {code for _, code, _ in counts}
    ]
    return sorted(reasons, key=lambda reason: (-reason.judged, -reason.unjudged, reason.code or ""))
