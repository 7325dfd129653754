"""Bytes to text, in the encodings that editors and spreadsheets really save."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, TextIO

from demur.errors import InvalidInputError

REPLACEMENT = "\ufffd"

_SURROGATE = re.compile("[\ud800-\udfff]")
# What spreadsheets and editors save. With every encoding allowed, short files get exotic guesses.
_ENCODINGS = (
    *("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1257))),
    *("shift_jis", "euc-jp", "euc-kr", "gb18030", "big5", "koi8-r"),
)
# Words in these alphabets are wholly beyond ASCII, where an accent stands among plain letters.
_OTHER_ALPHABETS = ("cp874", "cp1251", "cp1253", "cp1255", "cp1256", "koi8-r")
_WORD_BEYOND_ASCII = re.compile(rb"[\x80-\xff]{3}")
_LONG_ASCII = re.compile(rb"([\t-~]{16})(?:[\t-~]{2})+([\t-~]{16})")
_NEAR_TIE = 0.7
_ERRORS = "surrogatepass"
_SAMPLE, _MOST_SAMPLES = 2**12, 48
_CHUNK = 2**20
_BINARY = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-", b"PAR1", b"SQLite format 3", b"\x89PNG")


def storable(text: str) -> str:
    """Postgres cannot store NUL, and no database can store half a surrogate pair."""
    if not text.isascii():
        try:
            text.encode()  # Far quicker than searching.
        except UnicodeEncodeError:
            text = _SURROGATE.sub(REPLACEMENT, text)
    return text.replace("\0", REPLACEMENT)


def decode(data: bytes) -> str:
    return data.decode(_choose_encoding(io.BytesIO(data)), _ERRORS)


class TextFile:
    """A file of any size as text, to be read from its start as often as needed."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._encoding = _choose_encoding(file)

    def open(self, newline: str | None = "") -> TextIO:
        self._file.seek(0)
        return _NonClosingText(self._file, self._encoding, _ERRORS, newline)


class _NonClosingText(io.TextIOWrapper):
    def close(self) -> None:
        """The file underneath stays open for the next reading."""


def _choose_encoding(file: IO[bytes]) -> str:
    """UTF-8 wherever it is valid, since a guess could misread it. chardet decides the rest."""
    file.seek(0)
    start = file.read(16)
    if start.startswith(_BINARY):
        raise InvalidInputError.because("this is not a text file: save it as CSV or JSON")
    # ASCII saved as UTF-16 is valid UTF-8 too, with a NUL beside each letter.
    is_wide = start[:4].count(0) > 1
    if not is_wide and _damaged_line(file, "utf-8") is None:
        return "utf-8-sig"
    encoding = "utf-8" if not is_wide and _is_mostly_utf8(file) else _detect(file)
    if line := _damaged_line(file, encoding):
        cause = f"the text is not valid {encoding.removesuffix('-sig').upper()}: save it as UTF-8"
        raise InvalidInputError.because(cause, line=line)
    return encoding


def _detect(file: IO[bytes]) -> str:
    import chardet  # Its models take a while to load, and most input never needs them.

    file.seek(0)
    # Plain ASCII says nothing of the encoding, and the first accent may be far down the file.
    chunks = iter(lambda: file.read(_SAMPLE), b"")
    sample = b"".join(islice((c for c in chunks if not c.isascii() or b"\0" in c), _MOST_SAMPLES))
    # Rows in English would outvote the few in another language.
    sample = _LONG_ASCII.sub(rb"\1\2", sample)
    excluded = None if _WORD_BEYOND_ASCII.search(sample) else _OTHER_ALPHABETS
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=_ENCODINGS,
        exclude_encodings=excluded,
        compat_names=False,
    )
    best = guesses[0]
    close = [g["encoding"] for g in guesses if g["confidence"] >= _NEAR_TIE * best["confidence"]]
    # A few accents fit Central and Western European alike, and the second is far commoner.
    if best["encoding"] == "cp1250" and "cp1252" in close:
        return "cp1252"
    return best["encoding"] or "cp1252"


def _damaged_line(file: IO[bytes], encoding: str) -> int | None:
    line = 1
    try:
        for text in _pieces(file, encoding, _ERRORS):
            line += text.count("\n")
    except UnicodeDecodeError as error:
        return line + error.object.count(b"\n", 0, error.start)
    return None


def _pieces(file: IO[bytes], encoding: str, errors: str) -> Iterator[str]:
    file.seek(0)
    return codecs.iterdecode(iter(lambda: file.read(_CHUNK), b""), encoding, errors)


def _is_mostly_utf8(file: IO[bytes]) -> bool:
    """Reading damaged UTF-8 as anything else would silently garble every accent."""
    beyond_ascii = damaged = 0
    for text in _pieces(file, "utf-8", "replace"):
        beyond_ascii += len(text) - len(text.encode("ascii", "ignore"))
        damaged += text.count(REPLACEMENT)
    return beyond_ascii - damaged >= damaged
