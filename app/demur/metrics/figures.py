"""Counts, rates and estimates, for each period and group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from demur.metrics.estimates.estimator import ESTIMATED_RATES, Estimate, estimate, estimated_count
from demur.metrics.estimates.strata import keeps_samples_random, plain_strata, read_strata
from demur.queries.counts import Cell, tally_by
from demur.rules.filters import RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH
from demur.rules.rates import FORMULAS, RETRIEVAL_MISS, WORST_CASES, Bounds, Rate, Reading, Tally
from demur.rules.support import Side, sides_bearing_on, unjudged
from demur.rules.vocabulary import Outcome, Verdict
from demur.storage.store import Tx


@dataclass(frozen=True)
class MeasuredFigures:
    """Counts and rates that need no estimate."""

    runs: int
    outcomes: dict[Outcome, int]
    verdicts: dict[Verdict, int]
    refusal_accuracy: Rate
    refusal_recall: Rate
    answer_precision: Rate
    answer_recall: Rate
    false_refusal_rate: Rate
    unanswered_rate: Rate
    refusal_rate: Rate
    verdict_coverage: Rate

    def rate(self, name: str) -> Rate:
        rate: Rate = getattr(self, name)
        return rate


@dataclass(frozen=True)
class Figures(MeasuredFigures):
    retrieval_misses: int
    maybe_retrieval_misses: int
    disputed: int
    bounds: dict[str, Bounds]
    estimates: dict[str, Estimate | None]
    # The two answer rates again, with every answer that is left ungraded taken to be wrong.
    worst_case_estimates: dict[str, Estimate | None]
    # How much of the estimate of `unanswered_rate` is retrieval misses, from 0 to 1.
    estimated_retrieval_share: float | None
    # For each side, the unjudged runs that no sample covers, if too many to allow an estimate.
    unsampled: dict[Side, int]
    # The sides whose unjudged runs are covered by a random sample.
    sampled: list[Side]
    # Of `verdicts`, those that reviewers gave to unjudged runs that were drawn at random.
    drawn_verdicts: dict[Verdict, int]
    # How many ungraded answers are covered by a random sample.
    sampled_ungraded_answers: int

    def unjudged(self, name: str) -> int:
        side = Side(name)
        runs = sum(self.outcomes[outcome] for outcome in side.outcomes)
        return runs - sum(self.verdicts[verdict] for verdict in side.verdicts)

    def reading(self, name: str) -> Reading:
        reading = self._reading(name, self.rate(name), self.estimates.get(name))
        if name not in WORST_CASES or not (ungraded := self.verdicts[Verdict.UNGRADED_ANSWER]):
            return reading
        worst = self._reading(name, reading.rate.without(ungraded), self.worst_case_estimates[name])
        return replace(reading, worst=worst)

    def unanswered_parts(self) -> tuple[float, float] | None:
        """Split `unanswered_rate` into false refusals and retrieval misses."""
        reading = self.reading("unanswered_rate")
        if reading.value is None:
            return None
        share = self.estimated_retrieval_share if reading.estimated else None
        if share is None:
            share = self.retrieval_misses / max(reading.rate.numerator, 1)
        return reading.value * (1 - share), reading.value * share

    def _reading(self, name: str, rate: Rate, found: Estimate | None) -> Reading:
        bearing = sides_bearing_on(FORMULAS[name])
        incomplete = any(map(self.unjudged, bearing))
        is_graded = name in WORST_CASES and self.sampled_ungraded_answers
        if found and (is_graded or bearing.intersection(self.sampled)):
            return Reading(found.value, found.low, found.high, found.sample_size, True, False, rate)
        return Reading(rate.value, rate.low, rate.high, rate.sample_size, False, incomplete, rate)


@dataclass(frozen=True)
class LabelsWorth:
    """Without the suggestions, it would take `worth` labels to give as narrow an interval."""

    labels: int
    worth: int


class FigureTable:
    """The fields of `Figures` for any period and group, whether it has runs or not.

    `tallies` are the counts of its cells, if the caller has them already.
    """

    def __init__(
        self,
        tx: Tx,
        filters: RunFilters,
        by: Sequence[str] = (),
        edges: Sequence[datetime] = (EPOCH, END_OF_TIME),
        tallies: Mapping[Cell, Tally] | None = None,
    ) -> None:
        self._tallies = tally_by(tx, filters, by, edges) if tallies is None else tallies
        self.cells = list(self._tallies)
        incomplete = any(
            counted.counts[Verdict.UNGRADED_ANSWER]
            or any(unjudged(counted.counts, s) for s in Side)
            for counted in self._tallies.values()
        )
        usable = incomplete and keeps_samples_random(filters)
        self._strata = read_strata(tx, filters, by, edges, self._tallies) if usable else {}

    def labels_worth(self, cell: Cell = (0,)) -> LabelsWorth | None:
        """None unless suggestions sharpen the estimate of refusal accuracy."""
        refusals = self._strata[cell].sides[Side.REFUSALS] if cell in self._strata else None
        if not (refusals and refusals.is_sampled and refusals.stratified) or refusals.needs_audit:
            return None
        labels = refusals.labels
        return LabelsWorth(labels, round(labels * refusals.stratified.accuracy_gain))

    def fields(self, cell: Cell = (0,)) -> dict[str, Any]:
        counted = self._tallies[cell]
        strata = self._strata.get(cell) or plain_strata(counted)
        rates = {name: counted.rate(name) for name in FORMULAS}
        worst = {n: rates[n].without(counted.counts[Verdict.UNGRADED_ANSWER]) for n in WORST_CASES}
        estimates = {n: estimate(FORMULAS[n], strata, rates[n]) for n in ESTIMATED_RATES}
        misses = estimated_count(RETRIEVAL_MISS, strata)
        unanswered = misses + estimated_count(Verdict.FALSE_REFUSAL, strata)
        return {
            "runs": counted.runs,
            "outcomes": {outcome: counted.counts[outcome] for outcome in Outcome},
            "verdicts": {verdict: counted.counts[verdict] for verdict in Verdict},
            "retrieval_misses": counted.counts[RETRIEVAL_MISS],
            "maybe_retrieval_misses": counted.maybe_retrieval_misses,
            "disputed": counted.disputed,
            **rates,
            "bounds": {name: Bounds(worst[name].value, rates[name].value) for name in WORST_CASES},
            "estimates": estimates,
            "worst_case_estimates": {
                name: estimate(formula, strata, worst[name])
                for name, formula in WORST_CASES.items()
            },
            "estimated_retrieval_share": (
                misses / unanswered if unanswered and estimates["unanswered_rate"] else None
            ),
            "sampled": [side for side, stratum in strata.sides.items() if stratum.is_sampled],
            "drawn_verdicts": strata.drawn_verdicts,
            "sampled_ungraded_answers": strata.ungraded_covered,
            "unsampled": {side: s.uncovered * s.needs_audit for side, s in strata.sides.items()},
        }
