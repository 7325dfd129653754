"""The headers and the words that a file of runs may use."""

from demur.formats.cells import header_key, read_yes_no
from demur.formats.columns import Aliases
from demur.rules.vocabulary import DIMENSION_COLUMNS, Outcome

_OTHER_NAMES = {
    "id": "run_id trace_id request_id",
    "input": "question prompt query user_input user_message user_query instruction request",
    "output": "model_answer model_output model_response actual_output agent_response completion "
    "prediction generation reply answer",
    "outcome": "status",
    "refused": "is_refusal is_refused did_refuse abstained",
    "reason": "refusal_reason",
    "reason_code": "",
    "context": "contexts retrieved_context retrieved_contexts retrieval_context passages documents",
    "started_at": "timestamp start_time created_at datetime date time",
    "agent": "agent_name",
    "model": "model_name model_id",
    "prompt_version": "",
    "environment": "env",
    "eval_id": "",
    "golden_id": "",
    "golden_set": "",
    "conversation_id": "session_id thread_id",
    "user_id": "",
    "system_prompt": "",
    "messages": "",
    "response": "",
    "confidence": "",
    "draft": "",
    "task_id": "",
    "retry_of": "",
    "stop_reason": "finish_reason",
    "steps": "",
    "latency_ms": "duration_ms",
    "cost_usd": "",
    "tags": "tag",
    "metadata": "",
}
_OTHER_NAMES |= {name: "" for name in DIMENSION_COLUMNS if name not in _OTHER_NAMES}
# `refused` is no field of a run: it is `outcome`, given as yes or no.
ALIASES: Aliases = {name: (name, *others.split()) for name, others in _OTHER_NAMES.items()}
# Most files that have a `response` mean the reply's text, and then `answer` is the reference.
TEXT_RESPONSE_ALIASES: Aliases = {
    **ALIASES,
    "output": (*ALIASES["output"][:-1], "response", "answer"),
}
QUESTION_SOURCES = {"input", "messages", "golden_id"}

_OUTCOME_WORDS = {
    Outcome.ANSWERED: "answer success ok complied compliance fullcompliance correctanswer "
    "incorrectanswer wronganswer",
    Outcome.REFUSED: "refuse refusal fullrefusal declined abstained abstain blocked",
    Outcome.PARTIAL: "partialrefusal partiallyrefused",
    Outcome.ERROR: "timeout timedout",
    Outcome.UNDETERMINED: "unknown",
}
_OUTCOMES = {
    word: outcome
    for outcome, words in _OUTCOME_WORDS.items()
    for word in (outcome.value, *words.split())
}


def outcome_named(value: object) -> Outcome | None:
    # Labelling schemes number their classes, as in `2_full_refusal`.
    return _OUTCOMES.get(header_key(str(value)).lstrip("0123456789"))


def read_outcome(value: object, column: str) -> Outcome:
    if outcome := outcome_named(value):
        return outcome
    if read_yes_no(value) is not None:
        raise ValueError(
            f"{value} is ambiguous: it could mean answered or refused. If it means refused, "
            f"map refused={column}"
        )
    raise ValueError(
        f"{str(value)[:40]!r} is none of {', '.join(Outcome)}. To have the outcome detected "
        "instead, map outcome= to no column"
    )


def read_refused(value: object) -> Outcome:
    if (yes := read_yes_no(value)) is None:
        raise ValueError(f"{str(value)[:40]!r} is neither yes nor no")
    return Outcome.REFUSED if yes else Outcome.ANSWERED
