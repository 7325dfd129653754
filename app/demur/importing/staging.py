"""Holding the runs of an import on disk, between reading them and storing them."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from demur.formats.json_records import Record
from demur.storage.engine import require_sqlite

# Small enough that a label never waits long behind a batch, and that one fits in a request.
BATCH_RUNS = 500
BATCH_BYTES = 2**22
_SCHEMA = """
CREATE TABLE run (id TEXT UNIQUE, file INTEGER, row_index INTEGER, line INTEGER, body TEXT);
CREATE TABLE seen (file INTEGER, key TEXT, times INTEGER, PRIMARY KEY (file, key)) WITHOUT ROWID;
"""
_SELECT = "SELECT file, body, row_index, line, rowid FROM run"


@dataclass(frozen=True)
class Staged:
    file: int
    record: Record


class Staging:
    """A private temporary SQLite file, so that memory does not grow with the import."""

    def __init__(self) -> None:
        require_sqlite()
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM run").fetchone()[0])

    def times_seen(self, file: int, key: str) -> int:
        """How often the key has been seen in the file, including this call."""
        query = (
            "INSERT INTO seen VALUES (?, ?, 1) "
            "ON CONFLICT (file, key) DO UPDATE SET times = times + 1 RETURNING times"
        )
        return int(self._db.execute(query, (file, key)).fetchone()[0])

    def add(self, file: int, record: Record) -> Staged | None:
        """Add the run or, if its id is taken, return the run that has it."""
        run_id = record.value["id"]
        row = (run_id, file, record.index, record.line, json.dumps(record.value))
        if self._db.execute("INSERT OR IGNORE INTO run VALUES (?, ?, ?, ?, ?)", row).rowcount:
            return None
        file, body, index, line, _ = self._db.execute(
            f"{_SELECT} WHERE id = ?", (run_id,)
        ).fetchone()
        return Staged(file, Record(json.loads(body), index, line))

    def remove(self, run_id: str) -> None:
        self._db.execute("DELETE FROM run WHERE id = ?", (run_id,))

    def batches(self) -> Iterator[list[Staged]]:
        """In the order added. Runs may be removed between batches."""
        last = 0
        while True:
            batch: list[Staged] = []
            size = 0
            rows = self._db.execute(f"{_SELECT} WHERE rowid > ? ORDER BY rowid", (last,))
            for file, body, index, line, position in rows:
                size += len(body)
                if batch and (size > BATCH_BYTES or len(batch) == BATCH_RUNS):
                    break
                batch.append(Staged(file, Record(json.loads(body), index, line)))
                last = position
            rows.close()
            if not batch:
                return
            yield batch
