"""Finding the names in a text by their capital letters."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from demur.rules.dates import MONTHS

WORD = re.compile(r"[^\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
# Words that are usually capitalised, but are not names that a source must contain.
_STOCK = frozenset(
    """i ok okay yes no not none null true false unknown na ai am pm id faq url pdf json usd eur
    gbp mr mrs ms dr prof the a an of and please thanks sorry sure hello hi done correct""".split()
)
# Words that often come before a name at the start of a sentence, and are not part of it.
_OPENERS = frozenset(
    """about after against all also although among as ask at because before between both but by call
    check choose contact dear despite each either email even every for from however if in later
    like many meanwhile meet most neither now on once only open or our over per see select since
    so some that then these this those though through thus to today tomorrow try under unlike
    until use visit was were is are did does has had what when where whether which while who why
    with without yesterday yet your his her its their my""".split()
)
_ABBREVIATIONS = frozenset("mr mrs ms dr prof st mt vs gen sen rev".split())
_SENTENCE_BREAK = re.compile(r"[.!?…]\W*\s|[\n:|•。\"“]| - ")
_HEADING = re.compile(r"^ {0,3}#{1,6} .*|\*\*[^*\n]{1,60}(?::\*\*|\*\*:)", re.MULTILINE)


@dataclass(frozen=True)
class Name:
    words: tuple[str, ...]
    # It starts a sentence, so its first capital does not show that it is a name.
    opens: bool


def plain(text: str) -> str:
    """Without case or accents."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return text.casefold()


def read_names(text: str) -> Iterator[Name]:
    """Each sequence of capitalised words. One that is the whole text is a value, not a sentence."""
    text = _HEADING.sub("\n", text)
    run: list[str] = []
    opens, previous, end = False, "", 0
    for found in WORD.finditer(text):
        word, gap = found[0], text[end : found.start()]
        starts = not previous or _ends_sentence(previous, gap)
        is_capital = word[0].isupper() or (word.isalpha() and word[1:] != word[1:].lower())
        if run and (starts or not is_capital or gap not in (" ", "-", ". ", "'")):
            yield Name(tuple(run), opens)
            run = []
        if is_capital:
            opens = opens if run else starts
            alone = not run and (not previous or ":" in gap) and _is_a_value(text, found.start())
            opens = opens and not alone
            run.append(word)
        previous, end = word, found.end()
    if run:
        yield Name(tuple(run), opens)


def _ends_sentence(previous: str, gap: str) -> bool:
    if gap == " ":
        return False
    shortened = previous.lower() in _ABBREVIATIONS or (len(previous) == 1 and previous.isupper())
    return not (shortened and gap == ". ") and bool(_SENTENCE_BREAK.search(gap[:20] + gap[-20:]))


def _is_a_value(text: str, start: int) -> bool:
    if len(text) - start > 80:
        return False
    words = WORD.findall(rest := text[start:].rstrip())
    # `Certainly.` is a sentence; `Paris` and `Answer: Paris.` are not.
    is_sentence = len(words) == 1 and rest[-1] in ".!?" and ":" not in text[:start][-5:]
    return not is_sentence and ":" not in rest and all(word[0].isupper() for word in words)


def is_stock(word: str) -> bool:
    return word in _STOCK or word in MONTHS


def is_opener(word: str) -> bool:
    return word in _OPENERS or word.endswith(("ly", "ing"))
