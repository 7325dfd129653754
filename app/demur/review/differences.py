"""The numbers and negations in which two questions differ. Embeddings hardly notice either."""

import regex

_NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve""".split()
_VALUES = {word: str(value) for value, word in enumerate(_NUMBER_WORDS) if word != "one"}
_LARGER = "(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_NEGATIONS = (
    r"not|no|never|none|nor|neither|without|cannot|unable|except|non|\w+n['’]t"
    r"|(?:ca|do|does|did|is|was|are|wo|has|have)nt|nicht|kein\w*|ohne|pas|sans|jamais|não|nunca"
)
_TOKEN = regex.compile(
    rf"(?P<number>\d+(?:[.,:]\d+)*|\b(?:{'|'.join(_VALUES)}|{_LARGER}|hundred|thousand)\b)"
    rf"|\b(?:{_NEGATIONS})\b",
    regex.IGNORECASE,
)
_THOUSANDS = regex.compile(r",(?=\d{3}\b)")
_NEGATION = "not"
# An order number is no part of what is asked, but a year or a price is.
_IDENTIFIER = regex.compile(r"\d{5,}")


def differing_spans(text: str, other: str) -> list[tuple[int, int]]:
    """Where `text` has a number that `other` lacks, or a negation while `other` has none."""
    theirs = {_meaning(found) for found in _TOKEN.finditer(other)}
    return [found.span() for found in _TOKEN.finditer(text) if _meaning(found) not in theirs]


def numbers_conflict(text: str, other: str) -> bool:
    """Whether each names a quantity that the other does not."""
    mine, theirs = (
        {
            _meaning(found)
            for found in _TOKEN.finditer(each)
            if found["number"] and not _IDENTIFIER.fullmatch(found[0])
        }
        for each in (text, other)
    )
    return bool(mine - theirs and theirs - mine)


def without_identifiers(text: str) -> str:
    return _IDENTIFIER.sub(" ", text)


def _meaning(found: regex.Match[str]) -> str:
    if not found["number"]:
        return _NEGATION
    word = found[0].lower()
    return _VALUES.get(word) or _THOUSANDS.sub("", word)
