"""promptfoo's results: each test of each prompt with each provider is a run."""

from demur.formats import chat
from demur.formats.json_access import (
    Fields,
    amount,
    as_text,
    dig,
    mapping,
    objects,
    present,
    string,
    unwrapped,
)
from demur.rules.fields import MAX_NAME_BYTES
from demur.rules.messages import without_reasoning
from demur.rules.vocabulary import Outcome

_QUESTION_VARIABLES = ("question", "query", "input", "prompt", "message")
_PROVIDER_FAILED = 2


def is_results(document: Fields) -> bool:
    summary = mapping(document.get("results"))
    return "version" in summary and isinstance(summary.get("results"), list)


def is_row(value: Fields) -> bool:
    """A line of its JSONL output."""
    return {"promptIdx", "testIdx", "provider"} <= value.keys()


def to_run(document: Fields, row: Fields) -> Fields:
    response, variables = mapping(row.get("response")), mapping(row.get("vars"))
    rendered = string(dig(row, "prompt", "raw"))
    prompt = chat.prompt_fields(objects(unwrapped(rendered))) or {"input": rendered}
    # Use the question without its template, because golden sets match on that.
    question = next(filter(None, (string(variables.get(n)) for n in _QUESTION_VARIABLES)), None)
    return prompt | present(
        id=row.get("id"),
        input=question,
        context=_context(variables.get("context")),
        output=without_reasoning(as_text(response.get("output")) or ""),
        outcome=_outcome(row, response),
        stop_reason=response.get("finishReason"),
        model=dig(row, "provider", "label") or dig(row, "provider", "id"),
        prompt_version=_prompt_name(row),
        eval_id=document.get("evalId") or row.get("evalId"),
        started_at=dig(document, "results", "timestamp"),
        latency_ms=amount(row.get("latencyMs")),
        cost_usd=amount(row.get("cost")),
        metadata=present(
            prompt=rendered if question and question != rendered else None,
            vars=variables,
            assertions_passed=row.get("success"),
            error=row.get("error"),
        ),
    )


def _context(value: object) -> str | list[str] | None:
    return [as_text(entry) or "" for entry in value] if isinstance(value, list) else as_text(value)


def _outcome(row: Fields, response: Fields) -> Outcome | None:
    """`success` and the row's `error` report assertions, which say nothing of refusal."""
    if response.get("isRefusal") or dig(response, "guardrails", "flagged"):
        return Outcome.REFUSED
    failed = response.get("error") or row.get("failureReason") == _PROVIDER_FAILED
    return Outcome.ERROR if failed and not response.get("output") else None


def _prompt_name(row: Fields) -> str:
    """promptfoo uses the whole template as the label of an unlabelled prompt."""
    label = string(dig(row, "prompt", "label"))
    fits = len(label.encode(errors="replace")) <= MAX_NAME_BYTES and "\n" not in label
    return label if fits else string(row.get("promptId"))[:12]
