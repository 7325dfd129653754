"""The patterns that find personal data and secrets in text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import regex

# Every card or phone number has seven digits close together, and a year or a price has not.
_LONG_NUMBER = regex.compile(r"\d(?:\W{0,4}+\d){6}")
# Every key has a long run without a space after one of these characters, or is in PEM.
_LONG_TOKEN = regex.compile(r"[-_.AJ](?:\S{16}|----BEGIN)")

Replacement = Callable[[regex.Match[str]], str]


class Sensitive(StrEnum):
    """In the order in which they are looked for: a secret or a card can hold a phone number."""

    SECRET = "secret"
    EMAIL = "email"
    CARD = "card"
    PHONE = "phone"


@dataclass(frozen=True)
class Recogniser:
    kind: Sensitive
    pattern: regex.Pattern[str]
    # If there are any, every match holds one of these in lower case.
    keywords: tuple[str, ...]
    # If there is one, every match holds this too.
    sign: regex.Pattern[str] | None
    replacement: Replacement


_PASSWORD_NAMES = (
    *("password", "passwd", "passcode", "passphrase", "passwort", "kennwort"),
    *("mot de passe", "contraseña", "wachtwoord"),
)
_SECRET_NAME = rf"""(?:
    {"|".join(map(regex.escape, _PASSWORD_NAMES))}
    | secret | token | (?:api|secret|access|private|account)[_\ -]?key
)"""
_VENDORS = "sk pk rk ghp gho ghu ghs ghr github_pat glpat hf gsk npm whsec shpat demur".split()
_KEY_PREFIXES = [f"{vendor}{separator}" for vendor in _VENDORS for separator in "-_"]
_OTHER_KEY_STARTS = ("-----begin", "xox", "akia", "asia", "aiza", "pypi-", "ya29.", "eyj", "sg.")
_KEY_FORMATS = rf"""
      -----BEGIN[ A-Z]{{0,30}}PRIVATE\ KEY-----(?:[^-]++|-(?!----END))*+(?:-----END[ A-Z]*+-----)?
    | (?<![\w-])(?:
          (?:{"|".join(_KEY_PREFIXES)}|xox[a-z][-_])[\w-]{{16,}}+
        | (?:AKIA|ASIA)[A-Z0-9]{{16}} | (?:AIza|pypi-AgE|ya29\.)[\w-]{{30,}}+
        | (?:eyJ|SG\.)[\w-]{{8,}}+\.[\w-]{{8,}}+(?:\.[\w-]*+)?
      )
