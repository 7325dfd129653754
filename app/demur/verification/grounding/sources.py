"""A draft's sources, indexed for looking up numbers, dates, names and quotations."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from demur.rules import quantities
from demur.rules.amounts import Amount, Numbers
from demur.rules.dates import MONTHS, Date, Day, read_dates
from demur.rules.names import WORD, is_opener, is_stock, plain, read_names
from demur.rules.text_cleanup import CODE, THOUSANDS, tidy

_FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)
# Two words that lost the space between them.
_RUN_TOGETHER = re.compile(r"([a-z]{3,})([A-Z][a-z]+)")
# A quotation is looked up as n-grams of this many words, which keeps the time linear.
_NGRAM_SIZE = 5
_LONGEST_ACRONYM = 6


def texts(text: str, *, keys: bool) -> Iterator[str]:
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
    # In JSON, `1.250` always means 1.25, never 1250.
    return f"{number}0" if THOUSANDS.fullmatch(number.lstrip("-")) else number


class Sources:
    """Each index is built when a claim first needs it: most drafts need one or two."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._sources = sources
        self._ngrams: dict[int, set[tuple[str, ...]]] = {}

    @cached_property
    def text(self) -> str:
        return tidy("\n".join(t for source in self._sources for t in texts(source, keys=True)))

    @cached_property
    def words(self) -> list[str]:
        return WORD.findall(plain(self.text))

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(self.words)

    @cached_property
    def capitals(self) -> set[str]:
        return set(re.findall(r"\b[A-Z]{2,6}\b", self.text))

    @cached_property
    def codes(self) -> set[str]:
        return set(CODE.findall(self.text))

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
    def yearless(self) -> set[Day]:
        days = [day for day in self.days if day.year is None]
        return {*days, *(day._replace(day=None) for day in days)}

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

    def has_number(self, amount: Amount, text: str) -> bool:
        fraction = quantities.as_fraction(amount, text)
        return (
            self.numbers.hold(amount)
            or (fraction is not None and self.numbers.hold(fraction))
            or amount.readings[0] in self.numbers_of_days
        )

    def has_word(self, word: str) -> bool:
        folded = plain(word)
        forms = (folded, f"{folded}s", folded.removesuffix("s"), folded.removesuffix("es"))
        if is_stock(folded) or not self.vocabulary.isdisjoint(forms):
            return True
        if word.isupper():
            return folded in self.acronyms
        if joined := _RUN_TOGETHER.fullmatch(word):
            return all(self.has_word(part) or is_opener(plain(part)) for part in joined.groups())
        # A final e is often dropped or added by mistake, and `American` comes from `America`.
        return len(folded) > 3 and not self.vocabulary.isdisjoint(
            (f"{folded}e", folded.removesuffix("e"), f"{folded}n", folded.removesuffix("n"))
        )

    def has_initials(self, words: Sequence[str]) -> bool:
        """`United States` where a source has `U.S.` or `USA`."""
        initials = "".join(word[0] for word in words)
        spellings = {initials, "USA"} if initials == "US" else {initials}
        return len(words) > 1 and not self.capitals.isdisjoint(spellings)

    def has_date(self, date: Date) -> bool:
        """A source may give the year apart: "in 2024 … on 5 March"."""
        return any(
            day in self.parts_of_days
            or (day._replace(year=None) in self.yearless and str(day.year) in self.vocabulary)
            or (day.year is None and day.day is None and MONTHS[day.month - 1] in self.vocabulary)
            for day in date.readings
        )

    def has_phrase(self, words: Sequence[str]) -> bool:
        size = min(len(words), _NGRAM_SIZE)
        if size not in self._ngrams:
            self._ngrams[size] = set(_ngrams(self.words, size))
        return self._ngrams[size].issuperset(_ngrams(words, size))


def _ngrams(words: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(size)), strict=False)
