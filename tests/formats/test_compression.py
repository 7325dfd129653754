import gzip
import tracemalloc

import pytest

from demur.errors import InvalidInputError, TooLargeError
from demur.formats.compression import BoundedBody, unpack


def test_gzip_is_read_in_chunks_of_any_size_and_across_members():
    body = BoundedBody(100)
    for byte in gzip.compress(b"one ") + gzip.compress(b"two"):
        body.feed(bytes([byte]))
    assert body.finish() == b"one two"


def test_a_bomb_is_stopped_before_it_is_unpacked():
    bomb = gzip.compress(bytes(100_000_000), compresslevel=1)
    tracemalloc.start()
    with pytest.raises(TooLargeError, match="1,000,000 bytes"):
        unpack(bomb, 1_000_000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000


@pytest.mark.parametrize("damage", [lambda data: data[:-3], lambda data: data[:12] + b"\xff" * 20])
def test_damaged_gzip_is_refused(damage):
    with pytest.raises(InvalidInputError, match="gzip"):
        unpack(damage(gzip.compress(b"some text")), 100)
