"""How much one run may hold. Parsed, it takes many times the memory of its JSON."""

from typing import Any

from demur.errors import InvalidInputError
from demur.rules.transcript import Transcript

MOST_ENTRIES, MOST_VALUES = 50_000, 500_000
# Over a million tokens.
MOST_CHARACTERS = 5_000_000
# One emoji makes Python take four bytes for each character of its string.
MOST_WIDE_CHARACTERS = 10_000_000

_LISTS = ("steps", "messages", "context", "tags")


def check_values(fields: dict[str, Any]) -> None:
    for name in _LISTS:
        if isinstance(entries := fields.get(name), list) and len(entries) > MOST_ENTRIES:
            cause = f"has {len(entries):,} entries, and the limit is {MOST_ENTRIES:,}"
            raise InvalidInputError.because(cause, name)
    values, wide_characters = _measure(fields)
    if values > MOST_VALUES:
        cause = f"the run has more than {MOST_VALUES:,} values, with those of JSON in its strings"
        raise InvalidInputError.because(cause)
    if wide_characters > MOST_WIDE_CHARACTERS:
        raise InvalidInputError.because(
            f"the run has more than {MOST_WIDE_CHARACTERS:,} characters in strings that are not "
            "all ASCII"
        )


def _measure(fields: dict[str, Any]) -> tuple[int, int]:
    """How many values it holds, and how many characters in strings that are not all ASCII."""
    values = wide_characters = 0
    waiting: list[object] = [fields]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            values += count_values(value)
            wide_characters += 0 if value.isascii() else len(value)
        elif isinstance(value, dict):
            values += len(value)
            waiting += value.values()
        elif isinstance(value, list):
            # Numbers in a list take little memory, so a vector counts for nothing.
            entries = [each for each in value if not isinstance(each, int | float)]
            values += len(entries)
            waiting += entries
    return values, wide_characters


def count_values(text: str) -> int:
    """At most how many it holds, if it is JSON."""
    return sum(map(text.count, ",[{")) if text.lstrip().startswith(("{", "[")) else 0


def check_text(said: Transcript) -> None:
    """These texts are split into words. Others, such as a tool's result, are cut short first."""
    texts = [said.input, said.output, said.reason, said.system_prompt, *(said.context or ())]
    texts += [turn.text for turn in said.earlier_turns]
    if sum(map(len, filter(None, texts))) > MOST_CHARACTERS:
        raise InvalidInputError.because(
            f"the run has more than {MOST_CHARACTERS:,} characters in its input, output, reason, "
            "context, system prompt and earlier turns"
        )
