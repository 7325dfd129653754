"""Walking a protobuf message without building it: two bytes can become hundreds when parsed."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

_VARINT, _LENGTH_DELIMITED = 0, 2
# Fixed 64 bits, the start and the end of a group, and fixed 32 bits.
_WIDTHS = {1: 8, 3: 0, 4: 0, 5: 4}


def nested_messages(data: bytes, descriptor: Any) -> Iterator[str]:
    """The type of each message in `data`. It stops at damaged data, which the parser reports."""
    at, end, inner = 0, len(data), _message_fields(descriptor)
    outer: list[tuple[int, dict[int, Any]]] = []
    with suppress(IndexError, KeyError):
        while at < len(data):
            while at >= end:
                end, inner = outer.pop()
            tag, at = _varint(data, at)
            if tag & 7 == _LENGTH_DELIMITED:
                size, at = _varint(data, at)
                if kind := inner.get(tag >> 3):
                    yield kind.name
                    outer.append((end, inner))
                    end, inner = at + size, _message_fields(kind)
                else:
                    at += size
            elif tag & 7 == _VARINT:
                _, at = _varint(data, at)
            else:
                at += _WIDTHS[tag & 7]


@cache
def _message_fields(descriptor: Any) -> dict[int, Any]:
    return {field.number: field.message_type for field in descriptor.fields if field.message_type}


def _varint(data: bytes, at: int) -> tuple[int, int]:
    if data[at] < 0x80:
        return data[at], at + 1
    value = 0
    for length, byte in enumerate(data[at : at + 10], start=1):
        value |= (byte & 0x7F) << 7 * (length - 1)
        if byte < 0x80:
            return value, at + length
    raise IndexError
