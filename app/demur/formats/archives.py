"""Gzip and zip files, unpacked within a limit on their size."""

import gzip
import struct
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

from demur.errors import InvalidInputError, TooLargeError

# Inspect compresses its logs with Zstandard, which `zipfile` reads only from Python 3.14.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_CHUNK = 2**20
# `zipfile` inflates the other methods without a bound.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError)


class UnpackBudget:
    """How many bytes one file, with every archive inside it, may still unpack to."""

    def __init__(self, limit: int) -> None:
        self.limit = self._left = limit

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise TooLargeError(
                f"It unpacks to more than the limit of {self.limit:,} bytes. Unpack or split it, "
                "or raise --max-unpacked-bytes (on a server, DEMUR_MAX_BODY_BYTES)."
            )


def is_zip(file: IO[bytes]) -> bool:
    return _starts_with(file, b"PK\x03\x04") or _starts_with(file, b"PK\x05\x06")


def _starts_with(file: IO[bytes], magic: bytes) -> bool:
    file.seek(0)
    return file.read(len(magic)) == magic


@contextmanager
def gunzipped(file: IO[bytes], budget: UnpackBudget) -> Iterator[IO[bytes]]:
    """The decompressed content if the file is gzipped, or else the file itself."""
    if not _starts_with(file, b"\x1f\x8b"):
        yield file
        return
    file.seek(0)
    with TemporaryFile() as plain, gzip.GzipFile(fileobj=file, mode="rb") as packed:
        try:
            while chunk := packed.read(_CHUNK):
                budget.spend(len(chunk))
                plain.write(chunk)
        except (gzip.BadGzipFile, zlib.error, EOFError):
            raise InvalidInputError.because("the gzip data is damaged, or ends early") from None
        yield plain


class Archive:
    """A zip file. No member is read past the size that it declares, so their sum is checked."""

    def __init__(self, file: IO[bytes], budget: UnpackBudget) -> None:
        self.file, self.limit = file, budget.limit
        with _report_damage("the zip file"):
            self._zip = zipfile.ZipFile(file)
        # Of two members with one name, the later is the newer.
        self._members = {m.filename: m for m in self._zip.infolist() if m.filename[-1:] != "/"}
        self.names = self._members.keys()
        budget.spend(sum(member.file_size for member in self._members.values()))
        if any(m.compress_type not in _METHODS or m.flag_bits & 1 for m in self._members.values()):
            cause = "the zip file has a password, or an unusual compression: unpack it first"
            raise InvalidInputError.because(cause)

    def read(self, name: str) -> bytes:
        return b"".join(self._chunks(name))

    @contextmanager
    def extracted(self, name: str) -> Iterator[IO[bytes]]:
        with TemporaryFile() as plain:
            plain.writelines(self._chunks(name))
            yield plain

    def _chunks(self, name: str) -> Iterator[bytes]:
        member = self._members[name]
        with _report_damage(f"{name} in the zip file"), self._zip.open(member) as stream:
            yield from iter(lambda: stream.read(_CHUNK), b"")


@contextmanager
def _report_damage(what: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, ZstdError, OverflowError, NotImplementedError):
        raise InvalidInputError.because(f"{what} is damaged, or ends early") from None
