"""Taking in a body, gzipped or not, without ever holding more than a limit."""

import zlib

from demur.errors import InvalidInputError, TooLargeError

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
# What follows each member of a joined stream is copied, so it is kept short.
_SLICE = 2**13


class BoundedBody:
    """Collects chunks. Gzip is recognised by its first bytes, whatever a header claims."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._received = 0
        self._data = bytearray()
        self._inflater: zlib._Decompress | None = None

    def feed(self, chunk: bytes) -> None:
        undecided = self._received < len(_GZIP_MAGIC)
        self._received += len(chunk)
        self._check_size(self._received)
        if self._inflater is None:
            self._data += chunk
            if not (undecided and self._data.startswith(_GZIP_MAGIC)):
                return
            self._inflater = zlib.decompressobj(_GZIP_WINDOW)
            chunk, self._data = bytes(self._data), bytearray()
        try:
            for start in range(0, len(chunk), _SLICE):
                self._inflate(self._inflater, chunk[start : start + _SLICE])
        except zlib.error:
            raise InvalidInputError.because("the gzip data is damaged") from None

    def finish(self) -> bytes:
        if self._inflater is not None and not self._inflater.eof:
            raise InvalidInputError.because("the gzip data ends early")
        return bytes(self._data)

    def _check_size(self, size: int) -> None:
        if size > self._limit:
            raise too_large(self._limit)

    def _inflate(self, inflater: "zlib._Decompress", chunk: bytes) -> None:
        while chunk:
            if inflater.eof:  # Files that were joined end to end are one valid gzip stream.
                self._inflater = inflater = zlib.decompressobj(_GZIP_WINDOW)
            self._data += inflater.decompress(chunk, self._limit + 1 - len(self._data))
            self._check_size(len(self._data))
            chunk = inflater.unused_data


def unpack(data: bytes, limit: int) -> bytes:
    body = BoundedBody(limit)
    body.feed(data)
    return body.finish()


def too_large(limit: int) -> TooLargeError:
    return TooLargeError(
        f"The body is larger than the limit of {limit:,} bytes ({limit / 2**20:.3g} MiB) after "
        "decompression. Send it in parts, or raise DEMUR_MAX_BODY_BYTES."
    )
