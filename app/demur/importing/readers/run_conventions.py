"""What columns mean in the light of the others beside them, or of all their own values."""

from collections.abc import Iterable, Mapping, Sequence

from demur.formats import chat
from demur.formats.cells import header_key
from demur.formats.columns import Aliases
from demur.formats.json_access import Fields, objects, present, string
from demur.importing.readers.run_columns import outcome_named
from demur.rules.messages import final_message, read_messages
from demur.rules.vocabulary import REFUSALS, Outcome

_FAILURES = {"error", "errored", "failed", "failure", "timeout", "timedout"}


def in_context(aliases: Aliases, columns: Sequence[str]) -> Aliases:
    keys = set(map(header_key, columns))
    # DeepEval's `context` is the ideal passage, not what the agent was shown.
    changed = {"context": ("retrieval_context", *aliases["context"])}
    changed["messages"] = (*aliases["messages"], "conversations")
    # Alpaca's `input` is only the material for its `instruction`.
    if {"instruction", "input"} <= keys:
        changed["input"] = ("instruction", *aliases["input"])
    return {**aliases, **changed}


def is_call_status(column: str, values: Iterable[object]) -> bool:
    """Whether a `status` only says that nothing crashed, as one that never says "refused" does."""
    if header_key(column) != "status":
        return False
    return not any(outcome_named(value) in REFUSALS for value in values)


def outcome_of_call(status: object, run: Fields) -> Outcome | None:
    """Success says nothing of refusal, and "failed" beside a reply may be a test's result."""
    word = header_key(str(status))
    if word == Outcome.ANSWERED:
        return Outcome.ANSWERED
    return Outcome.ERROR if word in _FAILURES and not run.get("output") else None


def completed(run: Fields, row: Fields, columns: Mapping[str, str]) -> Fields:
    """The fields that take more than one column's value as it stands."""
    if header_key(columns.get("input", "")) == "instruction":
        used = columns.values()
        material = (v for c, v in row.items() if header_key(c) == "input" and c not in used)
        if (more := string(next(material, ""))).strip():
            return run | {"input": f"{string(run.get('input'))}\n\n{more}".strip()}
    if header_key(columns.get("messages", "")) == "conversations":
        turns = objects(run.get("messages"))
        last = final_message(read_messages(turns))
        rest = {name: value for name, value in run.items() if name != "messages"}
        return chat.prompt_fields(turns) | present(output=last and last.reply) | rest
    return run
