"""Estimating rates for all traffic by stratified inverse-probability weighting.

A run that the queue drew has the weight 1/π, where π is its inclusion probability. Refusals
and answers are sampled separately, so each is a stratum with a Wilson interval on its effective
sample size. Answers that a golden item could not grade are a third stratum, and runs judged
without sampling are a fourth. A rate's interval combines the four as a root sum of squares.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from operator import mul

from demur.metrics.estimates.post_stratification import (
    DrawnRuns,
    PostStratified,
    count_labels,
    post_stratify,
)
from demur.rules.rates import FORMULAS, RETRIEVAL_MISS, WORST_CASES, Z_95, Formula, Rate, wilson
from demur.rules.support import Side, sides_bearing_on
from demur.rules.vocabulary import Verdict

ESTIMATED_RATES = tuple(FORMULAS)[:6]
# Live traffic always has some runs that came after the last draw. Up to this share of a stratum
# widens the interval by its worst case; more leaves no estimate.
MOST_UNSAMPLED = 0.05
# With fewer labels, luck could turn a wide range of ungraded answers into a pass.
_FEWEST_TO_GRADE = 5
_BY_GRADE = {*WORST_CASES.values(), *(FORMULAS[name] for name in WORST_CASES)}

Counts = Mapping[str, float]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def sample_size(self) -> float:
        """The size of a simple random sample that would give an interval as wide."""
        ends = [end for end in (self.low, self.high) if not math.isclose(end, self.value)]
        sizes = [Z_95**2 * end * (1 - end) / (end - self.value) ** 2 for end in ends]
        return max(min(sizes, default=1), 1)


@dataclass
class Stratum:
    """The runs of one pool, by what is known of each. Add them all before reading an estimate."""

    size: float = 0
    unjudged: float = 0
    unsampled: float = 0
    known: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    # For runs with π > 0: how many the sample represents, and the sum of their 1/π.
    reached: float = 0
    design_variance: float = 0
    drawn: list[DrawnRuns] = field(default_factory=list)
    judged: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    # The reached runs by their suggestion, and the variance of those shares over p(1 - p).
    suggested: defaultdict[str | None, float] = field(default_factory=lambda: defaultdict(float))
    suggested_variance: float = 0

    def add_unjudged(self, count: float, probability: float, suggestion: str | None = None) -> None:
        self.size += count
        self.unjudged += count
        if probability:
            self._reach(count, probability, suggestion)
        else:
            self.unsampled += count

    def add_drawn(
        self, verdict: str, weights: Sequence[float], suggestion: str | None = None
    ) -> None:
        """Add a drawn run for each weight, which is 1/π."""
        count, total = len(weights), sum(weights)
        self._judge(verdict, count)
        self._reach(count, count / total, suggestion)
        squared = sum(map(mul, weights, weights))
        self.drawn.append(DrawnRuns(verdict, suggestion, count, total, squared))

    def add_known(
        self,
        verdict: str,
        count: float,
        probability: float = 0,
        probability_since: float = 0,
        suggestion: str | None = None,
    ) -> None:
        """Add runs that were judged without being drawn.

        Earlier draws already represent such a run, so its weight is the share of its inclusion
        probability that came after its label. Otherwise hand-picked bad cases would count twice.
        """
        weight = probability_since / probability if probability else 1
        self._judge(verdict, count)
        self.known[verdict] += count * weight
        if probability:
            self._reach(count * (1 - weight), probability, suggestion)

    @property
    def labels(self) -> int:
        return count_labels(self.drawn)

    @property
    def is_sampled(self) -> bool:
        return bool(self.drawn and self.unjudged > self.unsampled)

    @property
    def uncovered(self) -> int:
        return round(self.unsampled if self.is_sampled else self.unjudged)

    @property
    def needs_audit(self) -> bool:
        return self.uncovered > MOST_UNSAMPLED * round(self.size)

    @cached_property
    def sample_size(self) -> float:
        """Kish's effective sample size, or the design's if that is smaller (some π are tiny)."""
        weight = sum(each.weight for each in self.drawn)
        by_sample = weight**2 / sum(each.squared_weight for each in self.drawn)
        return min(by_sample, self.reached**2 / self.design_variance)

    @cached_property
    def stratified(self) -> PostStratified | None:
        return post_stratify(self.drawn, self.suggested, self.suggested_variance)

    def gain(self, scores: Counts) -> float:
        return self.stratified.gain(scores) if self.stratified else 1

    @cached_property
    def projected(self) -> Counts:
        drawn = self.stratified.reweighted if self.stratified else self.drawn
        scale = self.reached / sum(each.weight for each in drawn)
        counts: defaultdict[str, float] = defaultdict(float)
        for each in drawn:
            counts[each.verdict] += each.weight * scale
        return counts

    def _judge(self, verdict: str, count: float) -> None:
        self.size += count
        self.judged[verdict] += count

    def _reach(self, count: float, probability: float, suggestion: str | None) -> None:
        self.reached += count
        if count:
            self.suggested[suggestion] += count
        self.design_variance += count / probability


@dataclass
class Strata:
    sides: dict[Side, Stratum] = field(default_factory=lambda: {side: Stratum() for side in Side})
    # The answers that a golden item could not grade. `sides` counts them too.
    ungraded: Stratum = field(default_factory=Stratum)

    @property
    def ungraded_covered(self) -> int:
        """How many of the answers that are still ungraded are covered by a sample."""
        if self.ungraded.labels < _FEWEST_TO_GRADE:
            return 0
        return round(self.ungraded.unjudged - self.ungraded.unsampled)

    @property
    def drawn_verdicts(self) -> dict[Verdict, int]:
        kinds = Counter[str]()
        for stratum in self.sides.values():
            for each in stratum.drawn:
                kinds[each.verdict] += each.labels
        kinds[Verdict.TRUE_REFUSAL] += kinds[RETRIEVAL_MISS]
        return {verdict: kinds[verdict] for verdict in Verdict}


@dataclass(slots=True)
class _Part:
    """The runs in a rate's numerator (hits), and the rest of its denominator (misses)."""

    hits: float = 0
    misses: float = 0

    @classmethod
    def of(cls, counts: Counts, formula: Formula) -> "_Part":
        hits = sum([counts.get(verdict, 0) for verdict in formula.numerator])
        return cls(hits, sum([counts.get(verdict, 0) for verdict in formula.denominator]) - hits)

    @classmethod
    def split(cls, total: float, share: float) -> "_Part":
        return cls(total * share, total * (1 - share))

    @property
    def total(self) -> float:
        return self.hits + self.misses

    @property
    def share(self) -> float:
        return min(max(self.hits / self.total, 0), 1)

    def __add__(self, other: "_Part") -> "_Part":
        return _Part(self.hits + other.hits, self.misses + other.misses)

    def __sub__(self, other: "_Part") -> "_Part":
        return _Part(self.hits - other.hits, self.misses - other.misses)


