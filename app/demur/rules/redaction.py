"""Taking personal data and secrets out of text, before it is stored."""

import hashlib
from collections.abc import Iterable
from typing import Any

import regex

from demur.errors import InvalidInputError
from demur.rules.escapes import Unescaped
from demur.rules.sensitive import RECOGNISERS, TELLING_KEYS, is_card, is_plain_name, worth_trying
from demur.rules.sensitive import Sensitive as Sensitive
from demur.rules.vocabulary import DIMENSION_COLUMNS

# These link runs to each other or hold an enum value, so they must not be rewritten.
_KEPT_FIELDS = frozenset(
    "id retry_of task_id golden_id golden_set "
    "started_at outcome reason_code confidence latency_ms cost_usd".split()
).union(DIMENSION_COLUMNS)
_PERSONAL_IDS = ("user_id", "conversation_id")
_PSEUDONYM = "redacted-"
_PLACEHOLDERS = (*(f"[{kind}]" for kind in Sensitive), "[redacted]", _PSEUDONYM)
# A project's own pattern may backtrack without end.
_PATTERN_TIMEOUT_SECONDS = 2.0


class Redactor:
    def __init__(self, kinds: Iterable[str] = (), patterns: Iterable[str] = ()) -> None:
        self._kinds = [kind for kind in Sensitive if kind in set(kinds)]
        self._recognisers = [each for each in RECOGNISERS if each.kind in self._kinds]
        self._own = [regex.compile(pattern) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._kinds or self._own)

    def __or__(self, other: "Redactor") -> "Redactor":
        patterns = dict.fromkeys(each.pattern for each in self._own + other._own)
        return Redactor(self._kinds + other._kinds, patterns)

    def settings(self) -> dict[str, list[str]]:
        """The arguments that make it again."""
        return {"kinds": [*map(str, self._kinds)], "patterns": [p.pattern for p in self._own]}

    def text(self, text: str) -> str:
        if not self._own and (not self._kinds or is_plain_name(text)):
            return text
        read = Unescaped(text)
        for each in worth_trying(self._recognisers, read.plain):
            read = read.replace(each.pattern.finditer(read.plain), each.replacement)
        for pattern in self._own:
            try:
                found = pattern.finditer(read.plain, timeout=_PATTERN_TIMEOUT_SECONDS)
                read = read.replace(found, _unless_empty)
            except TimeoutError:
                cause = f"the redaction pattern {pattern.pattern!r} took too long on this text"
                raise InvalidInputError.because(cause) from None
        return read.written

    def value(self, value: Any) -> Any:
        """Any JSON value, its keys included."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.value(entry) for entry in value]
        if isinstance(value, dict):
            return self._object(value)
        if Sensitive.CARD in self._kinds and type(value) is int and is_card(str(value)):
            return "[card]"
        return value

    def run(self, body: dict[str, Any]) -> dict[str, Any]:
        if not self:
            return body
        redacted = {name: self._field(name, value) for name, value in body.items()}
        if redacted.get("trace_url") != body.get("trace_url"):
            # With a part taken out it leads nowhere, and may not even be an address.
            del redacted["trace_url"]
        return redacted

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
            for kind, telling in TELLING_KEYS.items():
                if kind in self._kinds and telling.search(name):
                    return f"[{kind}]"
        return self.value(value)


def has_placeholder(text: str) -> bool:
    """Whether redaction may have changed the text."""
    return any(mark in text for mark in _PLACEHOLDERS)


def kinds_seen_in(text: str) -> list[Sensitive]:
    """For a run whose redaction was not recorded."""
    return [kind for kind in Sensitive if f"[{kind}]" in text]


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
