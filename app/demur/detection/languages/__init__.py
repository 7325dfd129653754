"""Refusals in languages other than English. Each language is one TOML file in this folder.

A file has the `common_words` or the `script` that identify it, and lists of regular expressions
that read one lower-case sentence. In those, `~` stands for up to four words, and `{name}` for any
expression in the file's `[parts]`.

| List | The sentence |
|---|---|
| `hands_off`, `declines`, `lacks`, `unable` | declines in that way |
| `negates` | negates "I" or the sources, which counts if nothing is answered |
| `not_meant` | is an idiom, a condition or reported speech |
| `disclaimer` | only says what no assistant can promise |
| `courtesy` | apologises, or sends the user elsewhere, and so answers nothing |
| `turn` | goes on with "but" |
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import regex

from demur.detection.patterns import CueKind, Pattern, either

_CUES = {
    "hands_off": CueKind.HANDS_OFF,
    "declines": CueKind.DECLINES,
    "lacks": CueKind.LACKS,
    "unable": CueKind.IS_UNABLE,
    "negates": CueKind.NEGATES,
}
_ENGLISH = frozenset(
    """the a an of to in on for and or but is are was be it that this with you your i we not can
    will have has do does at by from as if there they our my so what which sorry""".split()
)
_WORD = regex.compile(r"[\p{L}\p{M}]+")
# The start of a reply is enough to tell its language.
_SAMPLE = 240
# In running text, common words are a fifth or more. Neighbouring languages share a few.
_LEAST_COMMON, _FEWEST_WORDS = 0.14, 8
_SHORTEST_SENTENCE = 3


@dataclass(frozen=True)
class Language:
    name: str
    common_words: frozenset[str]
    script: Pattern | None
    cues: Mapping[CueKind, Pattern]
    not_meant: Pattern
    disclaimer: Pattern
    courtesy: Pattern
    turn: Pattern


@cache
def all_languages() -> list[Language]:
    found = sorted(files(__name__).iterdir(), key=lambda file: file.name)
    return [_load(tomllib.loads(f.read_text("utf-8"))) for f in found if f.name.endswith(".toml")]


def likely_languages(reply: str) -> list[Language]:
    """Those that the reply may be in. A short reply can fit several, and English fits none."""
    words = _words(reply)
    # A sentence with no common word of any language may be in any of them.
    least = len(_ENGLISH.intersection(words)) or int(len(words) < _SHORTEST_SENTENCE)
    scores = [len(language.common_words.intersection(words)) for language in all_languages()]
    least = max(least, max(scores) - 1)
    return [
        language
        for language, score in zip(all_languages(), scores, strict=True)
        if score >= least or _in_script(language, reply)
    ]


def is_readable(reply: str) -> bool | None:
    """Whether the reply is in a language that has rules. None if it is too short to tell."""
    if any(_in_script(language, reply) for language in all_languages()):
        return True
    if len(words := _words(reply)) < _FEWEST_WORDS:
        # Thai and its neighbours put no spaces between words.
        return False if any(len(word) > 30 and not word.isascii() for word in words) else None
    known = (_ENGLISH, *(language.common_words for language in all_languages()))
    return any(sum(w in common for w in words) >= _LEAST_COMMON * len(words) for common in known)


def _words(reply: str) -> list[str]:
    return _WORD.findall(reply[:_SAMPLE].lower(), concurrent=False)


def _in_script(language: Language, reply: str) -> bool:
    return bool(language.script and not reply.isascii() and language.script.search(reply[:_SAMPLE]))


def _load(data: dict[str, Any]) -> Language:
    parts = {name: either(*choices) for name, choices in data["parts"].items()}
    # Arabic joins "and" to the next word, and the unspaced scripts have no word boundaries.
    start = r"(?<!\w)" if data.get("whole_words", True) else ""

    def pattern(name: str) -> Pattern:
        source = re.sub(r"\{([a-z_]+)\}", lambda part: parts[part[1]], either(*data[name]))
        return Pattern(start + source.replace("~", r"(?:[^ ;:]{1,30}+ ){0,4}?"))

    return Language(
        data["name"],
        frozenset(data.get("common_words", "").split()),
        Pattern(data["script"]) if "script" in data else None,
        {kind: pattern(name) for name, kind in _CUES.items()},
        *map(pattern, ("not_meant", "disclaimer", "courtesy", "turn")),
    )
