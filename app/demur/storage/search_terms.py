"""One tokenizer for the search index of both databases.

SQLite's index can forget a run only when given the terms that it was indexed under, so a change
here needs a migration that queues a rebuild of the index, as 0020 does.
"""

from functools import lru_cache
from itertools import filterfalse, pairwise

import regex

from demur.rules.text import UNSPACED, fold
from demur.rules.transcript import Transcript

INDEXED_CHARACTERS = 20_000
_LONGEST_TERM = 64
_PIECE = regex.compile(
    rf"(?P<unspaced>[{UNSPACED}]+)|(?P<word>[\w--[_{UNSPACED}]]+)|(?P<symbol>\S)", regex.V1
)
_LETTERS_AND_DIGITS = bytes(byte for byte in range(128) if chr(byte).isalnum())
_WORDS_ONLY = bytes(byte if byte in _LETTERS_AND_DIGITS else 32 for byte in range(256)).lower()
_SHAPES = bytes(byte in _LETTERS_AND_DIGITS for byte in range(256))
_TOO_LONG = b"\1" * (_LONGEST_TERM + 1)
_SENTENCE_PUNCTUATION = frozenset(".,;:!?'-。、")
_FILLER = frozenset(
    """
    a about after an and any are as at be been by can could did do does for from get had has have
    hello hi how i if in is it its me much my no not of on or our please so than thanks that the
    their there they this to us was we were what when where which who why will with would you
    your s t m d ll re ve
    """.split()
)


def index_terms(run: Transcript) -> list[str]:
    """The terms under which a run is found, from the start of each field."""
    return sorted(set(index_text(run).split()))


def index_text(run: Transcript) -> str:
    """The same terms between spaces, in any order and with repeats, which is all an index needs."""
    fields = (run.input, run.output, run.reason)
    text = " ".join([field[:INDEXED_CHARACTERS] for field in fields if field])
    text = text.replace("’", "'")
    if text.isascii():
        return _ascii_terms(text)
    words = text.split()
    others = " ".join(filterfalse(str.isascii, words))
    return f"{_ascii_terms(' '.join(filter(str.isascii, words)))} {_terms(others)}"


def _terms(text: str) -> str:
    terms: set[str] = set()
    for unspaced, word, symbol in set(_PIECE.findall(fold(text), concurrent=False)):
        if unspaced:
            terms.update(unspaced, _pairs(unspaced))
        else:
            terms.add(word[:_LONGEST_TERM] or _symbol_term(symbol))
    return " ".join(terms)


def _ascii_terms(text: str) -> str:
    """What `_terms` would give. Byte tables do it twenty times faster, and most text is ASCII."""
    raw = text.encode()
    if _TOO_LONG in raw.translate(_SHAPES):
        return _terms(text)
    symbols = frozenset(raw.translate(None, _LETTERS_AND_DIGITS + b" "))
    return f"{raw.translate(_WORDS_ONLY).decode()} {_symbol_terms(symbols)}"


@lru_cache(maxsize=1024)
def _symbol_terms(symbols: frozenset[int]) -> str:
    return _terms(bytes(symbols).decode())


def query_terms(query: str) -> list[str]:
    """The terms that a run must all have. Nothing in a query is an operator."""
    terms: set[str] = set()
    punctuation: set[str] = set()
    for unspaced, word, symbol in _PIECE.findall(fold(query)):
        if unspaced:
            terms.update(_pairs(unspaced) or [unspaced])
        elif symbol in _SENTENCE_PUNCTUATION:
            punctuation.add(_symbol_term(symbol))
        else:
            terms.add(word[:_LONGEST_TERM] or _symbol_term(symbol))
    # "refund?" should find "refund", so punctuation counts only when it is all there is.
    return sorted(terms or punctuation)


def content_terms(text: str) -> set[str]:
    """The words that say what a text is about."""
    terms = query_terms(text[:INDEXED_CHARACTERS])
    return {term for term in terms if term not in _FILLER and not term.startswith("§")}


def resemblance(first: set[str], second: set[str]) -> float:
    """Dice's coefficient: 1 for the same terms, 0 for none in common."""
    return 2 * len(first & second) / (len(first) + len(second)) if first or second else 0.0


def _pairs(characters: str) -> list[str]:
    return [first + second for first, second in pairwise(characters)]


def _symbol_term(symbol: str) -> str:
    """A spelling that neither database's query syntax can read as anything but a word."""
    return f"§{ord(symbol):x}"
