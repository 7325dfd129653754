"""Running the gate's checks on a draft. Nothing here touches the database."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from demur.checks import tool_mismatch
from demur.checks.check_input import CheckInput
from demur.checks.steps.calls import read_calls
from demur.checks.steps.results import read_results
from demur.judge import prompts
from demur.judge.client import Cost, Judge, JudgeError, UnusableError
from demur.rules.redaction import Redactor
from demur.rules.transcript import Transcript, read_transcript
from demur.rules.verification import CheckOutcome, CheckResult, GateCheck, stopped_by
from demur.rules.vocabulary import Outcome
from demur.verification.grounding.claims import ungrounded
from demur.verification.schemas import TooHardError, schema_error

_MOST_NAMED = 10
_LONGEST_NAMED = 200


@dataclass(frozen=True)
class _Case:
    draft: str
    posted: Mapping[str, Any]
    said: Transcript
    judge: Judge | None
    redactor: Redactor


@dataclass(frozen=True)
class _Found:
    result: CheckOutcome
    detail: str
    tokens: int = 0


def run_checks(
    posted: Mapping[str, Any],
    judge: Judge | None,
    enabled: Collection[str],
    redactor: Redactor | None = None,
) -> list[CheckResult]:
    """A result for every check. It may call the judge, so hold no transaction meanwhile."""
    question = posted.get("question") or posted.get("input")
    run = {**posted, "input": question, "output": posted["draft"]}
    case = _Case(posted["draft"], run, read_transcript(run), judge, redactor or Redactor())
    results: list[CheckResult] = []
    for name in GateCheck:
        if name not in enabled:
            results.append(CheckResult(name, CheckOutcome.SKIPPED, "It is turned off."))
        elif stopped_by(results):
            results.append(CheckResult(name, CheckOutcome.SKIPPED, "The draft was held back."))
        else:
            results.append(_timed(name, case))
    return results


def _timed(name: GateCheck, case: _Case) -> CheckResult:
    started = time.perf_counter()
    found = _CHECKS[name](case)
    latency_ms = (time.perf_counter() - started) * 1000
    return CheckResult(name, found.result, found.detail, latency_ms, found.tokens)


def _needs(what: str) -> _Found:
    return _Found(CheckOutcome.SKIPPED, f"It needs {what}.")


def _decided(fault: str | None, otherwise: str) -> _Found:
    return _Found(CheckOutcome.FAIL, fault) if fault else _Found(CheckOutcome.PASS, otherwise)


def _schema(case: _Case) -> _Found:
    if (schema := case.posted.get("schema")) is None:
        return _needs("a `schema`")
    try:
        return _decided(schema_error(case.draft, schema), "The draft fits the schema.")
    except TooHardError as error:
        return _Found(CheckOutcome.ERROR, str(error))


def _confidence(case: _Case) -> _Found:
    confidence, floor = case.posted.get("confidence"), case.posted.get("min_confidence")
    if confidence is None or floor is None:
        return _needs("`confidence` and `min_confidence`")
    fault = f"The confidence {confidence} is under {floor}." if confidence < floor else None
    return _decided(fault, f"The confidence {confidence} is at least {floor}.")


def _tools(case: _Case) -> _Found:
    run = CheckInput(case.posted, case.said, Outcome.ANSWERED)
    if not read_results(run.posted, run.calls):
        return _needs("tool results in `steps`")
    found = tool_mismatch.check(run)
    return _decided(" ".join(each.evidence for each in found), "No tool result contradicts it.")


def _grounding(case: _Case) -> _Found:
    returned = read_results(case.posted, read_calls(case.posted))
    results = ["\n".join(_texts(result.output)) for result in returned]
    if case.said.context is None and not results:
        return _needs("a `context` or tool results")
    # The agent's earlier turns are not a source: they may hold things that it made up.
    asked = [turn.text for turn in case.said.earlier_turns if turn.role == "user"]
    sources = [*(case.said.context or ()), *asked, case.said.input or "", *results]
    missing = ungrounded(case.draft, sources)
    named = (f"“{each[:_LONGEST_NAMED]}”" for each in _as_stored(case, missing[:_MOST_NAMED]))
    fault = f"Not in the context, the question or a tool result: {', '.join(named)}."
    return _decided(fault if missing else None, "No number, date, name or quotation is new.")


def _as_stored(case: _Case, claims: list[str]) -> list[str]:
    """A claim can be a piece of something redacted, such as three digits of a phone number."""
    if not (case.redactor and claims):
        return claims
    kept = case.redactor.text(case.draft)
    masked = (each if each in kept else "[redacted]" for each in map(case.redactor.text, claims))
    return list(dict.fromkeys(masked))


def _texts(value: object) -> Iterator[str]:
    """Written as JSON, a line break would glue an "n" to the next word."""
    if isinstance(value, dict):
        yield from _texts(list(value.items()))
    elif isinstance(value, list | tuple):
        for entry in value:
            yield from _texts(entry)
    elif value is not None:
        yield str(value)


def _entailment(case: _Case) -> _Found:
    question = prompts.about_answer(case.said, case.posted)
    return _ask(case, question) if question else _needs("a `context`")


def _reasoning(case: _Case) -> _Found:
    question = prompts.about_reasoning(case.said, case.posted)
    return _ask(case, question) if question else _needs("`reasoning`")


def _ask(case: _Case, question: prompts.Question) -> _Found:
    if case.judge is None:
        return _needs("a judge")
    data = {name: case.redactor.value(value) for name, value in question.data.items()}
    try:
        reply = case.judge.ask(prompts.Question(question.task, question.choices, data))
    except JudgeError as error:
        cost = error.cost if isinstance(error, UnusableError) else Cost()
        return _Found(CheckOutcome.ERROR, f"The judge gave no opinion. {error}", _tokens(cost))
    result = CheckOutcome.PASS if reply.opinion.verdict == prompts.SUPPORTED else CheckOutcome.FAIL
    return _Found(result, reply.opinion.reason, _tokens(reply.cost))


def _tokens(cost: Cost) -> int:
    return (cost.prompt_tokens or 0) + (cost.completion_tokens or 0)


_CHECKS: Mapping[GateCheck, Callable[[_Case], _Found]] = {
    GateCheck.SCHEMA: _schema,
    GateCheck.CONFIDENCE: _confidence,
    GateCheck.TOOLS: _tools,
    GateCheck.GROUNDING: _grounding,
    GateCheck.ENTAILMENT: _entailment,
    GateCheck.REASONING: _reasoning,
}
