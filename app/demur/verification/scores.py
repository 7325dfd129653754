"""Trying verifiers on answers whose verdicts are known. Nothing is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from demur.judge.client import Judge
from demur.rules.rates import Rate
from demur.rules.verification import CheckOutcome, CheckResult, GateCheck, stopped_by
from demur.rules.vocabulary import Verdict, VerdictSource
from demur.runs.views import RunDetail
from demur.storage.jobs import Progress
from demur.verification.draft_checks import run_checks

# An `ungraded_answer` may be right or wrong, and a refusal has no answer to verify.
SCORED_VERDICTS = (Verdict.CORRECT_ANSWER, Verdict.WRONG_ANSWER, Verdict.MISSED_REFUSAL)
# A judge that is scored on a judge's grades may only be agreeing with itself.
SCORED_SOURCES = tuple(source for source in VerdictSource if source != VerdictSource.JUDGE)
# A stored run has neither the schema nor the minimum confidence that its agent would send.
_MODEL_FREE = (GateCheck.TOOLS, GateCheck.GROUNDING)
_BY_JUDGE = (GateCheck.ENTAILMENT, GateCheck.REASONING)


@dataclass(frozen=True)
class Score:
    """Errors, and answers on which no check could run, are in neither rate."""

    judge: str | None
    model_free: bool
    wrong_let_through: Rate
    right_refused: Rate
    errors: int
    first_error: str | None
    unchecked: int
    median_latency_ms: float | None
    tokens: int


@dataclass(frozen=True)
class Scores:
    right_answers: int
    wrong_answers: int
    verifiers: list[Score]


def score_verifiers(
    runs: Sequence[RunDetail], judges: Mapping[str, Judge], on_progress: Progress
) -> Scores:
    """The model-free checks, then each judge: alone, and after them as in the gate."""
    right = [run.verdict == Verdict.CORRECT_ANSWER for run in runs]
    free: list[list[CheckResult]] = []
    judged: dict[str, list[list[CheckResult]]] = {name: [] for name in judges}
    for done, posted in enumerate(map(_as_posted, runs), 1):
        free.append(run_checks(posted, None, _MODEL_FREE))
        for name, judge in judges.items():
            judged[name].append(run_checks(posted, judge, _BY_JUDGE))
        on_progress(done, len(runs))
    scores = [_score(free, right, None, model_free=True)]
    for name, alone in judged.items():
        both = [a if stopped_by(a) else a + b for a, b in zip(free, alone, strict=True)]
        scores.append(_score(alone, right, name, model_free=False))
        scores.append(_score(both, right, name, model_free=True))
    return Scores(sum(right), len(right) - sum(right), scores)


def _as_posted(run: RunDetail) -> dict[str, Any]:
    reasoning = run.metadata.get("reasoning")
    return {
        **run.model_dump(include={"context", "system_prompt", "messages", "steps"}),
        "question": run.input,
        "draft": run.output or "",
        "reasoning": reasoning if isinstance(reasoning, str) else None,
    }


def _score(
    results: list[list[CheckResult]], right: list[bool], judge: str | None, *, model_free: bool
) -> Score:
    refused: dict[bool, list[bool]] = {True: [], False: []}
    errors, latencies = [], []
    for checks, is_right in zip(results, right, strict=True):
        if (stop := stopped_by(checks)) and stop.result == CheckOutcome.ERROR:
            errors.append(stop.detail)
        elif any(check.result != CheckOutcome.SKIPPED for check in checks):
            refused[is_right].append(stop is not None)
            latencies.append(sum(check.latency_ms for check in checks))
    return Score(
        judge=judge,
        model_free=model_free,
        wrong_let_through=Rate.of(refused[False].count(False), len(refused[False])),
        right_refused=Rate.of(refused[True].count(True), len(refused[True])),
        errors=len(errors),
        first_error=errors[0] if errors else None,
        unchecked=len(results) - len(errors) - len(latencies),
        median_latency_ms=median(latencies) if latencies else None,
        tokens=sum(check.tokens for checks in results for check in checks),
    )
