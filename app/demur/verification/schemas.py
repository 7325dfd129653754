"""Validating a draft against a caller's JSON Schema, in bounded time and with no network access."""

import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any, NoReturn

import regex

from demur.errors import InvalidInputError
from demur.formats.decoding import storable
from demur.rules.redaction import check_pattern

SECONDS = 1.0
_LONGEST_SCHEMA = 100_000
_LONGEST_MESSAGE = 300
# The limit on nesting. Python's own recursion limit would be hit inside compiled code.
_DEEPEST = 128
# The library finds what is unevaluated in quadratic time, and cannot be stopped meanwhile.
_MOST_UNEVALUATED = 5_000

_Keyword = Callable[[Any, Any, Any, Any], Iterable[Any] | None]


class TooHardError(Exception):
    """The schema could not be applied to this draft within the bounds."""


def schema_error(draft: str, schema: dict[str, Any] | bool) -> str | None:
    """Why the draft does not fit, or None if it does. A faulty schema is the caller's error."""
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    dialect = _dialect(json.dumps(schema))
    try:
        document = json.loads(draft, parse_constant=_not_json)
    except (ValueError, RecursionError) as error:
        return f"The draft is not JSON: {error}."
    # Given no registry, the library would fetch what a reference names.
    validator = _bounded(dialect)(schema, registry=Registry())
    _BOUNDS.start()
    try:
        first = next(validator.iter_errors(document), None)
    except Unresolvable as error:
        raise _bad_schema(f"refers to {error.ref!r}, which is not inside it") from None
    except TimeoutError:
        raise TooHardError(f"Applying the schema took more than {SECONDS:g} s.") from None
    except (RecursionError, ArithmeticError):
        raise TooHardError("The draft or the schema is too deep or too large.") from None
    except (TypeError, AttributeError, LookupError, ValueError):
        raise _bad_schema("has a part that is used as a schema and is not one") from None
    return None if first is None else _described(first)


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON number")


def _bad_schema(cause: str) -> InvalidInputError:
    return InvalidInputError.because(cause, "schema")


def _described(error: Any) -> str:
    """A long value is left out whole: redaction would not recognise a part of one."""
    text = f"At {error.json_path}: {error.message}."
    if len(text) > _LONGEST_MESSAGE:
        place = error.json_path if len(error.json_path) < _LONGEST_MESSAGE else "a long path"
        text = f"At {place}: the value does not meet `{error.validator}`."
    return storable(text)


@lru_cache(maxsize=64)
def _dialect(text: str) -> Any:
    """Cached, because checking a schema costs more than applying it."""
    from jsonschema import Draft202012Validator, SchemaError, validators

    if len(text) > _LONGEST_SCHEMA:
        raise _bad_schema(f"must be at most {_LONGEST_SCHEMA:,} characters")
    # For that pair the library matches patterns itself, with no timeout.
    if '"patternProperties":' in text and '"unevaluatedProperties":' in text:
        raise _bad_schema("must not use both `patternProperties` and `unevaluatedProperties`")
    schema = json.loads(text)
    try:
        dialect: Any = validators.validator_for(schema, default=Draft202012Validator)
        dialect.check_schema(schema, format_checker=None)
    except SchemaError as error:
        raise _bad_schema(f"is not a JSON Schema. {_described(error)}") from None
    except (TypeError, AttributeError, ValueError, RecursionError):
        raise _bad_schema("is not a JSON Schema") from None
    return dialect


class _Bounds(threading.local):
    """This thread's deadline and depth limit, with replacements for keywords that ignore them."""

    def start(self) -> None:
        self._deadline = time.monotonic() + SECONDS
        self._depth = 0

    def applied_to(self, dialect: Any) -> Any:
        from jsonschema import validators

        stock = dialect.VALIDATORS
        keywords = stock | {
            "pattern": self._pattern,
            "patternProperties": self._pattern_properties,
            "additionalProperties": partial(self._additional, stock["additionalProperties"]),
            "uniqueItems": _unique_items,
        }
        extend: Any = validators.extend
        bounded = extend(dialect, {k: partial(self._run, k, v) for k, v in keywords.items()})
        evolve = bounded.evolve

        def keep_bounds(validator: Any, **changes: Any) -> Any:
            # A part that names its `$schema` would be handed to the library's unbounded class.
            if isinstance(part := changes.get("schema", validator.schema), dict):
                changes["schema"] = {k: v for k, v in part.items() if k != "$schema"}
            return evolve(validator, **changes)

        bounded.evolve = keep_bounds
        return bounded

    def _seconds_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    def _run(
        self, name: str, keyword: _Keyword, validator: Any, value: Any, instance: Any, schema: Any
    ) -> list[Any]:
        self._seconds_left()
        entries = len(instance) if isinstance(instance, list | dict) else 0
        if self._depth == _DEEPEST or ("unevaluated" in name and entries > _MOST_UNEVALUATED):
            raise RecursionError
        self._depth += 1
        first = list(islice(keyword(validator, value, instance, schema) or (), 1))
        self._depth -= 1
        return first

    def _matches(self, pattern: str, text: str) -> bool:
        try:
            check_pattern(pattern)
        except ValueError as error:
            raise _bad_schema(str(error)) from None
        return regex.search(pattern, text, timeout=self._seconds_left()) is not None

    def _pattern(self, validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[Any]:
        if isinstance(instance, str) and not self._matches(pattern, instance):
            yield _violation(f"{instance!r} does not match {pattern!r}")

    def _pattern_properties(
        self, validator: Any, patterns: Any, instance: Any, schema: Any
    ) -> Iterator[Any]:
        for name in instance if isinstance(instance, dict) else ():
            for pattern, part in patterns.items():
                if self._matches(pattern, name):
                    yield from validator.descend(instance[name], part, path=name)

    def _additional(
        self, stock: _Keyword, validator: Any, value: Any, instance: Any, schema: Any
    ) -> Iterable[Any] | None:
        """Gives the library's keyword the matching names, so that it runs no pattern itself."""
        names = instance if isinstance(instance, dict) else ()
        patterns = schema.get("patternProperties", ())
        matched = [name for name in names if any(self._matches(p, name) for p in patterns)]
        known = {*schema.get("properties", ()), *matched}
        return stock(validator, value, instance, {"properties": known})


_BOUNDS = _Bounds()
# Making a validator class costs more than most validations do.
_bounded = cache(_BOUNDS.applied_to)


def _unique_items(validator: Any, wanted: bool, instance: Any, schema: Any) -> Iterator[Any]:
    """By hashing: the library compares every pair of objects."""
    if wanted and isinstance(instance, list) and len(set(map(_frozen, instance))) < len(instance):
        yield _violation("an item is repeated")


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return frozenset((name, _frozen(entry)) for name, entry in value.items())
    if isinstance(value, list):
        return ("list", *map(_frozen, value))
    return (isinstance(value, bool), value)


def _violation(message: str) -> Any:
    from jsonschema import ValidationError

    return ValidationError(message)
