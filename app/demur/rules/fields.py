"""Field types that runs, golden items, labels and filters validate in the same way."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, WithJsonSchema

from demur.errors import InvalidInputError
from demur.rules.instants import parse_plausible_instant

MAX_NAME_BYTES = 256


def _number_as_text(value: object) -> object:
    return str(value) if type(value) in (int, float) else value


def _short(value: str) -> str:
    if len(value.encode()) > MAX_NAME_BYTES:
        raise ValueError(f"must be at most {MAX_NAME_BYTES} bytes")
    return value


def _usable_in_url(value: str) -> str:
    # Browsers resolve these two as path segments, even when escaped.
    if not value.strip() or value in (".", ".."):
        raise ValueError('must not be blank, "." or ".."')
    return value


def _one_segment(value: str) -> str:
    if "/" in value or not value.isprintable() or value != value.strip():
        raise ValueError("must have no slash, no control character and no space at either end")
    return value


def _text_or_texts(value: object) -> object:
    listed = value if isinstance(value, list) else [value]
    if not all(isinstance(entry, str) for entry in listed):
        raise ValueError("must be a string or a list of strings")
    return value


def as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def as_word(value: object) -> object:
    """Let `REFUSED` and `False refusal` name the vocabulary's words."""
    if not isinstance(value, str):
        return value
    return "_".join(value.lower().replace("-", " ").split())


def read_cursor(cursor: str | None) -> int:
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 18):
        raise InvalidInputError.because("must be the `next` of an earlier reply", "cursor")
    return int(cursor or 0)


def one_of(*words: str) -> BeforeValidator:
    """For a choice that no single enum holds: a union would report one error for each side."""
    choices = tuple(map(str, words))

    def check(value: object) -> object:
        if (word := as_word(value)) not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return word

    return BeforeValidator(check, json_schema_input_type=Literal[choices])


Text = Annotated[str, BeforeValidator(_number_as_text)]
Name = Annotated[Text, AfterValidator(_short)]
Identifier = Annotated[Name, AfterValidator(_usable_in_url)]
Slug = Annotated[Identifier, AfterValidator(_one_segment)]
Context = Annotated[str | list[str], BeforeValidator(_text_or_texts)]
Tags = Annotated[list[Name], BeforeValidator(as_list)]
Moment = Annotated[
    datetime,
    BeforeValidator(parse_plausible_instant),
    WithJsonSchema(
        {"anyOf": [{"type": "string", "format": "date-time"}, {"type": "number"}]}, "validation"
    ),
]


class Named(BaseModel):
    """The name of a project or a golden set."""

    name: Slug
