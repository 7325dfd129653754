"""Zstandard, which is in the standard library only from Python 3.14."""

import sys
from collections.abc import Iterator
from io import BytesIO

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# With a checksum, damage or a wrong prefix is an error, and never other text.
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 6,
    zstd.CompressionParameter.checksum_flag: True,
}


def compress(data: bytes, prefix: bytes | None = None) -> bytes:
    """What `data` repeats of `prefix` takes almost no space. Decompressing needs it again."""
    return zstd.compress(data, options=_OPTIONS, zstd_dict=_as_prefix(prefix))


def compress_quickly(data: bytes) -> bytes:
    """For what is kept only briefly."""
    return zstd.compress(data, options=_OPTIONS | {zstd.CompressionParameter.compression_level: 1})


def decompress(data: bytes, prefix: bytes | None = None) -> bytes:
    return zstd.decompress(data, zstd_dict=_as_prefix(prefix))


def decompress_lines(data: bytes) -> Iterator[bytes]:
    """Decompresses only as far as is read."""
    with zstd.ZstdFile(BytesIO(data)) as file:
        yield from file


def _as_prefix(prefix: bytes | None) -> tuple[zstd.ZstdDict, int] | None:
    return zstd.ZstdDict(prefix, is_raw=True).as_prefix if prefix else None