"""
_CREDENTIALS = r"""(?i)
      \bbearer\ \K[\w.~+/=-]{16,}+
    | authorization["'*]{0,2}\ ?[:=,][\ "'*]{0,4}(?:basic|bearer|token|api-?key)\ +\K[\w.~+/=-]{4,}+
"""
_URL_PASSWORD = r"""://[^\s/:@]{0,100}+:\K[^\s/\["']{1,200}(?=@)"""
# The name may be in quotes, or in Markdown's bold or code, with the colon inside or outside.
_NAMED_SECRET = rf"""(?i)
    {_SECRET_NAME}["'*_`]{{0,3}}+
    (?: (?:\ (?:is|was|ist|est|es))?[\p{{Zs}}\t]{{0,9}}+(?:=>|[:=\uff1a])(?:[*_]{{1,2}}(?=\s))?
      | \ (?:is|was)(?=\ [^\s\d]{{0,40}}+\d) )
    [\p{{Zs}}\t]{{0,9}}+
    (?: (?P<quote>["'`]|\*\*)\K(?![\[\s])(?:(?!(?P=quote))[^\n]){{4,200}}+(?=(?P=quote))
      | ["'`]{{0,3}}+\K(?!\[|\*\*\[)[^\s"'`,;]{{4,}}+ )
"""
_LOCAL_PART = r"[\p{Latin}\d_.%+'-]"
_EMAIL = rf"(?<!{_LOCAL_PART}){_LOCAL_PART}++@(?:[\p{{Latin}}\d-]++\.)+\p{{Latin}}{{2,}}"
# Any space, such as a no-break one, a full stop, or any hyphen.
_GAP = r"[\p{Zs}.\u2010-\u2013-]"
# Any run of digits that is long enough; `_without_cards` looks inside it.
_CARD = rf"(?<!\d|\d\.)\d(?:{_GAP}?\d){{12,}}+"
_CARD_DIGITS = range(13, 20)
_PHONE = rf"""
    (?=[\d+(])(?<![a-zA-Z\d+]|\d[.-])(?:
          (?:\+|00(?=[1-9]\d{{0,2}}\p{{Zs}}))\d(?:{_GAP}?\(?\d\)?){{7,14}}
        | (?:1{_GAP})?(?:\(\d{{3}}\)\p{{Zs}}?|\d{{3}}{_GAP})\d{{3}}{_GAP}\d{{4}}
        | \(?0[1-9]\d{{1,3}}\)?(?:\ ?/\ ?|{_GAP})(?:\d{{6,8}}|\d{{4}}{_GAP}\d{{4}})
        | (?!\d\d[.-]\d\d[.-]\d{{4}}\b)\(?0\d(?:\)?{_GAP}?\d){{8,9}}
    )(?![a-zA-Z\d]|[.-]\d)
"""
_PHONE_WORDS = ("call", "phone", "tel", "mobile", "cell", "text", "whatsapp")
_NAMED_PHONE = rf"""(?i)
    (?:\b(?:{"|".join(_PHONE_WORDS)})\b|(?:phone|mobile)(?:[_-]?(?:number|no))?(?=["']?\ ?[:=]))
    [^\d\n\#\[]{{1,20}}+\K\d{{7,15}}+(?!\d)
"""

# In JSON, a key can say what its value is.
TELLING_KEYS = {
    Sensitive.SECRET: regex.compile(rf"(?ix)(?:{_SECRET_NAME}|authorization)$"),
    Sensitive.PHONE: regex.compile(r"(?i)(?:phone|mobile|\btel)(?:[_ -]?(?:number|no))?$"),
}

_NOT_SECRETS = frozenset(
    "null none true false click open select choose enter follow visit press please contact "
    "use go tap type that this your what when where must should cannot "
    "wrong incorrect invalid expired missing required".split()
)
_INSTRUCTION = regex.compile(
    r"(?i)\b(?:reset|change|recover|update|forgot|forgotten)\ (?:your|the|an?)\ [\w ]+:[ *]*$"
)


def _unless_prose(found: regex.Match[str]) -> str:
    """In "To reset your password: click Settings", a sentence goes on after the colon."""
    word = found[0].rstrip(".!?)}]")
    before = found.string[max(found.start() - 60, 0) : found.start()]
    is_word = word.isalpha() and (word.islower() or word.istitle())
    is_prose = is_word and (word.lower() in _NOT_SECRETS or _INSTRUCTION.search(before))
    return found[0] if is_prose else "[secret]"


def _without_cards(found: regex.Match[str]) -> str:
    """A card number may be next to other numbers, as in "2026 4111 1111 1111 1111 12"."""
    parts = regex.split(r"(\D)", found[0])
    kept, first = [], 0
    while first < len(parts):
        is_fraction = parts[first - 1 : first] == ["."] and len(parts) == 3
        ends = () if is_fraction else range(min(first + 9, len(parts)), first, -2)
        end = next((end for end in ends if _is_grouped_card(parts[first:end:2])), None)
        separator = end or first + 1
        kept += ["[card]" if end else parts[first], *parts[separator : separator + 1]]
        first = separator + 1
    return "".join(kept)


def _is_grouped_card(groups: list[str]) -> bool:
    return all(len(group) >= 4 for group in groups[:-1]) and is_card("".join(groups))


def is_card(number: str) -> bool:
    if len(number) not in _CARD_DIGITS or number[0] not in "23456":
        return False
    digits = [int(character) for character in reversed(number)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _recogniser(
    kind: Sensitive,
    pattern: str,
    *keywords: str,
    sign: regex.Pattern[str] | None = None,
    replacement: Replacement | None = None,
) -> Recogniser:
    compiled = regex.compile(pattern, regex.VERBOSE)
    return Recogniser(kind, compiled, keywords, sign, replacement or (lambda _: f"[{kind}]"))


RECOGNISERS = (
    _recogniser(
        Sensitive.SECRET, _KEY_FORMATS, *_KEY_PREFIXES, *_OTHER_KEY_STARTS, sign=_LONG_TOKEN
    ),
    _recogniser(Sensitive.SECRET, _CREDENTIALS, "bearer", "authorization"),
    _recogniser(Sensitive.SECRET, _URL_PASSWORD, "://"),
    _recogniser(
        Sensitive.SECRET,
        _NAMED_SECRET,
        *(*_PASSWORD_NAMES, "secret", "token", "key"),
        replacement=_unless_prose,
    ),
    _recogniser(Sensitive.EMAIL, _EMAIL, "@"),
    _recogniser(Sensitive.CARD, _CARD, sign=_LONG_NUMBER, replacement=_without_cards),
    _recogniser(Sensitive.PHONE, _PHONE, sign=_LONG_NUMBER),
    _recogniser(Sensitive.PHONE, _NAMED_PHONE, *_PHONE_WORDS, sign=_LONG_NUMBER),
)

_ANY_KEYWORD = re.compile(
    "|".join([r"\d", *(re.escape(word) for each in RECOGNISERS for word in each.keywords)])
)
# In a longer text, one search for all the keywords is slower than a search for each.
_LONGEST_NAME = 100


def worth_trying(recognisers: Sequence[Recogniser], text: str) -> list[Recogniser]:
    """Those that may match. This costs far less than a search with each."""
    signs = {each.sign for each in recognisers}
    absent = {sign for sign in signs if sign and not sign.search(text)}
    holds = text.lower().__contains__
    return [
        each
        for each in recognisers
        if each.sign not in absent and (not each.keywords or any(map(holds, each.keywords)))
    ]


def is_plain_name(text: str) -> bool:
    """Most of a run's strings are names and single words, which one search rules out."""
    return len(text) <= _LONGEST_NAME and not _ANY_KEYWORD.search(text.lower())
