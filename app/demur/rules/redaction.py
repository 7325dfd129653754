"""Taking personal data and secrets out of text, before it is stored."""

import hashlib
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any

import regex

from demur.errors import InvalidInputError


class Sensitive(StrEnum):
    """In the order in which they are looked for: a secret or a card can hold a phone number."""

    SECRET = "secret"
    EMAIL = "email"
    CARD = "card"
    PHONE = "phone"


_SECRET = r"""
      -----BEGIN[ A-Z]{0,30}PRIVATE\ KEY-----[^-]*+(?:-----END[ A-Z]{0,30}-----)?
    | (?<![\w-])(?:
          (?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|whsec|demur)[-_][\w-]{16,}+
        | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,}+ | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+
      )
    | (?i:\bbearer)\ \K[\w.~+/=-]{16,}+
    | (?i:(?:password|passwd|passcode|secret|api[_ -]?key|token)
          (?:["']?\ ?[:=]\ ?|\ is\ (?=[^\s\d]{0,40}+\d)))["']?\K[^\s"',;\[]{4,}+
    | ://[^\s/:@]{1,100}+:\K[^\s/@\[]{1,200}+(?=@)
"""
_LOCAL_PART = r"[\p{Latin}\d_.%+'-]"
_EMAIL = rf"(?<!{_LOCAL_PART}){_LOCAL_PART}++@(?:[\p{{Latin}}\d-]++\.)+\p{{Latin}}{{2,}}"
_CARD = r"""
    (?<![\d.]|[a-fA-F\d]-)[2-6]\d{3}
    (?: (?:[ -]?\d{4}){3}(?:\d{3})? | [ -]?\d{6}[ -]?\d{4,5} | \d{9} )(?!\d)
"""
_PHONE = r"""
    (?<![a-zA-Z\d.+-])(?:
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
_SECRET_KEY = regex.compile(r"(?i)(?:password|passwd|secret|api[_-]?key|token|authorization)$")

# These tie runs together or name a word of the vocabulary, so they cannot be rewritten.
_KEPT_FIELDS = frozenset(
    "id retry_of task_id eval_id golden_id golden_set agent model prompt_version environment "
    "started_at outcome reason_code confidence latency_ms cost_usd".split()
)
_PERSONAL_IDS = ("user_id", "conversation_id")
_PSEUDONYM = "redacted-"
# A project's own pattern may backtrack without end.
_SECONDS_A_PATTERN = 2.0


class Redactor:
    def __init__(self, kinds: Iterable[str] = (), patterns: Iterable[str] = ()) -> None:
        self._kinds = [kind for kind in Sensitive if kind in set(kinds)]
        self._own = [regex.compile(pattern) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._kinds or self._own)

    def text(self, text: str) -> str:
        for kind in self._kinds:
            text = _PATTERNS[kind].sub(_replacer(kind), text)
        for pattern in self._own:
            try:
                text = pattern.sub(_replacer("redacted"), text, timeout=_SECONDS_A_PATTERN)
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
            return {self.text(name): self._entry(name, entry) for name, entry in value.items()}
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

    def _entry(self, name: str, value: Any) -> Any:
        if Sensitive.SECRET in self._kinds and isinstance(value, str) and _SECRET_KEY.search(name):
            return "[secret]"
        return self.value(value)


def pseudonym(identifier: str) -> str:
    """Stands in for an id that is itself personal, so that its runs can still be erased."""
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


def _replacer(name: str) -> Callable[[regex.Match[str]], str]:
    def replace(found: regex.Match[str]) -> str:
        innocent = not found[0] or (name == Sensitive.CARD and not _passes_luhn(found[0]))
        return found[0] if innocent else f"[{name}]"

    return replace


def _is_card(digits: str) -> bool:
    return bool(_PATTERNS[Sensitive.CARD].fullmatch(digits)) and _passes_luhn(digits)


def _passes_luhn(number: str) -> bool:
    digits = [int(character) for character in reversed(number) if character.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
