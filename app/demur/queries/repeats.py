"""Counting the runs that repeat a golden item, from a packed list that a rollup can store.

A matched run is stored as a four-byte "mark": its kind, then its item's key. The lists of several
rollups can be concatenated, whereas their counts of distinct items could not be added.
"""

import struct
import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from operator import itemgetter

from pyroaring import BitMap

from demur.rules.rates import FORMULAS, RETRIEVAL_MISS, is_retrieval_miss
from demur.rules.vocabulary import REFUSALS, Outcome, Verdict

_ITEM_BITS = 28
# These positions are stored. A partial refusal counts wherever a refusal does.
_KINDS: tuple[tuple[str | None, ...], ...] = (
    (Outcome.REFUSED, None),
    (Outcome.ANSWERED, None),
    (Outcome.REFUSED, Verdict.TRUE_REFUSAL),
    (Outcome.REFUSED, Verdict.FALSE_REFUSAL),
    (Outcome.ANSWERED, Verdict.MISSED_REFUSAL),
    (Outcome.ANSWERED, Verdict.CORRECT_ANSWER),
    (Outcome.ANSWERED, Verdict.WRONG_ANSWER),
    (Outcome.ANSWERED, Verdict.UNGRADED_ANSWER),
    (Outcome.REFUSED, Verdict.TRUE_REFUSAL, RETRIEVAL_MISS),
)
_KIND_IN_LAST_BYTE = bytes(byte >> _ITEM_BITS - 24 for byte in range(256))
_NONE = BitMap()
_NUMBERS = {kind: number for number, kind in enumerate(_KINDS)}
_IN_DENOMINATOR = {
    name: itemgetter(*(n for n, kind in enumerate(_KINDS) if set(kind) & set(formula.denominator)))
    for name, formula in FORMULAS.items()
}


def mark(item_key: int, outcome: str, verdict: str | None, reason_code: str | None) -> int | None:
    """None for a run that is in no rate."""
    kind = (Outcome.REFUSED if outcome in REFUSALS else outcome, verdict or None)
    number = _NUMBERS.get((*kind, reason_code) if is_retrieval_miss(verdict, reason_code) else kind)
    return None if number is None else number << _ITEM_BITS | item_key


def pack(marks: Mapping[int, int]) -> bytes:
    """Repeat each mark `count` times. A count of zero or less writes nothing."""
    return b"".join([struct.pack("<I", each) * count for each, count in marks.items()])


def pack_each(marks: Iterable[int]) -> bytes:
    listed = list(marks)
    return struct.pack(f"<{len(listed)}I", *listed)


def unpack(packed: bytes) -> "array[int]":
    marks = array("I", packed)
    if sys.byteorder == "big":
        marks.byteswap()
    return marks


def count_repeats(packed: bytes) -> Counter[str]:
    """For each rate, the matched runs in its denominator minus their distinct golden items."""
    if not packed:
        return Counter()
    kinds, distinct = (
        packed[3::4].translate(_KIND_IN_LAST_BYTE),
        BitMap(unpack(packed), optimize=False),
    )
    runs = [kinds.count(number) for number in range(len(_KINDS))]
    items = [_items(distinct, number) if count else _NONE for number, count in enumerate(runs)]
    return Counter(
        {
            name: sum(inside(runs)) - len(BitMap.union(*inside(items)))
            for name, inside in _IN_DENOMINATOR.items()
        }
    )


def _items(marks: BitMap, number: int) -> BitMap:
    first = number << _ITEM_BITS
    chosen = marks.shift(-first)
    chosen.remove_range(1 << _ITEM_BITS, 1 << 32)
    return chosen
