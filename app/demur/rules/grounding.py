"""Whether a draft's numbers, dates, names and quotations stand in its sources. No model."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property

import regex

from demur.rules import quantities
from demur.rules.dates import MONTHS, Date, Day, read_dates
from demur.rules.names import WORD, Name, is_opener, is_stock, plain, read_names
from demur.rules.steps.amounts import Numbers
from demur.rules.text import UNSPACED

_FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)
_INVISIBLE = regex.compile(r"\p{Cf}")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_DOTTED = re.compile(r"\b(?:[A-Z]\.){2,8}")
# The numbers of a list's items and of citations, and the minutes of a full hour.
_NO_CLAIM = re.compile(r"^[ #*]{0,8}\d\d?[.)](?= )|\[\^?\d\d?\]|(?<=\d):00\b", re.MULTILINE)
# Compared letter by letter: versions, and what is too long for a float.
_CODE = re.compile(r"(?<![\d.])\d+(?:\.\d+){2,}|\d{14,}")
_THOUSANDS = re.compile(r"\d{1,3}(?:\.\d{3})+")
_LETTERS_THEN_DIGITS = re.compile(r"\b[^\W\d_]++\d[^\W_]*")
_QUOTATION = re.compile(r'(?<!\w)"([^"\n]+)"|“([^“”]+)”|«([^«»]+)»|「([^「」]+)」')
_OMISSION = re.compile(r"\.\.\.|\[[^\[\]]*\]")
# A quotation is looked up in runs of this many words, which keeps the time linear.
_RUN = 5
_LONGEST_ACRONYM = 6


def ungrounded(draft: str, sources: Sequence[str]) -> list[str]:
    """What the draft states and no source does, each once. Of JSON, only the values are read."""
    known = _Sources(sources)
    missing = (
        claim for text in _texts(draft, keys=False) for claim in _missing(_tidy(text), known)
    )
    return list(dict.fromkeys(missing))


def _texts(text: str, *, keys: bool) -> Iterator[str]:
    fenced = _FENCED.fullmatch(text.strip())
    try:
        pending = [json.loads(fenced[1] if fenced else text, parse_int=str, parse_float=_decimal)]
    except (ValueError, RecursionError):
        pending = [text]
    while pending:
        match pending.pop():
            case str(value):
                yield value
            case list(values):
                pending += reversed(values)
            case dict(fields):
                pending += [*(fields if keys else ()), *reversed(fields.values())]


def _decimal(number: str) -> str:
    if "e" in number.lower():
        number = f"{float(number):.12f}".rstrip("0").rstrip(".")
    # In JSON, `1.250` is never a thousand and more.
    return f"{number}0" if _THOUSANDS.fullmatch(number.lstrip("-")) else number


def _tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
        text = _UNSPACED.sub(r" \g<0> ", text)
    return _DOTTED.sub(lambda found: found[0].replace(".", "") + ".", text)


class _Sources:
    """Each index is built when a claim first needs it: most drafts need one or two."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._sources = sources
        self._runs: dict[int, set[tuple[str, ...]]] = {}

    @cached_property
    def text(self) -> str:
        return _tidy("\n".join(t for source in self._sources for t in _texts(source, keys=True)))

    @cached_property
    def words(self) -> list[str]:
        return WORD.findall(plain(self.text))

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(self.words)

    @cached_property
    def codes(self) -> set[str]:
        return set(_CODE.findall(self.text))

    @cached_property
    def numbers(self) -> Numbers:
        implied = (n for word, n in quantities.IMPLIED.items() if word in self.vocabulary)
        return Numbers({*quantities.given(quantities.in_digits(self.text)), *implied})

    @cached_property
    def days(self) -> set[Day]:
        return {day for date in read_dates(self.text) for day in date.readings}

    @cached_property
    def parts_of_days(self) -> set[Day]:
        return {
            Day(year, day.month, number)
            for day in self.days
            for year in (day.year, None)
            for number in (day.day, None)
        }

    @cached_property
    def numbers_of_days(self) -> set[int | None]:
        return {number for day in self.days for number in (day.year, day.day)}

    @cached_property
    def names(self) -> list[list[str]]:
        text = re.sub(r" (?:of|and|for|the|&)(?: the)?(?= [A-Z])", "", self.text)
        spelled = ([plain(word) for word in name.words] for name in read_names(text))
        return [[w for w in words if not (is_stock(w) or is_opener(w))] for words in spelled]

    @cached_property
    def surnames(self) -> set[str]:
        return {word for name in self.names for word in name[1:]}

    @cached_property
    def acronyms(self) -> set[str]:
        return {
            initials[start : start + length]
            for initials in ("".join(word[:1] for word in name) for name in self.names)
            for start in range(len(initials) - 1)
            for length in range(2, _LONGEST_ACRONYM + 1)
        }

    def has_word(self, word: str) -> bool:
        folded = plain(word)
        forms = (folded, f"{folded}s", folded.removesuffix("s"), folded.removesuffix("es"))
        if is_stock(folded) or not self.vocabulary.isdisjoint(forms):
            return True
        return word.isupper() and folded in self.acronyms

    def has_date(self, date: Date) -> bool:
        """A source may give the year apart: "in 2024 … on 5 March"."""
        return any(
            day in self.parts_of_days
            or (day._replace(year=None) in self.days and str(day.year) in self.vocabulary)
            or (day == (None, day.month, None) and MONTHS[day.month - 1] in self.vocabulary)
            for day in date.readings
        )

    def has_run(self, words: Sequence[str]) -> bool:
        size = min(len(words), _RUN)
        if size not in self._runs:
            self._runs[size] = set(_runs(self.words, size))
        return self._runs[size].issuperset(_runs(words, size))


