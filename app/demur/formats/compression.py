"""Decompressing a request body, without ever holding more than a limit."""

import zlib

from demur.errors import InvalidInputError, TooLargeError

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
# zlib copies the input that follows each gzip member, so it is given short slices.
_SLICE = 2**13


class BoundedBody:
    """Collects chunks. Gzip is recognised by its first bytes, and deflate only by `deflated`.

    Gzip files that were concatenated are one valid stream, unless `one_member` forbids that.
    """

    def __init__(self, limit: int, *, deflated: bool = False, one_member: bool = False) -> None:
        self._limit, self._one_member = limit, one_member
        self._coding = "deflate" if deflated else "gzip"
        self._received = 0
        self._data = bytearray()
        self._inflater = zlib.decompressobj() if deflated else None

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
            raise InvalidInputError.because(f"the {self._coding} data is damaged") from None

    def finish(self) -> bytes:
        if self._inflater is not None and not self._inflater.eof:
            raise InvalidInputError.because(f"the {self._coding} data ends early")
        return bytes(self._data)

    def _check_size(self, size: int) -> None:
        if size > self._limit:
            raise too_large(self._limit)

    def _inflate(self, inflater: "zlib._Decompress", chunk: bytes) -> None:
        while chunk:
            if inflater.eof:
                if self._coding == "deflate":
                    return
                if self._one_member:
                    raise InvalidInputError.because("the gzip data has more than one member")
                self._inflater = inflater = zlib.decompressobj(_GZIP_WINDOW)
            self._data += inflater.decompress(chunk, self._limit + 1 - len(self._data))
            self._check_size(len(self._data))
            chunk = inflater.unused_data


def unpack(data: bytes, limit: int, **options: bool) -> bytes:
    body = BoundedBody(limit, **options)
    body.feed(data)
    return body.finish()


def too_large(limit: int) -> TooLargeError:
    return TooLargeError(
        f"The body is larger than the limit of {limit:,} bytes ({limit / 2**20:.3g} MiB) after "
        "decompression. Send it in parts, or raise DEMUR_MAX_BODY_BYTES."
    )
