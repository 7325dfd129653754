"""A project's own ways of refusing."""

from collections.abc import Sequence
from typing import Annotated

import regex
from pydantic import AfterValidator, Field

from demur.rules.text import UNSPACED, fold

_WORD_CHARACTER = regex.compile(rf"(?![{UNSPACED}\p{{Hangul}}])\w")


def _has_words(phrase: str) -> str:
    if not any(character.isalnum() for character in phrase):
        raise ValueError("must have a letter or a digit in it")
    return " ".join(phrase.split())


Phrase = Annotated[str, Field(max_length=200), AfterValidator(_has_words)]


def find_phrase(reply: str, phrases: Sequence[str]) -> str | None:
    """The first of these folded phrases that appears in the reply."""
    folded = fold(reply) if phrases else ""
    return next((phrase for phrase in phrases if _appears_in(folded, phrase)), None)


def _appears_in(text: str, phrase: str) -> bool:
    """As whole words, in scripts that have them."""
    start = text.find(phrase)
    while start >= 0:
        if not _splits_a_word(text, start) and not _splits_a_word(text, start + len(phrase)):
            return True
        start = text.find(phrase, start + 1)
    return False


def _splits_a_word(text: str, at: int) -> bool:
    return at > 0 and all(_WORD_CHARACTER.match(text, side) for side in (at - 1, at))