def _runs(words: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(size)), strict=False)


def _missing(text: str, known: _Sources) -> Iterator[str]:
    yield from _missing_quotations(text, known)
    text = _NO_CLAIM.sub("", text)
    letters = list(text)
    for date in read_dates(text):
        if not known.has_date(date):
            yield text[date.start : date.end]
        letters[date.start : date.end] = "x".ljust(date.end - date.start)
    undated = "".join(letters)
    yield from _missing_numbers(undated, known)
    for name in read_names(undated):
        yield from _missing_name(name, known)


def _missing_quotations(text: str, known: _Sources) -> Iterator[str]:
    for found in _QUOTATION.finditer(text):
        quoted = found[found.lastindex or 0]
        if not all(known.has_run(WORD.findall(plain(part))) for part in _OMISSION.split(quoted)):
            yield " ".join(quoted.split())


def _missing_numbers(text: str, known: _Sources) -> Iterator[str]:
    codes = [code for code in _CODE.findall(text) if not _THOUSANDS.fullmatch(code)]
    yield from (code for code in codes if code not in known.codes)
    yield from (code for code in _LETTERS_THEN_DIGITS.findall(text) if not known.has_word(code))
    text = _CODE.sub(lambda found: found[0] if _THOUSANDS.fullmatch(found[0]) else "", text)
    text = quantities.in_digits(text)
    for amount in quantities.claimed(text):
        fraction = quantities.as_fraction(amount, text)
        if not (
            known.numbers.hold(amount)
            or (fraction and known.numbers.hold(fraction))
            or amount.readings[0] in known.numbers_of_days
        ):
            yield text[amount.start : amount.end]


def _missing_name(name: Name, known: _Sources) -> Iterator[str]:
    words = name.words[1:] if name.opens and not _opens_with_a_name(name, known) else name.words
    # Numbers in words, and codes, have been compared already.
    proper = (word for word in words if word.isalpha() and quantities.in_digits(word) == word)
    if not all(map(known.has_word, proper)):
        yield " ".join(words)


def _opens_with_a_name(name: Name, known: _Sources) -> bool:
    """`NASA` does, and so does `Peter Smith` where the sources know a `John Smith`."""
    first, *rest = name.words
    if is_opener(plain(first)):
        return False
    if first[1:] != first[1:].lower():
        return True
    return bool(rest) and not known.has_word(first) and plain(rest[0]) in known.surnames
