"""A reference, a reply or a question. Each part is parsed only when a comparison needs it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from demur.grading.answers.figures import Figure, read_figures, read_free
from demur.grading.answers.terms import NEGATIONS, is_function_word, split_words, stem
from demur.rules.dates import Date, read_dates
from demur.rules.names import is_opener, is_stock, plain, read_names
from demur.rules.quantities import in_digits, ordinals_in_digits
from demur.rules.text_cleanup import tidy, without_markers
from demur.rules.verbatim import SearchableText

_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_VULGAR_FRACTION = re.compile(r"(?<=\d)(?=[¼½¾⅓⅔])")
_EMPHASIS = re.compile(r"\*\*|__|`")
_ODD_SPACE = re.compile(r"[^\S\n](?:[^\S\n]+|(?<! ))")
_SPAN = "(?:minute|hour|day|week|fortnight|month|year|decade)"
# "A day" is a length of time in "within a day", but not in "£300 a day".
_ONE = re.compile(
    r"\b(?=[afhiotw])(?:"
    rf"(^|(?:within|in|for|takes?|to|about|around|after|have|is|than) )an?(?= {_SPAN}\b)"
    rf"|one(?=[ -](?:(?:business|working|calendar) )?(?:{_SPAN}|percent|dollar|euro|pound))"
    r"|^one(?=\W*$))",
    re.IGNORECASE,
)
# Each pattern is searched for only in a text that has one of its keywords, which costs far less.
_REWORDINGS = [
    (keywords.split(), re.compile(pattern, re.IGNORECASE), spelling)
    for keywords, pattern, spelling in (
        ("n't cant cannot non-", r"\b(?:(?:can'?t|cannot|won't)\b|non-(?=\w))|n't\b", " not "),
        ("unava unsup", r"\bun(?=available|supported)", "not "),
        ("inel impos", r"\b(?:in(?=eligible)|im(?=possible))", "not "),
        ("half", r"\bhalf an hour\b", "30 minutes"),
        ("twice", r"\btwice\b", "2 times"),
        ("once", r"\bonce(?= an? | per |[.,])", "1 time"),
    )
]
_RESPELLINGS = (
    # 1951-52, but not 2026-03-04.
    (re.compile(r"\b(1\d|20)(\d\d[-–])(1[3-9]|[2-9]\d)(?![\d-])"), r"\1\2\g<1>\3"),
    # Removing markup can take the spaces with it: "onMarch 2", "in2014".
    (re.compile(r"\b([a-z]{2,20}+)(?=[A-Z][a-z]|\d{3})"), r"\1 "),
)
_CLAUSE_END = re.compile(
    r"[.!?;](?=\s|$)|[\n。]|,(?= )| [-–—] |—| (?=(?:but|however|although|whereas|while|because) )"
)
_YES_OR_NO = re.compile(
    r"\W*(?:(?:answer|unfortunately|sorry|well|actually)\W+)?"
    r"(?:(?P<yes>yes|true)|no|false)(?= *(?:[,.!;:\n–—\"]|- |$)|(?<=yes) | (?:you|we|it|i)\b)",
    re.IGNORECASE,
)
# As in "not only" and "no later than".
_DENY_NOTHING = ("only", "just", "more", "later", "problem", "worries")
_REACH_OF_NEGATION = 4
_MOST_CLAUSES = 300
_TOKEN = re.compile(r"\w+(?:['’]\w+)?|\S")


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    terms: frozenset[str]
    # The first few terms after a "not" or the like.
    denied: frozenset[str]


class Statement:
    def __init__(self, written: str) -> None:
        self.written = written

    @cached_property
    def text(self) -> str:
        """With numbers in digits, and without list numbers, citation marks or contractions."""
        text = without_markers(_EMPHASIS.sub("", self.written))
        if not text.isascii():
            text = _VULGAR_FRACTION.sub(" ", text).replace("’", "'")
            text = _OTHER_DIGIT.sub(lambda found: str(unicodedata.decimal(found[0])), text)
        text = tidy(text)
        lowered = text.lower()
        for keywords, pattern, spelling in _REWORDINGS:
            if any(map(lowered.__contains__, keywords)):
                text = pattern.sub(spelling, text)
        for pattern, spelling in _RESPELLINGS:
            text = pattern.sub(spelling, text)
        text = _ONE.sub(lambda found: f"{found[1] or ''}1", in_digits(ordinals_in_digits(text)))
        return _ODD_SPACE.sub(" ", text).strip()

    @cached_property
    def searchable(self) -> SearchableText:
        return SearchableText(self.text)

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.text)

    @cached_property
    def stems(self) -> dict[str, str]:
        return {word: stem(word) for word in set(self.words)}

    @cached_property
    def terms(self) -> set[str]:
        return set(self.stems.values())

    @cached_property
    def dates(self) -> list[Date]:
        """A month alone is left as a word."""
        found = read_dates(self.text)
        return [date for date in found if date.readings[0].year or date.readings[0].day]

    @cached_property
    def figures(self) -> list[Figure]:
        undated = _without(self.text, self.dates)
        return [*read_figures(undated), *read_free(undated)]

    @cached_property
    def prose(self) -> str:
        """The text around the figures and dates."""
        return _without(self.text, [*self.dates, *self.figures])

    @cached_property
    def content_words(self) -> list[str]:
        words = split_words(self.prose)
        return [word for word in words if not is_function_word(word) and word != "th"]

    @cached_property
    def names(self) -> list[list[str]]:
        """A capital at the start of a sentence marks a name only if that word is the whole text."""
        names = []
        for name in read_names(self.prose):
            is_plain_word = name.opens and len(name.words) == 1 and len(self.words) > 1
            words = [w for w in name.words if not (is_stock(plain(w)) or is_function_word(w))]
            if words and name.opens and len(words) > 1 and is_opener(plain(words[0])):
                words = words[1:]
            if words and not is_plain_word:
                names.append(words)
        return names

    @cached_property
    def clauses(self) -> list[Clause]:
        ends = [found.end() for found in _CLAUSE_END.finditer(self.text)][:_MOST_CLAUSES]
        spans = zip([0, *ends], [*ends, len(self.text)], strict=True)
        return [clause for span in spans if (clause := self._clause(*span)).terms]

    def _clause(self, start: int, end: int) -> Clause:
        terms, denied, inclusion = set(), set(), 0
        words = split_words(self.prose[start:end])
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if plain(word) in NEGATIONS:
                inclusion = 0 if following.lower() in _DENY_NOTHING else _REACH_OF_NEGATION
            elif not is_function_word(word):
                terms.add(term := self.stems.get(word) or stem(word))
                if inclusion:
                    denied.add(term)
                    inclusion -= 1
        return Clause(start, end, frozenset(terms), frozenset(denied))

    def terms_around(self, fact: Figure | Date) -> frozenset[str]:
        around = (
            clause.terms for clause in self.clauses if clause.start <= fact.start < clause.end
        )
        return next(around, frozenset())

    @cached_property
    def yes_or_no(self) -> bool | None:
        found = _YES_OR_NO.match(self.text)
        return bool(found["yes"]) if found else None

    def quote(self, part: Figure | Date | Clause) -> str:
        """In the writer's own words, which `text` may have respelled."""
        end = (part.range_end if isinstance(part, Figure) else None) or part.end
        words = self.text[part.start : end].strip(" ,.;\n")
        if words not in self.written:
            spans = [
                theirs for ours, theirs in self._origins if ours[0] < end and ours[1] > part.start
            ]
            words = self.written[spans[0][0] : spans[-1][1]].strip(" ,.;\n") if spans else words
        return quoted(words)

    @cached_property
    def _origins(self) -> list[tuple[tuple[int, int], tuple[int, int]]]:
        """Spans of `text`, each with the span of `written` that it came from."""
        ours, theirs = list(_TOKEN.finditer(self.text)), list(_TOKEN.finditer(self.written))
        matcher = SequenceMatcher(None, [t[0] for t in ours], [t[0] for t in theirs])
        origins = []
        for change, i, j, k, m in matcher.get_opcodes():
            if change == "equal":
                origins += [
                    (a.span(), b.span()) for a, b in zip(ours[i:j], theirs[k:m], strict=True)
                ]
            elif change == "replace":
                origins.append(
                    ((ours[i].start(), ours[j - 1].end()), (theirs[k].start(), theirs[m - 1].end()))
                )
        return origins


def quoted(words: str) -> str:
    return f"“{words if len(words) <= 100 else words[:99] + '…'}”"


def _without(text: str, parts: Sequence[Date | Figure]) -> str:
    letters = list(text)
    for part in parts:
        letters[part.start : part.end] = "~" * (part.end - part.start)
    return "".join(letters)