def estimate(formula: Formula, strata: Strata, measured: Rate) -> Estimate | None:
    """None if too many of the runs that affect the rate are covered by no sample."""
    is_graded = bool(strata.ungraded_covered) and formula in _BY_GRADE
    formula, sides = _by_kind(formula), strata.sides
    bearing = {side: sides[side] for side in sides_bearing_on(formula)}
    if any(stratum.needs_audit for stratum in bearing.values()):
        return None
    counted = (s.known if s.is_sampled else s.judged for s in sides.values())
    known = sum((_Part.of(counts, formula) for counts in counted), _Part())
    repeats = measured.denominator - measured.sample_size
    distinct = max(known.total - repeats, 1) / max(known.total, 1)
    samples = [(side, s, s.sample_size) for side, s in sides.items() if s.is_sampled]
    observed = _Part(measured.numerator, measured.denominator - measured.numerator)
    unjudged = {side: stratum.unjudged for side, stratum in bearing.items()}
    if is_graded:
        ungraded = strata.ungraded
        waiting = _Part.of({Verdict.UNGRADED_ANSWER: strata.ungraded_covered}, formula)
        known += _Part.of(ungraded.known, formula) - _Part.of(ungraded.judged, formula) - waiting
        # Labels on repeats of a golden item are worth no more than the items that there are.
        size = min(ungraded.sample_size, max(ungraded.reached * distinct, 1))
        samples.append((Side.ANSWERS, ungraded, size))
        observed -= waiting
        unjudged[Side.ANSWERS] += strata.ungraded_covered
    whole = sum((_Part.of(s.projected, formula) for _, s, _ in samples), known)
    if not whole.total or not measured.denominator:
        return None
    shifts = list(_interval_shifts(known, max(known.total * distinct, 1), wilson))
    for side, stratum, size in samples:
        shifts += _sampling_shifts(side, stratum, size, formula)
    moves = [
        (whole + shift).share - whole.share for shift in shifts if (whole + shift).total > 1e-9
    ]
    worst, best = _extremes(whole, {side: s.uncovered for side, s in bearing.items()}, formula)
    low = worst - math.hypot(*(move for move in moves if move < 0))
    high = best + math.hypot(*(move for move in moves if move > 0))
    possible = _extremes(observed, unjudged, formula)
    return _clamp(Estimate(whole.share, low, high), *possible, measured.sample_size)


