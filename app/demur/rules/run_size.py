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
    if count_values(fields) > MOST_VALUES:
        cause = f"the run has more than {MOST_VALUES:,} values, with those of JSON in its strings"
        raise InvalidInputError.because(cause)
    if _wide_characters(fields) > MOST_WIDE_CHARACTERS:
        raise InvalidInputError.because(
            f"the run has more than {MOST_WIDE_CHARACTERS:,} characters in strings that are not "
            "all ASCII"
        )


def count_values(value: object) -> int:
    """How many it holds. Numbers in a list take little memory, so a vector counts for nothing."""
    if isinstance(value, str):
        return sum(map(value.count, ",[{")) if value.lstrip().startswith(("{", "[")) else 0
    if isinstance(value, dict):
        return len(value) + sum(map(count_values, value.values()))
    if isinstance(value, list):
        return sum(1 + count_values(each) for each in value if not isinstance(each, int | float))
    return 0


def _wide_characters(value: object) -> int:
    if isinstance(value, str):
        return 0 if value.isascii() else len(value)
    if isinstance(value, dict):
        return sum(map(_wide_characters, value.values()))
    return sum(map(_wide_characters, value)) if isinstance(value, list) else 0


def check_text(said: Transcript) -> None:
    """These texts are split into words. Others, such as a tool's result, are cut short first."""
    texts = [said.input, said.output, said.reason, said.system_prompt, *(said.context or ())]
    texts += [turn.text for turn in said.earlier_turns]
    if sum(map(len, filter(None, texts))) > MOST_CHARACTERS:
        raise InvalidInputError.because(
            f"the run has more than {MOST_CHARACTERS:,} characters in its input, output, reason, "
            "context, system prompt and earlier turns"
        )
