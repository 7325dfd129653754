"""Finding the sentence of a context that is most likely to hold the answer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import regex

from demur.rules.transcript import Transcript
from demur.rules.verbatim import contains_any
from demur.storage.search_terms import content_terms, index_terms

_SENTENCE = regex.compile(r"\S.{0,600}?(?:[.!?](?=\s)|[。！？]|$)|\S.{0,600}", regex.MULTILINE)
_CHARACTERS_READ = 60_000
# Comparing the starts of words stands in for a stemmer, in any language with suffixes.
_STEM = 5


@dataclass(frozen=True)
class Sentence:
    passage: int
    start: int
    text: str


def likeliest_sentence(
    context: Sequence[str], question: str, references: Sequence[str] = ()
) -> Sentence | None:
    """One that holds a reference, else the one with most of the rarer words (by IDF)."""
    sentences = _sentences(context)
    wanted = {term[:_STEM] for term in content_terms(" ".join([question, *references]))}
    if contains_any("\n".join(context)[:_CHARACTERS_READ], references):
        sentences = [s for s in sentences if contains_any(s.text, references)] or sentences
    shared = [wanted & _stems(sentence.text) for sentence in sentences]
    counts = Counter(term for terms in shared for term in terms)
    scores = [sum(log(1 + len(sentences) / counts[term]) for term in terms) for terms in shared]
    return sentences[scores.index(max(scores))] if any(scores) else None


def _sentences(context: Sequence[str]) -> list[Sentence]:
    sentences, left = [], _CHARACTERS_READ
    for number, passage in enumerate(context):
        found = _SENTENCE.finditer(passage[: max(left, 0)])
        sentences += [Sentence(number, each.start(), each[0]) for each in found]
        left -= len(passage)
    return sentences


def _stems(text: str) -> set[str]:
    return {term[:_STEM] for term in index_terms(Transcript(input=text))}
