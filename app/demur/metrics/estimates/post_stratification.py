"""Post-stratifying a random sample by a machine's suggestions.

The sample is re-weighted until each suggestion is as common in it as in the pool. Only labels say
what is true, so a biased machine cannot bias the estimate. For a suggestion with two values this is
power-tuned prediction-powered inference (Angelopoulos and others, 2023).
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from demur.rules.rates import RETRIEVAL_MISS
from demur.rules.vocabulary import Verdict

# With fewer labels, in all or under one suggestion, the strata's variances are guesses.
_FEWEST_LABELS, _FEWEST_IN_A_STRATUM = 30, 5
# A run that is labelled before the machine reads it gets no suggestion. If many more of the sample
# lack one than of the pool, those that have one may all be from other days.
_MOST_MISSING = 0.15
# A smaller gain may be luck. A larger one would rest on mistakes too rare for the sample to show.
_LEAST_GAIN, _MOST_GAIN = 1.05, 4.0
_WAS_RIGHT: dict[str, float] = {Verdict.TRUE_REFUSAL: 1, RETRIEVAL_MISS: 1}


class DrawnRuns(NamedTuple):
    """Drawn runs that share a verdict and a suggestion, with the sums of their weights."""

    verdict: str
    suggestion: str | None
    labels: int
    weight: float
    squared_weight: float

    def scaled(self, factor: float) -> Self:
        squared = self.squared_weight * factor**2
        return self._replace(weight=self.weight * factor, squared_weight=squared)


@dataclass(frozen=True)
class PostStratified:
    original: Sequence[DrawnRuns]
    reweighted: Sequence[DrawnRuns]
    # The variance of a share of the pool, over p(1 - p). It is 0 if every run was counted.
    pool_variance: float

    @property
    def accuracy_gain(self) -> float:
        return self.gain(_WAS_RIGHT)

    def gain(self, scores: Mapping[str, float]) -> float:
        """By how much the effective sample size grows, for the mean of a score of each verdict."""
        strata = _by_suggestion(self.reweighted)
        # Runs without a suggestion keep their weights, and so their variance.
        unsuggested = _squared_errors(strata.pop(None, []), scores, _mean(self.original, scores))
        within = unsuggested + sum(_variance_of_total(its, scores) for its in strata.values())
        plain = _variance_of_total(self.original, scores)
        size = sum(each.weight for each in self.original) ** 2 / _squared_weights(self.original)
        between = max(plain - within, 0) * min(size * self.pool_variance, 1)
        return min(plain / (within + between), _MOST_GAIN)


def post_stratify(
    drawn: Sequence[DrawnRuns], pool: Mapping[str | None, float], pool_variance: float = 0
) -> PostStratified | None:
    """`pool` counts the runs by suggestion. None if the suggestions would not help."""
    strata = _by_suggestion(each for each in drawn if each.suggestion)
    sizes = [count_labels(strata[suggestion]) for suggestion in pool if suggestion]
    if sum(sizes) < _FEWEST_LABELS or min(sizes) < _FEWEST_IN_A_STRATUM:
        return None
    weights = {suggestion: sum(each.weight for each in its) for suggestion, its in strata.items()}
    in_sample, in_pool = sum(weights.values()), sum(pool[suggestion] for suggestion in strata)
    covered = in_sample / sum(each.weight for each in drawn)
    if covered < in_pool / sum(pool.values()) - _MOST_MISSING:
        return None
    scale = {each: (pool[each] / in_pool) / (weights[each] / in_sample) for each in strata}
    reweighted = [each.scaled(scale.get(each.suggestion, 1)) for each in drawn]
    result = PostStratified(drawn, reweighted, pool_variance)
    return result if result.accuracy_gain >= _LEAST_GAIN else None


def count_labels(drawn: Iterable[DrawnRuns]) -> int:
    return sum(each.labels for each in drawn)


def _by_suggestion(drawn: Iterable[DrawnRuns]) -> defaultdict[str | None, list[DrawnRuns]]:
    strata = defaultdict(list)
    for each in drawn:
        strata[each.suggestion].append(each)
    return strata


def _variance_of_total(drawn: Sequence[DrawnRuns], scores: Mapping[str, float]) -> float:
    """With half a contrary case added, since a stratum that shows no mistake may still hold one."""
    contrary = 0.5 * _squared_weights(drawn) / count_labels(drawn)
    return _squared_errors(drawn, scores, _mean(drawn, scores)) + contrary


def _mean(drawn: Sequence[DrawnRuns], scores: Mapping[str, float]) -> float:
    total = sum(each.weight * scores.get(each.verdict, 0) for each in drawn)
    return total / sum(each.weight for each in drawn)


def _squared_errors(drawn: Sequence[DrawnRuns], scores: Mapping[str, float], mean: float) -> float:
    return sum(each.squared_weight * (scores.get(each.verdict, 0) - mean) ** 2 for each in drawn)


def _squared_weights(drawn: Sequence[DrawnRuns]) -> float:
    return sum(each.squared_weight for each in drawn)
