"""Taking personal data and secrets out of text, before it is stored."""

import hashlib
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import regex

from demur.errors import InvalidInputError
from demur.rules.vocabulary import DIMENSION_COLUMNS


class Sensitive(StrEnum):
    """In the order in which they are looked for: a secret or a card can hold a phone number."""

    SECRET = "secret"
    EMAIL = "email"
    CARD = "card"
    PHONE = "phone"


_SECRET_NAME = r"(?:password|passwd|passcode|secret|token|(?:api|secret|access|private)[_ -]?key)"
_SECRET = rf"""
      -----BEGIN[ A-Z]{{0,30}}PRIVATE\ KEY-----(?:[^-]++|-(?!----END))*+(?:-----END[ A-Z]*+-----)?
    | (?<![\w-])(?:
          (?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|whsec|demur)[-_][\w-]{{16,}}+
        | (?:AKIA|ASIA)[A-Z0-9]{{16}} | AIza[\w-]{{30,}}+ | eyJ[\w-]{{8,}}+\.[\w-]{{8,}}+\.[\w-]*+
      )
    | (?i:\bbearer)\ \K[\w.~+/=-]{{16,}}+
    | (?i:{_SECRET_NAME}(?:[\\"']{{0,3}}[ \t]{{0,9}}[:=][ \t]{{0,9}}|\ is\ (?=[^\s\d]{{0,40}}+\d)))
      [\\"']{{0,3}}+\K(?!\[)(?:[^\s"',;\\]|\\(?!["'])){{4,}}+
    | ://[^\s/:@]{{1,100}}+:\K[^\s/@\[]{{1,200}}+(?=@)
"""
_LOCAL_PART = r"[\p{Latin}\d_.%+'-]"
_EMAIL = rf"(?<!{_LOCAL_PART}){_LOCAL_PART}++@(?:[\p{{Latin}}\d-]++\.)+\p{{Latin}}{{2,}}"
# Any run of digits that is long enough; `_without_cards` looks inside it.
_CARD = r"(?<!\d|\d\.)\d(?:[\p{Zs}.-]?\d){12,}+"
_CARD_DIGITS = range(13, 20)
_PHONE = r"""
    (?<![a-zA-Z\d+]|\d[.-])(?:
          \+\d(?:[ .-]?\(?\d\)?){7,14}
        | (?:1[ .-])?(?:\(\d{3}\)\ ?|\d{3}[ .-])\d{3}[ .-]\d{4}
        | (?!\d\d[.-]\d\d[.-]\d{4}\b)\(?0\d(?:\)?[ .-]?\d){8,9}
    )(?![a-zA-Z\d]|[.-]\d)
    | (?i:\b(?:call|phone|tel|mobile|cell|text|whatsapp)\b)[^\d\n\#\[]{1,20}+\K\d{7,15}+(?!\d)
"""
_PATTERNS = {
    kind: regex.compile(pattern, regex.VERBOSE)
    for kind, pattern in zip(Sensitive, (_SECRET, _EMAIL, _CARD, _PHONE), strict=True)
}
# In JSON, a key can say what its value is.
_SENSITIVE_KEYS = {
    Sensitive.SECRET: regex.compile(rf"(?i)(?:{_SECRET_NAME}|authorization)$"),
    Sensitive.PHONE: regex.compile(r"(?i)(?:phone|mobile|\btel)(?:[_ -]?(?:number|no))?$"),
}

# These link runs to each other or hold an enum value, so they must not be rewritten.
_KEPT_FIELDS = frozenset(
    "id retry_of task_id golden_id golden_set "
    "started_at outcome reason_code confidence latency_ms cost_usd".split()
).union(DIMENSION_COLUMNS)
_PERSONAL_IDS = ("user_id", "conversation_id")
_PSEUDONYM = "redacted-"
# A project's own pattern may backtrack without end.
_PATTERN_TIMEOUT_SECONDS = 2.0


class Redactor:
    def __init__(self, kinds: Iterable[str] = (), patterns: Iterable[str] = ()) -> None:
        self._kinds = [kind for kind in Sensitive if kind in set(kinds)]
        self._own = [regex.compile(pattern) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._kinds or self._own)

    def text(self, text: str) -> str:
        for kind in self._kinds:
            text = _PATTERNS[kind].sub(
                _without_cards if kind == Sensitive.CARD else f"[{kind}]", text
            )
        for pattern in self._own:
            try:
                text = pattern.sub(_unless_empty, text, timeout=_PATTERN_TIMEOUT_SECONDS)
            except TimeoutError:
                cause = f"the redaction pattern {pattern.pattern!r} took too long on this text"
                raise InvalidInputError.because(cause) from None
        return text

    def value(self, value: Any) -> Any:
        """Any JSON value, its keys included."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.value(entry) for entry in value]
        if isinstance(value, dict):
            return self._object(value)
        if Sensitive.CARD in self._kinds and type(value) is int and _is_card(str(value)):
            return "[card]"
        return value

    def run(self, body: dict[str, Any]) -> dict[str, Any]:
        if not self:
            return body
        return {name: self._field(name, value) for name, value in body.items()}

    def _field(self, name: str, value: Any) -> Any:
        if name in _PERSONAL_IDS:
            is_clean = value.startswith(_PSEUDONYM) or self.text(value) == value
            return value if is_clean else pseudonym(value)
        return value if name in _KEPT_FIELDS else self.value(value)

    def _object(self, entries: dict[str, Any]) -> dict[str, Any]:
        redacted: dict[str, Any] = {}
        for name, value in entries.items():
            # Two keys may both become "[email]", and both values must be kept.
            key = self.text(name)
            redacted[f"{key} {len(redacted)}" if key in redacted else key] = self._entry(
                name, value
            )
        return redacted

    def _entry(self, name: str, value: Any) -> Any:
        if type(value) in (str, int):
            for kind, telling in _SENSITIVE_KEYS.items():
                if kind in self._kinds and telling.search(name):
                    return f"[{kind}]"
        return self.value(value)


def pseudonym(identifier: str) -> str:
    """Replaces an id that is personal data, in a way that still lets its runs be erased."""
    return _PSEUDONYM + hashlib.blake2b(identifier.encode(), digest_size=12).hexdigest()


def check_pattern(pattern: str) -> str:
    # The library unrolls a counted repeat when it compiles, so nested large ones exhaust memory.
    unrolled = 1
    for count in regex.findall(r"\{(\d+)", pattern):
        unrolled *= max(int(count), 1) if ")" in pattern else 1
        if max(unrolled, int(count)) > 100_000:
            raise ValueError(f"{pattern!r} repeats too many times")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def _unless_empty(found: regex.Match[str]) -> str:
    return "[redacted]" if found[0] else ""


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
    return all(len(group) >= 4 for group in groups[:-1]) and _is_card("".join(groups))


def _is_card(number: str) -> bool:
    if len(number) not in _CARD_DIGITS or number[0] not in "23456":
        return False
    digits = [int(character) for character in reversed(number)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
