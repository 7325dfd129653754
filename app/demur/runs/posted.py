"""A run as it is posted: its fields, their other names, and their limits."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from demur.errors import validated
from demur.rules.documents import document_text, is_web_address
from demur.rules.fields import Identifier, Moment, Name, Tags, Text, as_word
from demur.rules.run_size import check_values
from demur.rules.vocabulary import Outcome, ReasonCode, StepType

_OTHER_NAMES = {"question": "input", "answer": "output", "status": "outcome"}
# A client that always sends every field sends these as "" when it has nothing to say.
_FREE_TEXT = {"input", "output", "reason", "context", "system_prompt", "draft", "response"}


def _outcome_word(value: object) -> object:
    word = as_word(value)
    return Outcome.ANSWERED if word == "success" else word


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _documents(value: object) -> object:
    if None in map(document_text, value if isinstance(value, list) else [value]):
        raise ValueError(
            "must be a string or a list of strings, or of objects with `text`, `content` or "
            "`page_content`"
        )
    return [value] if isinstance(value, dict) else value


def _web_address(value: object) -> object:
    if not is_web_address(value):
        raise ValueError("must be an http or https address")
    return value


_Context = Annotated[str | list[str | dict[str, Any]], BeforeValidator(_documents)]
_Amount = Annotated[float, BeforeValidator(_not_boolean), Field(ge=0, allow_inf_nan=False)]


class Step(BaseModel):
    """Something that the agent declared, did or said on the way."""

    model_config = ConfigDict(extra="allow")

    type: Annotated[StepType, BeforeValidator(as_word)] = StepType.TOOL
    name: Text | None = None
    input: Any = None
    output: Any = None
    exit_code: int | None = None


class PostedRun(BaseModel):
    """One attempt by an agent at one input. Unknown fields are kept in `metadata`."""

    id: Identifier | None = Field(None, description="Makes a repeated post harmless.")
    input: Text | None = Field(
        None, description="Or `question`. Required, unless `messages` or `golden_id` supplies it."
    )
    output: Text | None = Field(None, description="Or `answer`.")
    outcome: Annotated[Outcome, BeforeValidator(_outcome_word)] | None = Field(
        None, description="Or `status`: `success` or `refused`. Detected if absent."
    )
    reason: Text | None = Field(None, description="Why it refused, in the agent's own words.")
    reason_code: Annotated[ReasonCode, BeforeValidator(as_word)] | None = None
    agent: Name | None = None
    model: Name | None = None
    prompt_version: Name | None = None
    environment: Name | None = None
    eval_id: Name | None = Field(None, description="One pass over a test set. Absent: live.")
    conversation_id: Name | None = None
    user_id: Name | None = None
    started_at: Moment | None = Field(
        None, description="RFC 3339 (no offset: UTC), or Unix seconds or milliseconds."
    )
    context: _Context | None = Field(
        None,
        description="What was retrieved: strings, or objects with `text` and perhaps `id`, "
        "`title`, `url` and `score`. An empty list says that nothing was found.",
    )
    trace_url: Annotated[str, BeforeValidator(_web_address)] | None = Field(
        None, description="The run's page in your tracing tool: http or https."
    )
    system_prompt: Text | None = None
    messages: list[dict[str, Any]] | None = None
    response: Any = Field(None, description="The provider's raw reply or error body.")
    golden_id: Name | None = None
    golden_set: Name | None = None
    confidence: Annotated[_Amount, Field(le=1)] | None = None
    draft: Text | None = Field(None, description="The answer that a gate held back.")
    task_id: Name | None = None
    retry_of: Name | None = Field(None, description="The id of the attempt that this replaces.")
    stop_reason: Text | None = None
    steps: list[Step] | None = None
    latency_ms: _Amount | None = None
    cost_usd: _Amount | None = None
    # Factories, because pydantic would deep-copy a plain default for every run.
    tags: Tags = Field(default_factory=list, json_schema_extra={"default": []})
    metadata: dict[str, Any] = Field(default_factory=dict, json_schema_extra={"default": {}})

    def body(self) -> dict[str, Any]:
        """The form in which it is stored and compared: a field left out equals a null."""
        dumped = self.model_dump(mode="json", exclude_unset=True)
        for name in _OPTIONAL:
            if not dumped.get(name, True):
                del dumped[name]
        return dumped


_FIELDS = frozenset(PostedRun.model_fields)
_OPTIONAL = ("tags", "metadata")
_SCRIPT = re.compile("(?:javascript|vbscript|data):", re.IGNORECASE)


def parse_run(fields: dict[str, Any]) -> PostedRun:
    check_values(fields)
    known, unknown = {}, {}
    for name, value in fields.items():
        if name not in _FIELDS or (name == "trace_url" and _is_no_address(value)):
            unknown[name] = value
        elif value is not None and (value != "" or name in _FREE_TEXT):
            known[name] = value
    posted_as = {}
    for other, name in _OTHER_NAMES.items():
        if other in unknown and (name not in known or unknown[other] is None):
            value = unknown.pop(other)
            if value is not None and (value != "" or name in _FREE_TEXT):
                known[name], posted_as[name] = value, other
    if unknown and isinstance(metadata := known.get("metadata", {}), dict):
        known["metadata"] = _keep_both(metadata, unknown)
    return validated(PostedRun, known, posted_as)


def _is_no_address(value: object) -> bool:
    """An id, a path or an `s3://` address is no link, so it is metadata. A script is refused."""
    is_script = isinstance(value, str) and _SCRIPT.match("".join(value.split()))
    return bool(value) and not is_web_address(value) and not is_script


def _keep_both(metadata: dict[str, Any], unknown: dict[str, Any]) -> dict[str, Any]:
    merged = dict(metadata)
    for name, value in unknown.items():
        while name in merged and merged[name] != value:
            name = f"_{name}"
        merged[name] = value
    return merged
