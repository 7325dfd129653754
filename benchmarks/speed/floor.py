"""The least that any Python program could do with the same batches, and still keep them."""

import json
import sqlite3
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

_FIELDS = ("id", "started_at", "agent", "model", "prompt_version", "input", "output", "outcome")


def floor_seconds(batches: Sequence[bytes], folder: Path) -> float:
    insert = f"INSERT INTO run VALUES (:{', :'.join(_FIELDS)})"
    with (
        tempfile.TemporaryDirectory(dir=folder) as own,
        closing(sqlite3.connect(f"{own}/floor.db")) as database,
    ):
        database.execute("PRAGMA journal_mode=WAL")
        database.execute("PRAGMA synchronous=FULL")
        database.execute(f"CREATE TABLE run (id TEXT PRIMARY KEY, {', '.join(_FIELDS[1:])})")
        started = time.perf_counter()
        for batch in batches:
            database.executemany(insert, json.loads(batch))
            database.commit()
        return time.perf_counter() - started
