"""Which questions may share an item. A wrong merge grades runs wrongly, so doubt parts them."""

import re
from collections.abc import Hashable, Sequence

from demur.embeddings.encoders import SHARED_WORDS, EmbeddingError, Encoder
from demur.review.differences import differing_spans

# docs/golden-sets.md has how well the first does. With no model, only filler words may differ.
_LEAST_COSINE, _LEAST_SHARED = 0.85, 0.99
_ASKING = re.compile(r"\b(?:who|when|where|why|how (?:much|many|long|often))\b", re.IGNORECASE)
# A capital inside a sentence.
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w-]+")
_WORD = re.compile(r"[\w-]+")
# Embeddings put each of these beside its opposite.
_DIRECTIONS = frozenset(
    """before after over under above below more less increase decrease minimum maximum from
    enable disable activate deactivate lock unlock block unblock freeze unfreeze subscribe
    unsubscribe""".split()
)


def merge(questions: Sequence[str], kinds: Sequence[Hashable], encoder: Encoder) -> list[list[int]]:
    """Groups of positions. Within one, every two questions are alike and of the same kind."""
    try:
        vectors = encoder.embed(questions)
    except EmbeddingError:
        return merge(questions, kinds, SHARED_WORDS)
    cosines = vectors @ vectors.T
    close = cosines >= (_LEAST_COSINE if encoder.is_model else _LEAST_SHARED)
    groups: dict[int, list[int]] = {}
    for at, question in enumerate(questions):
        near = [int(first) for first in close[at, :at].nonzero()[0] if first in groups]
        fitting = (
            first
            for first in sorted(near, key=lambda first: -cosines[at, first])
            if kinds[first] == kinds[at]
            and all(
                close[at, its] and not _differ(question, questions[its]) for its in groups[first]
            )
        )
        groups.setdefault(next(fitting, at), []).append(at)
    return list(groups.values())


def _differ(one: str, other: str) -> bool:
    words = [set(_WORD.findall(text.casefold())) for text in (one, other)]
    names = {name.casefold() for text in (one, other) for name in _NAME.findall(text)}
    asking = [set(_ASKING.findall(text.casefold())) for text in (one, other)]
    return bool(
        differing_spans(one, other)
        or differing_spans(other, one)
        or (words[0] ^ words[1]) & (names | _DIRECTIONS)
        or asking[0] != asking[1]
    )
