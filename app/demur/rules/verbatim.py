"""Comparing an answer, or a context, with reference words."""

import re
import string
from collections.abc import Iterable
from functools import cached_property

import regex

from demur.rules.text import UNSPACED, fold

_TOKEN = regex.compile(
    rf"""
      [{UNSPACED}]
    | \d+(?:\.\d+){{2,}}+                            # a version or an address, not a number
    | (?P<minus>(?<![\w%)-])[-−]\p{{Sc}}?)?
      (?P<number>\d{{1,3}}(?:,\d{{3}})++(?!\d)(?:\.\d+)? | \d+(?:\.\d+)? | (?<![\w.])\.\d+)
    | [\w--[_{UNSPACED}]]+(?:'[\p{{L}}--[{UNSPACED}]]+)*(?:\+\+|\#)?
    """,
    regex.VERBOSE | regex.V1,
)
# A capital A may be a name, as in "A positive".
_LEADING_ARTICLE = re.compile(r"^\s*(?:a|[Aa]n|[Tt]he|THE)\s+")
_JOINED = "~"
_SQUAD_ARTICLES = re.compile(r"\b(a|an|the)\b")
_SQUAD_PUNCTUATION = str.maketrans("", "", string.punctuation)


class SearchableText:
    """A text that is read once, and searched for many references."""

    def __init__(self, text: str) -> None:
        self._folded = fold(text)
        self._letters = self._folded.replace("'", "")

    @cached_property
    def _spelled(self) -> str:
        # No token contains a space, and a plain word is already a token.
        return " " + "".join(
            [f"{c} " if c.isascii() and c.isalpha() else _spell(c) for c in self._folded.split()]
        )

    def contains(self, reference: str) -> bool:
        if needle := words(_LEADING_ARTICLE.sub("", reference)) or words(reference):
            # Splitting a long text into tokens is slow, and needless if a word is nowhere in it.
            has_words = all(word in self._letters for word in needle if word.isalpha())
            return has_words and _appears_in(self._spelled, needle)
        # A reference of symbols alone, such as "€", has no words to compare.
        return bool(reference.strip()) and fold(reference) in self._folded


def contains_any(text: str, references: Iterable[str]) -> bool:
    """Whether a reference appears in the text as whole words. Numbers are compared by value."""
    return any(map(SearchableText(text).contains, references))


def equals_any(text: str, references: Iterable[str]) -> bool:
    """Whether the text equals a reference under the normalisation of SQuAD's evaluation."""
    answer = _squad_form(text)
    if not answer:
        return any(fold(text) == fold(reference) for reference in references)
    return any(answer == _squad_form(reference) for reference in references)


def words(text: str) -> list[str]:
    return [_canonical(token) for token in _TOKEN.finditer(fold(text), concurrent=False)]


def _appears_in(haystack: str, needle: list[str]) -> bool:
    if _JOINED not in haystack:
        return f" {' '.join(needle)} " in haystack
    # "5 kg" matches "5kg", but "5" does not.
    return bool(re.search(f" {f'[ {_JOINED}]'.join(map(re.escape, needle))} ", haystack))


def _spell(chunk: str) -> str:
    return "".join([_spelled(token) for token in _TOKEN.finditer(chunk, concurrent=False)])


def _spelled(token: regex.Match[str]) -> str:
    following = token.string[token.end() : token.end() + 1]
    has_unit = token["number"] and following.isascii() and following.isalpha()
    return _canonical(token) + (_JOINED if has_unit else " ")


def _canonical(token: regex.Match[str]) -> str:
    if token["number"] is None:
        return token[0].removesuffix("'s").replace("'", "")
    whole, _, fraction = token["number"].replace(",", "").partition(".")
    value = f"{whole.lstrip('0') or '0'}.{fraction}".rstrip("0").rstrip(".")
    return f"-{value}" if token["minus"] and value != "0" else value


def _squad_form(text: str) -> str:
    bare = text.lower().translate(_SQUAD_PUNCTUATION)
    return " ".join(_SQUAD_ARTICLES.sub(" ", bare).split())
