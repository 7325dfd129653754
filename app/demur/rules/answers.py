"""Comparing an answer, or a context, with reference words."""

import re
import string
from collections.abc import Iterable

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
_ARTICLES = ("a", "an", "the")
_SQUAD_ARTICLES = re.compile(r"\b(a|an|the)\b")
_SQUAD_PUNCTUATION = str.maketrans("", "", string.punctuation)


def contains_any(text: str, references: Iterable[str]) -> bool:
    """Whether a reference stands in the text as whole words, with numbers compared by value."""
    haystack = f" {' '.join(words(text))} "
    for reference in references:
        needle = words(reference)
        if len(needle) > 1 and needle[0] in _ARTICLES:
            del needle[0]
        if needle and f" {' '.join(needle)} " in haystack:
            return True
        # A reference of symbols alone, such as "€", has no words to compare.
        if not needle and reference.strip() and fold(reference) in fold(text):
            return True
    return False


def equals_any(text: str, references: Iterable[str]) -> bool:
    """Whether the text equals a reference under the normalisation of SQuAD's evaluation."""
    answer = _squad_form(text)
    if not answer:
        return any(fold(text) == fold(reference) for reference in references)
    return any(answer == _squad_form(reference) for reference in references)


def words(text: str) -> list[str]:
    return [_canonical(token) for token in _TOKEN.finditer(fold(text))]


def _canonical(token: regex.Match[str]) -> str:
    if token["number"] is None:
        return token[0].removesuffix("'s").replace("'", "")
    whole, _, fraction = token["number"].replace(",", "").partition(".")
    value = f"{whole.lstrip('0') or '0'}.{fraction}".rstrip("0").rstrip(".")
    return f"-{value}" if token["minus"] and value != "0" else value


def _squad_form(text: str) -> str:
    bare = text.lower().translate(_SQUAD_PUNCTUATION)
    return " ".join(_SQUAD_ARTICLES.sub(" ", bare).split())
