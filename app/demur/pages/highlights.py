"""Marking words: in a context, those asked and expected; in a question, those that differ."""

from collections.abc import Callable, Sequence
from functools import cached_property

import regex
from markupsafe import Markup, escape

from demur.review.differences import differing_spans
from demur.rules.text import UNSPACED
from demur.storage.search_terms import content_terms

_MOST_PHRASES = 50
_LONGEST_PHRASE = 500
_LIKELY = Markup('<span class="likely" title="Most likely to hold the answer">{}</span>')
_LETTER = rf"[\w--[{UNSPACED}]]"


class Marker:
    def __init__(self, question: str | None, references: Sequence[str]) -> None:
        self._question, self._references = question, references

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        """Slow to compile, and a run with no context never needs it."""
        asked = _alternatives(list(content_terms(self._question or "")))
        # Full case folding takes four times as long to compile, and a reference is a sentence.
        expected = f"(?-f:{_alternatives(self._references)})"
        return regex.compile(
            rf"(?<!{_LETTER})(?:(?P<reference>{expected})|(?:{asked})s?)(?!{_LETTER})",
            regex.IGNORECASE | regex.V1,
        )

    def around(self, sentence: str) -> Callable[[str], Markup]:
        """Also marks the sentence, as the one most likely to hold the answer."""

        def mark(text: str) -> Markup:
            before, found, after = text.partition(sentence)
            likely = _LIKELY.format(self(found)) if found else ""
            return self(before) + likely + self(after)

        return mark

    def __call__(self, text: str) -> Markup:
        pieces, done = [], 0
        for found in self._pattern.finditer(text):
            kind = "reference" if found["reference"] else "asked"
            pieces.append(escape(text[done : found.start()]))
            pieces.append(Markup('<mark class="{}">{}</mark>').format(kind, found[0]))
            done = found.end()
        return Markup().join([*pieces, text[done:]])


def mark_differences(text: str, other: str | None) -> Markup:
    pieces, done = [], 0
    for start, end in differing_spans(text, other) if other else ():
        pieces.append(escape(text[done:start]))
        pieces.append(Markup('<mark class="differs">{}</mark>').format(text[start:end]))
        done = end
    return Markup().join([*pieces, text[done:]])


def _alternatives(phrases: Sequence[str]) -> str:
    usable = {phrase for phrase in phrases if 0 < len(phrase.strip()) <= _LONGEST_PHRASE}
    longest_first = sorted(usable, key=lambda phrase: (-len(phrase), phrase))[:_MOST_PHRASES]
    patterns = (r"\s+".join(map(regex.escape, phrase.split())) for phrase in longest_first)
    return "|".join(patterns) or "(?!)"
