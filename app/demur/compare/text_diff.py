"""What changed between two texts: by sentence, and by word inside a sentence that was reworded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[\n。！？])")
_WORD = re.compile(r"\w+\s*|\W\s*")
# Matching can take cubic time on repetitive text, so longer texts are matched approximately.
_MOST_EXACT = 300
_REWORDED = 0.6


@dataclass(frozen=True)
class Piece:
    kind: Literal["same", "removed", "added"]
    text: str


def diff(before: str, after: str) -> list[Piece]:
    """Spacing at the end of a sentence or a word is no change."""
    old, new = (list(filter(None, _SENTENCE_END.split(text))) for text in (before, after))
    pieces = []
    for same, removed, added in _blocks(_matcher(old, new), old, new):
        pieces += [Piece("same", added)] if same else _replacement(removed, added)
    return pieces


def _replacement(before: str, after: str) -> list[Piece]:
    old, new = _WORD.findall(before), _WORD.findall(after)
    if max(len(old), len(new)) > _MOST_EXACT or (words := _matcher(old, new)).ratio() < _REWORDED:
        return _swap(before, after)
    pieces = []
    for same, removed, added in _blocks(words, old, new):
        pieces += [Piece("same", added)] if same else _swap(removed, added)
    return pieces


def _swap(removed: str, added: str) -> list[Piece]:
    return [piece for piece in (Piece("removed", removed), Piece("added", added)) if piece.text]


def _matcher(old: Sequence[str], new: Sequence[str]) -> SequenceMatcher[str]:
    bare_old, bare_new = ([unit.strip() for unit in units] for units in (old, new))
    return SequenceMatcher(None, bare_old, bare_new, autojunk=len(new) > _MOST_EXACT)


def _blocks(
    matcher: SequenceMatcher[str], old: Sequence[str], new: Sequence[str]
) -> Iterator[tuple[bool, str, str]]:
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        yield tag == "equal", "".join(old[start:end]), "".join(new[new_start:new_end])
