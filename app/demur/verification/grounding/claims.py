"""Whether a draft's numbers, dates, names and quotations appear in its sources. Uses no model."""

import re
from collections.abc import Iterator, Sequence

from demur.rules import quantities
from demur.rules.dates import read_dates
from demur.rules.names import WORD, Name, is_opener, plain, read_names
from demur.rules.text_cleanup import CODE, THOUSANDS, tidy, without_markers
from demur.verification.grounding.sources import Sources, texts

# The minutes of a full hour, a section of a law such as 401(k), and "in your 30s".
_NO_CLAIM = re.compile(r"(?<=\d):00\b|\b\d{1,4}\([a-z]\)|\b[1-9]0s(?= or | and |[,.])")
# Code beside an explanation is an example, with values made up for it.
_CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)
_COMMAND = re.compile(r"`[^`\n]*`")
_SHORTEST_EXPLANATION = 100
# The short form of the words before it: "mortgage insurance premium (MIP)".
_ABBREVIATION = re.compile(r" \(([A-Z][A-Z\d]{1,5})s?\)")
_LETTERS_THEN_DIGITS = re.compile(r"\b[^\W\d_]++\d[^\W_]*")
_QUOTATION = re.compile(r'(?<!\w)"([^"\n]+)"|“([^“”]+)”|«([^«»]+)»|「([^「」]+)」')
_OMISSION = re.compile(r"\.\.\.|\[[^\[\]]*\]")


def ungrounded(draft: str, sources: Sequence[str]) -> list[str]:
    """What the draft states and no source does, each once. Of JSON, only the values are read."""
    known = Sources(sources)
    missing = (claim for text in texts(draft, keys=False) for claim in _missing(tidy(text), known))
    return list(dict.fromkeys(missing))


def _missing(text: str, known: Sources) -> Iterator[str]:
    text = _without_examples(text)
    yield from _missing_quotations(text, known)
    text = _ABBREVIATION.sub(_unless_spelled_out, _NO_CLAIM.sub("", without_markers(text)))
    letters = list(text)
    for date in read_dates(text):
        if not known.has_date(date):
            yield text[date.start : date.end]
        letters[date.start : date.end] = "x".ljust(date.end - date.start)
    undated = "".join(letters)
    yield from _missing_numbers(undated, known)
    for name in read_names(undated):
        yield from _missing_name(name, known)


def _without_examples(text: str) -> str:
    """Removes code, except a single value in backticks, or if the draft is nearly all code."""
    prose = _COMMAND.sub(lambda f: "" if " -" in f[0] else f[0], _CODE_BLOCK.sub("\n", text))
    return prose if len(prose) >= _SHORTEST_EXPLANATION else text


def _unless_spelled_out(found: re.Match[str]) -> str:
    letters = [letter for letter in plain(found[1]) if letter.isalpha()]
    before = WORD.findall(plain(found.string[max(0, found.start() - 100) : found.start()]))
    initials = iter(word[0] for word in before[-len(found[1]) - 2 :])
    return "" if all(letter in initials for letter in letters) else found[0]


def _missing_quotations(text: str, known: Sources) -> Iterator[str]:
    for found in _QUOTATION.finditer(text):
        quoted = found[found.lastindex or 0]
        # A word or two in quotes is a term or a button. Its names and numbers are still checked.
        if len(WORD.findall(quoted)) <= 2 and quoted.isascii():
            continue
        if not all(known.has_phrase(WORD.findall(plain(part))) for part in _OMISSION.split(quoted)):
            yield " ".join(quoted.split())


def _missing_numbers(text: str, known: Sources) -> Iterator[str]:
    codes = [code for code in CODE.findall(text) if not THOUSANDS.fullmatch(code)]
    yield from (code for code in codes if code not in known.codes)
    yield from (code for code in _LETTERS_THEN_DIGITS.findall(text) if not known.has_word(code))
    text = CODE.sub(lambda found: found[0] if THOUSANDS.fullmatch(found[0]) else "", text)
    text = quantities.in_digits(text)
    for amount in quantities.claimed(text):
        if not known.has_number(amount, text):
            yield text[amount.start : amount.end]


def _missing_name(name: Name, known: Sources) -> Iterator[str]:
    words = name.words[1:] if name.opens and not _opens_with_a_name(name, known) else name.words
    # Numbers in words, and codes, have been compared already.
    proper = (word for word in words if word.isalpha() and quantities.in_digits(word) == word)
    if not all(map(known.has_word, proper)) and not known.has_initials(words):
        yield " ".join(words)


def _opens_with_a_name(name: Name, known: Sources) -> bool:
    """True for `NASA`, and for `Peter Smith` if the sources mention a `John Smith`."""
    first, *rest = name.words
    if is_opener(plain(first)):
        return False
    if first[1:] != first[1:].lower():
        return True
    return bool(rest) and not known.has_word(first) and plain(rest[0]) in known.surnames
