"""The CI gate's decision: what is required of some runs, and whether they meet it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from demur.compare.conclusions import Conclusion, hits
from demur.rules.display import EXACT_COUNTS, RATE_NAMES, counted, likely_share, share
from demur.rules.rates import FORMULAS, LOWER_IS_BETTER, Reading
from demur.rules.vocabulary import DIMENSION_COLUMNS

PREVIOUS_EVAL = "previous"
LIMITS = {name: f"{'max' if name in LOWER_IS_BETTER else 'min'}_{name}" for name in FORMULAS}

_Fraction = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
_NO_REGRESSION = (Conclusion.BETTER, Conclusion.NO_CLEAR_DIFFERENCE, Conclusion.TOO_FEW)


def _unset(description: str) -> Any:
    return Field(default=None, description=description)


class Requirements(BaseModel):
    """What a check asks for. Each field is a query parameter and a command-line option."""

    model_config = ConfigDict(frozen=True)

    min_refusal_accuracy: _Fraction | None = _unset("The lowest refusal accuracy that passes.")
    min_refusal_recall: _Fraction | None = _unset("The lowest refusal recall that passes.")
    min_answer_precision: _Fraction | None = _unset("The lowest answer precision that passes.")
    min_answer_recall: _Fraction | None = _unset("The lowest answer recall that passes.")
    max_false_refusal_rate: _Fraction | None = _unset("The highest false refusal rate that passes.")
    max_unanswered_rate: _Fraction | None = _unset(
        "The highest share of fair questions left unanswered, retrieval misses included."
    )
    max_refusal_rate: _Fraction | None = _unset("The highest refusal rate that passes.")
    min_verdict_coverage: _Fraction | None = _unset("The least share of refusals to be judged.")
    min_judged: Annotated[int, Field(ge=1)] | None = _unset("The fewest judged runs that pass.")
    baseline: Annotated[str, Field(min_length=1, max_length=256)] | None = _unset(
        "Fail on a significant regression against this version."
    )
    baseline_by: Literal[*DIMENSION_COLUMNS] = Field(  # type: ignore[valid-type]
        default="prompt_version",
        description=f"What the baseline names. With `eval_id` it may be `{PREVIOUS_EVAL}`.",
    )
    confident: bool = Field(
        default=False, description="Hold a rate's whole 95% interval to its limit."
    )
    allow_ungraded: bool = Field(
        default=False, description="Take ungraded answers as right in the two answer rates."
    )

    @property
    def limits(self) -> dict[str, float]:
        given = {name: getattr(self, field) for name, field in LIMITS.items()}
        return {name: limit for name, limit in given.items() if limit is not None}

    def with_default_floor(self, refusal_accuracy: float) -> "Requirements":
        """With no requirement everything would pass, so require this refusal accuracy."""
        if self.limits or self.min_judged or self.baseline:
            return self
        return self.model_copy(update={"min_refusal_accuracy": refusal_accuracy})


@dataclass(frozen=True)
class Evidence:
    readings: Mapping[str, Reading]
    judged: int
    ungraded: int
    # How the runs compare with the baseline, and that in words.
    against_baseline: tuple[Conclusion, str] = (Conclusion.NO_DATA, "no data")


@dataclass(frozen=True)
class Result:
    name: str
    required: str
    found: str
    passed: bool


def decide(required: Requirements, evidence: Evidence) -> list[Result]:
    """One result for each requirement. A requirement with no data behind it fails."""
    results = [_limit(name, required, evidence) for name in required.limits]
    if least := required.min_judged:
        found = evidence.judged
        results.append(Result("Judged runs", f"at least {least:,}", f"{found:,}", found >= least))
    if required.baseline:
        conclusion, words = evidence.against_baseline
        results.append(Result("Baseline", "no regression", words, conclusion in _NO_REGRESSION))
    return results


def _limit(name: str, required: Requirements, evidence: Evidence) -> Result:
    title, limit, reading = RATE_NAMES[name][0], required.limits[name], evidence.readings[name]
    is_ceiling = name in LOWER_IS_BETTER
    wanted = f"{'at most' if is_ceiling else 'at least'} {limit * 100:g}%"
    end = reading if required.allow_ungraded else reading.worst or reading
    held = end.value
    if required.confident:
        wanted, held = f"confidently {wanted}", end.high if is_ceiling else end.low
    if held is None:
        return Result(title, wanted, "no data", passed=False)
    found = _describe(name, reading, with_interval=required.confident)
    if reading.worst:
        taken = "right" if required.allow_ungraded else "wrong"
        ungraded = counted(evidence.ungraded, "ungraded answer")
        if reading.worst.estimated:
            ungraded = f"those of the {ungraded} that no sample speaks for"
        found += f", with {ungraded} taken as {taken}"
    return Result(title, wanted, found, held <= limit if is_ceiling else held >= limit)


def _describe(name: str, reading: Reading, *, with_interval: bool) -> str:
    details = [hits(reading)]
    if reading.estimated:
        details = [f"estimated from {reading.rate.denominator:,} judged"]
    elif reading.partial:
        details.append("judged runs only")
    if with_interval or name not in EXACT_COUNTS:
        details.append(likely_share(reading))
    return f"{share(reading)} ({', '.join(details)})"
