"""Bytes to text, in the encodings that editors and spreadsheets really save."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO, TextIO

from demur.errors import InvalidInputError

REPLACEMENT = "\ufffd"

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# UTF-32's byte order marks begin with UTF-16's, so they are tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CHUNK = 2**20
_BINARY = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-", b"PAR1", b"SQLite format 3", b"\x89PNG")


def storable(text: str) -> str:
    """Postgres cannot store NUL, and no database can store half a surrogate pair."""
    if text.isascii() and "\0" not in text:
        return text
    return _UNSTORABLE.sub(REPLACEMENT, text)


def decode(data: bytes) -> str:
    return data.decode(*_choose_encoding(io.BytesIO(data)))


class TextFile:
    """A file of any size as text, to be read from its start as often as needed."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._encoding, self._errors = _choose_encoding(file)

    def open(self, newline: str | None = "") -> TextIO:
        self._file.seek(0)
        return _NonClosingText(self._file, self._encoding, self._errors, newline)


class _NonClosingText(io.TextIOWrapper):
    def close(self) -> None:
        """The file underneath stays open for the next reading."""


def _choose_encoding(file: IO[bytes]) -> tuple[str, str]:
    """The codec and its error handler."""
    file.seek(0)
    start = file.read(16)
    if start.startswith(_BINARY):
        raise InvalidInputError.because("this is not a text file: save it as CSV or JSON")
    detected = _detect_encoding(start)
    encoding, line = detected or "utf-8", 1
    try:
        for text in _pieces(file, encoding, "surrogatepass"):
            line += text.count("\n")
    except UnicodeDecodeError as error:
        if not detected and not _is_mostly_utf8(file):
            return "cp1252", "replace"
        line += error.object.count(b"\n", 0, error.start)
        name = encoding.removesuffix("-sig").upper()
        raise InvalidInputError.because(f"the text is not valid {name}", line=line) from None
    return encoding, "surrogatepass"


def _pieces(file: IO[bytes], encoding: str, errors: str) -> Iterator[str]:
    file.seek(0)
    return codecs.iterdecode(iter(lambda: file.read(_CHUNK), b""), encoding, errors)


def _detect_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # With no byte order mark, UTF-16 is recognised by a zero beside each ASCII character.
    start = data[:16]
    if len(start) >= 4 and not any(start[1::2]) and all(start[::2]):
        return "utf-16-le"
    if len(start) >= 4 and not any(start[::2]) and all(start[1::2]):
        return "utf-16-be"
    return None


def _is_mostly_utf8(file: IO[bytes]) -> bool:
    """Reading damaged UTF-8 as Windows-1252 would silently garble every accent."""
    beyond_ascii = damaged = 0
    for text in _pieces(file, "utf-8", "replace"):
        beyond_ascii += len(text) - len(text.encode("ascii", "ignore"))
        damaged += text.count(REPLACEMENT)
    return beyond_ascii - damaged >= damaged
