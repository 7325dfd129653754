"""Limits on counts of values and rows, which take far more memory parsed than as bytes."""

import io
from collections.abc import Iterable, Iterator
from itertools import islice

from demur.errors import InvalidInputError, TooLargeError
from demur.formats.decoding import TextFile, decode
from demur.formats.json_records import Record, read_records
from demur.formats.json_stream import JsonStream

# An input up to this size is safe to parse without counting its values first.
SMALL_BYTES = 2**19

_USUAL_BYTES = 32 * 2**20
_CHUNK = 2**20
_MARKS = ",[{"


class SizeLimits:
    """How much an input may hold. Raising its limit in bytes raises these in proportion."""

    def __init__(self, limit: int) -> None:
        scale = max(limit, _USUAL_BYTES)
        self.values, self.rows, self.characters = scale // 8, scale // 128, scale * 4

    def check(self, *, values: int = 0, rows: int = 0, characters: int = 0) -> None:
        for count, most, things in (
            (values, self.values, "values"),
            (rows, self.rows, "rows"),
            (characters, self.characters, "characters, counting each use of a shared text"),
        ):
            if count > most:
                raise TooLargeError(
                    f"It holds more than {most:,} {things}. Split it, or raise "
                    "--max-unpacked-bytes (on a server, DEMUR_MAX_BODY_BYTES)."
                )

    def rows_within(self, records: Iterable[Record]) -> Iterator[Record]:
        values = characters = 0
        for rows, record in enumerate(records, start=1):
            if isinstance(record.value, dict):
                values += len(record.value)
                characters += sum(len(v) for v in record.value.values() if isinstance(v, str))
            self.check(values=values, rows=rows, characters=characters)
            yield record

    def check_table(self, body: bytes) -> None:
        """Counts every separator, since a cell may hold a list."""
        self.check(values=sum(map(body.count, b",;|\t[{")))

    def check_json(self, body: bytes) -> None:
        """Counts lines, and the commas and opening brackets that are not in a string."""
        if len(body) <= self.values:
            return
        self.check(values=body.count(b"\n"))
        if sum(map(body.count, _MARKS.encode())) <= self.values:
            return
        text, values, in_string, cut = TextFile(io.BytesIO(body)).open(), 0, 0, ""
        while chunk := text.read(_CHUNK):
            plain = (cut + chunk).replace("\\\\", "").replace('\\"', "")
            cut = "\\" if plain.endswith("\\") else ""
            parts = plain.split('"')
            values += sum(map("".join(parts[in_string::2]).count, _MARKS))
            in_string ^= (len(parts) - 1) % 2
            self.check(values=values)


def read_bounded_records(
    body: bytes, bounds: SizeLimits, max_nesting: int, *, by_line: bool = False
) -> list[Record]:
    bounds.check_json(body)
    if has_more_records(body, bounds.rows, max_nesting):
        bounds.check(rows=bounds.rows + 1)
    return read_records(decode(body), max_nesting, by_line=by_line)


def has_more_records(body: bytes, most: int, max_nesting: int) -> bool:
    """Whether JSON or NDJSON holds more than `most` records. It keeps none of them."""
    # Skip this extra pass when there are too few separators for it to matter.
    if body.count(b",") + body.count(b"\n") < max(most, SMALL_BYTES // 2):
        return False
    text = TextFile(io.BytesIO(body))
    stream, unreadable = JsonStream(text.open("\n"), max_nesting), None
    try:
        records = stream.elements() if stream.peek() == "[" else islice(stream.values(), 1)
        if _has_more(records, most):
            return True
        if not stream.peek():
            return False
    except InvalidInputError as error:
        unreadable = error
    if not _has_more((line for line in text.open("\n") if line.strip()), most):
        return False
    if unreadable:  # It may be one document, indented over many lines.
        raise unreadable
    return True


def _has_more(things: Iterable[object], most: int) -> bool:
    return next(islice(things, most, None), None) is not None
