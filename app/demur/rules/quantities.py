"""Numbers as grounding and grading read them: by value, in digits or in words."""

import re
from collections.abc import Iterator
from dataclasses import replace

from demur.rules.amounts import Amount, read_amounts

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_VALUES = {word: n for n, word in enumerate(_SMALL)} | {w: n * 10 for n, w in enumerate(_TENS, 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
# A source may give a number in these words, but in a draft they are seldom a figure.
IMPLIED: dict[str, float] = {word: n for n, word in enumerate(_ORDINALS, 1)}
IMPLIED |= dict.fromkeys(("one", "once", "single", "a", "an"), 1)
IMPLIED |= {"twice": 2, "both": 2, "pair": 2, "half": 0.5}

_UNIT, _SCALE = "|".join(_SMALL[1:10]), "|".join(_SCALES)
_UNDER_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{_UNIT}))?|{'|'.join(_SMALL)})\b"
_IN_WORDS = re.compile(
    rf"\b(?=[aefnostz])(?:{_UNDER_100}|(?<!half )a(?= (?:{_SCALE})\b))"
    rf"(?:[- ](?:{_SCALE})\b(?:(?:(?<=hundred) and|(?<=thousand) and)? {_UNDER_100})?){{0,6}}",
    re.IGNORECASE,
)
_ORDINAL = re.compile(
    rf"\b(?=[efnst])(?<!\d[ -])(?:({'|'.join(_TENS)})[- ])?({'|'.join(_ORDINALS)}|thirtieth)\b",
    re.IGNORECASE | re.ASCII,
)
_BARE_POINT = re.compile(r"(?<![^\s($€£])\.(?=\d)")
_SHORT_SCALE = re.compile(r"([$€£¥]\d[\d.,]{0,20}) ?(mn?|b|Million|Billion)\b")
_SHARED_SCALE = re.compile(
    r"(?<![\d.,])(\d{1,3}(?:\.\d{1,8})?)( ?(?:[-–]|to|and|or) ?[$€£]?\d[\d.]{0,12})( [mb]illion)"
)
_HEDGE = re.compile(r"(?:about|around|roughly|approx\w*\.?|nearly|almost|over|than|~) ?\W?$", re.I)
_WHOLE = re.compile(r"\d+(?:[,' ]\d{3})*")
_YEAR = re.compile(r"(?:1\d|20)\d\d")
_PERCENT = re.compile(r" ?(?:%|per ?cent)")
_CLOCK = re.compile(r"(\d(?<!\d\d)\d?)(?::\d\d(?: ?[pP]\.?[mM]\b)?| ?[pP]\.?[mM]\b)")
_DIGITS = re.compile(r"\d{1,18}(?:\.\d{1,18})?")
# The tolerance for floating-point error.
_EXACT = 1e-14


def in_digits(text: str) -> str:
    """Spells `twenty-five`, `.5`, `$2m` and `5 to 10 million` as `read_amounts` needs them."""
    text = _BARE_POINT.sub("0.", _IN_WORDS.sub(_from_words, text))
    text = _SHORT_SCALE.sub(lambda found: f"{found[1]} {found[2][0].lower()}illion", text)
    return _SHARED_SCALE.sub(r"\1\3\2\3", text) if "illion" in text else text


def ordinals_in_digits(text: str) -> str:
    """`twenty-first` is `21th`: the ending only marks it as an ordinal."""
    return _ORDINAL.sub(_from_ordinal, text)


def _from_ordinal(found: re.Match[str]) -> str:
    tens, last = (found[1] or "").lower(), found[2].lower()
    return f"{_VALUES.get(tens, 0) + (30 if last == 'thirtieth' else _ORDINALS.index(last) + 1)}th"


def _from_words(found: re.Match[str]) -> str:
    words = re.split("[- ]", found[0].casefold())
    if words == ["one"]:
        return found[0]
    total = group = 0
    for word in words:
        if word not in _SCALES:
            group += _VALUES.get(word, 0)
        elif _SCALES[word] < 1000:
            group = (group or 1) * _SCALES[word]
        else:
            total, group = total + (group or 1) * _SCALES[word], 0
    return str(total + group)


def claimed(text: str) -> Iterator[Amount]:
    """A draft's numbers. Decimals may be rounded; whole numbers only after a word like "about"."""
    for amount in read_amounts(text):
        spelled, readings = text[amount.start : amount.end], amount.readings
        slack = amount.slack * 0.501
        is_round = is_hedged(text, amount.start) and spelled.endswith("0") and not is_year(spelled)
        if _WHOLE.fullmatch(spelled) and not is_round:
            slack = readings[0] * _EXACT
        yield replace(amount, slack=slack)


def is_hedged(text: str, start: int) -> bool:
    """Whether a word like "about" comes before the number at this position."""
    return bool(_HEDGE.search(text, max(0, start - 20), start))


def is_year(spelled: str) -> bool:
    return bool(_YEAR.fullmatch(spelled))


def as_fraction(amount: Amount, text: str) -> Amount | None:
    """25% is 0.25."""
    if not _PERCENT.match(text, amount.end):
        return None
    readings = tuple(reading / 100 for reading in amount.readings)
    return replace(amount, readings=readings, slack=amount.slack / 100)


def given(text: str) -> Iterator[float]:
    """A source's numbers, in every way that they can be read."""
    done = 0
    for amount in read_amounts(text):
        yield from amount.readings
        if fraction := as_fraction(amount, text):
            yield from fraction.readings
        # The 250 in `1,250,000` is not a separate number, but the 250 in `[100,250]` may be.
        if not _may_be_a_list(amount, text):
            yield from map(float, _DIGITS.findall(text, done, amount.start))
            done = amount.end
    yield from map(float, _DIGITS.findall(text, done))
    for hour in map(int, _CLOCK.findall(text)):
        yield from (hour % 12, hour % 12 + 12)


def _may_be_a_list(amount: Amount, text: str) -> bool:
    spelled, after = text[amount.start : amount.end], text[amount.end : amount.end + 2]
    if spelled[-1].isalpha():
        return False
    in_a_row = after.startswith("]") or (after.startswith(",") and after[1:].isalnum())
    return in_a_row or " " in spelled or ("," in spelled and len(amount.readings) == 1)
