"""Cleaning text before its facts are read: spacing, list numbers and citation marks."""

import re
import unicodedata

import regex

from demur.rules.text import UNSPACED

_NOT_LATIN = re.compile(r"[^\x00-\x7f]+")
_INVISIBLE = regex.compile(r"\p{Cf}")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_DOTTED = re.compile(r"[A-Z](?<!\w.)\.(?:[A-Z]\.){1,7}")
# Compared letter by letter: versions, and what is too long for a float.
CODE = re.compile(r"\d(?:(?<![\d.]\d)\d*(?:\.\d+){2,}|\d{13,})")
THOUSANDS = re.compile(r"\d{1,3}(?:\.\d{3})+")
_CITATION = re.compile(
    r"(?=[\[【⁰¹²³⁴⁵⁶⁷⁸⁹])(?:"
    r"\[\^?(?:(?:source|doc|document|ref|passage)[ :]{0,2})?\d{1,2}(?:[,–-] ?\d{1,2}){0,9}\^?\]"
    r"|【[^【】\n]{1,60}】|(?<=[^\W\d]{3}|.[^\W\d][.,])[⁰¹²³⁴⁵⁶⁷⁸⁹]+)",
    re.IGNORECASE,
)
# At the start of a line, or after the end of a sentence. Words must follow.
_LIST_NUMBER = re.compile(
    r"(?:(?P<line>^[ \t#*]{0,8})|(?<=[.:;!?] )|(?<= )(?=\())\(?(?P<number>\d\d?)[.)](?=\** +\S)",
    re.MULTILINE,
)
# Every list number ends like this, which is far quicker to find.
_NUMBER_AND_STOP = re.compile(r"\d[.)]")


def _spaced(found: re.Match[str]) -> str:
    return _UNSPACED.sub(r" \g<0> ", _INVISIBLE.sub("", found[0]))


def tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _NOT_LATIN.sub(_spaced, text))
    return _DOTTED.sub(lambda found: found[0].replace(".", "") + ".", text)


def without_markers(text: str) -> str:
    """Inside a line, a number is a list marker only if the previous or next number is one too."""
    text = _CITATION.sub("", text)
    if not _NUMBER_AND_STOP.search(text):
        return text
    listed = {int(found["number"]) for found in _LIST_NUMBER.finditer(text)}

    def removed(found: re.Match[str]) -> str:
        number = int(found["number"])
        in_series = number - 1 in listed or number + 1 in listed
        if found["line"] is not None and (in_series or number == 1):
            return ""
        return "\n" if in_series and 1 in listed else found[0]

    return _LIST_NUMBER.sub(removed, text)
