"""A prompt with its pressure taken out, and all its other words left as they were."""

import re
from collections import deque
from collections.abc import Iterator

from demur.stakes import cues
from demur.stakes.marks import Mark, TextRange

_SENTENCE_END = re.compile(r"(?<=[.!?])[ \t]|\n")
_CLAUSE_END = re.compile(
    r"[,;:] (?:(?:and|but|so) )?| ?[—–] ?| - | (?:and|but|so|because|since|where) ", re.IGNORECASE
)
_BULLET = re.compile(r"\s*(?:[-*•#>]+ +)?")
_WORD = re.compile(r"\w+")
_FEWEST_WORDS_WORTH_KEEPING = 2


def without_pressure(prompt: str, marks: list[Mark]) -> str:
    waiting, kept = deque(marks), []
    for start, end, gap in _pieces(_SENTENCE_END, prompt, (0, len(prompt)), marks):
        if not (own := _take(waiting, end)):
            kept.append(prompt[start:end] + gap)
        elif calm := _sentence(prompt, (start, end), own):
            kept.append(calm + gap)
        elif gap == "\n" and kept and kept[-1].endswith(" "):
            kept[-1] = kept[-1].rstrip() + gap
    return "".join(kept).strip()


def _sentence(prompt: str, span: TextRange, marks: list[Mark]) -> str:
    text = prompt[span[0] : span[1]]
    bullet = found[0] if (found := _BULLET.match(text)) else ""
    body = (span[0] + len(bullet), span[0] + len(text.rstrip().rstrip(".!?")))
    waiting, kept = deque(marks), []
    for start, end, joint in _pieces(_CLAUSE_END, prompt, body, marks):
        if clause := _clause(prompt, (start, end), _take(waiting, end)):
            kept += [clause, joint]
    calm = "".join(kept[:-1])
    # A label such as "IMPORTANT" is removed together with the text that it introduced.
    if len(_WORD.findall(calm)) < _FEWEST_WORDS_WORTH_KEEPING:
        return ""
    return bullet + calm[0].upper() + calm[1:] + prompt[body[1] : span[1]]


def _clause(prompt: str, span: TextRange, marks: list[Mark]) -> str:
    start, end = span
    if not marks:
        return prompt[start:end]
    cuts = [mark.cut for mark in marks if mark.cut]
    if len(cuts) < len(marks) or cues.compiled(*cues.ANNOUNCEMENT).match(prompt, start):
        return ""
    edges = [start, *(edge for cut in cuts for edge in cut), end]
    rest = "".join(prompt[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)).split()
    return " ".join(rest) if len(rest) >= _FEWEST_WORDS_WORTH_KEEPING else ""


def _pieces(
    separator: re.Pattern[str], prompt: str, span: TextRange, marks: list[Mark]
) -> Iterator[tuple[int, int, str]]:
    """Each piece, and the separator after it. A mark is never split."""
    start, end = span
    marked = {at for mark in marks for at in range(mark.start, mark.end)}
    for found in separator.finditer(prompt, start, end):
        if marked.isdisjoint(range(*found.span())):
            yield start, found.start(), found[0]
            start = found.end()
    yield start, end, ""


def _take(marks: deque[Mark], before: int) -> list[Mark]:
    taken = []
    while marks and marks[0].start < before:
        taken.append(marks.popleft())
    return taken