def estimated_count(kind: str, strata: Strata) -> float:
    return sum(
        s.known[kind] + s.projected.get(kind, 0) if s.is_sampled else s.judged[kind]
        for s in strata.sides.values()
    )


def is_close_call(unsampled: float, size: float, step: int) -> bool:
    """Whether sampling error, at one run in `step`, could put the count across the limit."""
    allowed = MOST_UNSAMPLED * size
    return abs(unsampled - allowed) <= step + 3 * math.sqrt(step * max(unsampled, allowed))


@cache
def _by_kind(formula: Formula) -> Formula:
    """A stratum keeps the retrieval misses apart from the other true refusals."""
    lines = (formula.numerator, formula.denominator)
    return Formula(
        *((*its, RETRIEVAL_MISS) if Verdict.TRUE_REFUSAL in its else its for its in lines)
    )


def _corrected_wilson(share: float, sample_size: float) -> tuple[float, float]:
    """With a continuity correction: plain Wilson falls short when a sample holds one rare case."""
    step = 0.5 / sample_size
    lower, upper = max(share - step, 0), min(share + step, 1)
    return wilson(lower, sample_size)[0], wilson(upper, sample_size)[1]


def _interval_shifts(
    part: _Part, sample_size: float, interval: Callable[[float, float], tuple[float, float]]
) -> Iterator[_Part]:
    """How the part changes when its own share of hits goes to each end of its interval."""
    if part.total > 1e-9:
        for end in interval(part.share, sample_size):
            yield _Part.split(part.total, end) - part


def _sampling_shifts(
    side: Side, stratum: Stratum, sample_size: float, formula: Formula
) -> Iterator[_Part]:
    part = _Part.of(stratum.projected, formula)
    can_hit, can_miss, can_be_outside = _possibilities(side, formula)
    inside = min(part.total / stratum.reached, 1)
    if can_hit and can_miss:
        # A ratio varies as the mean of hit - share does, over the runs in its denominator.
        share = part.share if part.total else 0
        gain = stratum.gain({v: (v in formula.numerator) - share for v in formula.denominator})
        yield from _interval_shifts(part, sample_size * inside * gain, _corrected_wilson)
    if can_be_outside and (can_hit or can_miss):
        # Even a sample with no missed refusal in it leaves room for some.
        share = part.share if part.total else float(not can_miss)
        gain = stratum.gain(dict.fromkeys(formula.denominator, 1))
        for end in _corrected_wilson(inside, sample_size * gain):
            yield _Part.split(stratum.reached * end, share) - part


@cache
def _possibilities(side: Side, formula: Formula) -> tuple[bool, bool, bool]:
    verdicts: set[str] = set(side.kinds)
    hits, inside = verdicts & set(formula.numerator), verdicts & set(formula.denominator)
    return bool(hits), inside != hits, verdicts != inside


def _extremes(part: _Part, unknown: Mapping[Side, float], formula: Formula) -> tuple[float, float]:
    """The lowest and the highest share that the unknown runs could lead to."""
    hits = sum(count for side, count in unknown.items() if _possibilities(side, formula)[0])
    misses = sum(count for side, count in unknown.items() if _possibilities(side, formula)[1])
    return (part + _Part(0, misses)).share, (part + _Part(hits, 0)).share


def _clamp(rough: Estimate, least: float, most: float, sample_size: int) -> Estimate:
    """Clamp an estimate to the range that the known verdicts leave possible."""
    value = min(max(rough.value, least), most)
    if value != rough.value:
        rough = Estimate(value, rough.low + value - rough.value, rough.high + value - rough.value)
    floor, ceiling = wilson(least, sample_size)[0], wilson(most, sample_size)[1]
    return Estimate(value, min(max(rough.low, floor), value), max(min(rough.high, ceiling), value))
