"""Bytes to text, in the encodings that editors and spreadsheets really save."""

import codecs
import re

from demur.errors import InvalidInputError

REPLACEMENT = "\ufffd"

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# UTF-32's marks begin with UTF-16's, so they are tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-", b"PAR1", b"SQLite format 3", b"\x89PNG")


def storable(text: str) -> str:
    """Postgres cannot store NUL, and no database can store half a surrogate pair."""
    return _UNSTORABLE.sub(REPLACEMENT, text)


def decode(data: bytes) -> str:
    if data.startswith(_BINARY):
        raise InvalidInputError.because("this is not a text file: save it as CSV or JSON")
    encoding = _evident_encoding(data)
    try:
        return data.decode(encoding or "utf-8", "surrogatepass")
    except UnicodeDecodeError as error:
        if encoding or _is_mostly_utf8(data):
            name = (encoding or "utf-8").removesuffix("-sig").upper()
            line = data.count(b"\n", 0, error.start) + 1
            raise InvalidInputError.because(f"the text is not valid {name}", line=line) from None
    return data.decode("cp1252", "replace")


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # With no mark, UTF-16 gives itself away by a zero beside each ASCII character.
    start = data[:16]
    if len(start) >= 4 and not any(start[1::2]) and all(start[::2]):
        return "utf-16-le"
    if len(start) >= 4 and not any(start[::2]) and all(start[1::2]):
        return "utf-16-be"
    return None


def _is_mostly_utf8(data: bytes) -> bool:
    """Reading damaged UTF-8 as Windows-1252 would garble every accent without a word."""
    text = data.decode("utf-8", "replace")
    damaged = text.count(REPLACEMENT)
    return len(text) - len(text.encode("ascii", "ignore")) - damaged >= damaged
