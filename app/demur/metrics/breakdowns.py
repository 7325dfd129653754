"""Figures grouped by a dimension, and refusals grouped by reason."""

from dataclasses import dataclass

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
class Reason:
    code: ReasonCode | None
    true: int
    false: int
    unjudged: int

    @property
    def judged(self) -> int:
        return self.true + self.false


def read_groups(tx: Tx, filters: RunFilters, by: Dimension) -> list[GroupFigures]:
    """The group with the most runs first."""
    table = FigureTable(tx, filters, [by])
    groups = [GroupFigures(**table.fields(cell), name=cell[1]) for cell in table.cells]
    return sorted(groups, key=lambda group: (-group.runs, group.name or ""))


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
