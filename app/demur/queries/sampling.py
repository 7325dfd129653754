"""Two repeatable samples of runs: by a hash of the key, and systematic (every nth by time)."""

import math
import re
from collections.abc import Sequence
from itertools import count

import sqlalchemy as sa

from demur.queries.conditions import Condition
from demur.storage.store import Tx
from demur.storage.tables import runs
from demur.storage.tables.runs import HASH_RANGE, INDEXED_HASHES, KEY_HASH

_LOT = KEY_HASH.replace("id", "run.id")


def in_sample(share: float) -> list[Condition]:
    """A hash sample. The same share gives the same runs, so a figure is the same on each read."""
    if share >= 1:
        return []
    highest = int(share * HASH_RANGE)
    conditions = [sa.literal_column(_LOT, sa.BigInteger) < highest]
    if highest <= INDEXED_HASHES:
        # Written exactly as in the partial index, or the database would not use the index.
        conditions.append(sa.and_(sa.text(f"{_LOT} < {INDEXED_HASHES}")))
    return conditions


def prime_from(least: int) -> int:
    """A prime step, so that the sample does not follow a cycle such as two agents taking turns."""
    return next(n for n in count(least) if all(n % d for d in range(2, math.isqrt(n) + 1)))


def every_nth(tx: Tx, step: int, conditions: Sequence[Condition]) -> list[int]:
    """Only the order of the keys matters, so other projects' runs make no difference."""
    # Without `+ 0`, SQLite would save a sort by walking every run in the index of times.
    time = sa.literal_column("run.started_at + 0", sa.BigInteger)
    in_order = sa.select(runs.c.id).where(*conditions).order_by(time, runs.c.id)
    # One string, because making a row of each key is far slower.
    key = sa.cast(in_order.subquery().c.id, sa.String)
    keys = tx.value(sa.select(sa.func.aggregate_strings(key, ","))) or ""
    return [int(first) for first in re.findall(rf"(\d+)(?:,\d+){{0,{step - 1}}}", keys)]
