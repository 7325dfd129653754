"""Gathering the rows of each trace, from a file in which they may lie far apart."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import groupby

from demur.formats.json_access import Fields
from demur.formats.json_records import Record

_BY_TRACE = """
SELECT min(rowid) OVER (PARTITION BY trace) AS first, row_index, line, body FROM row
ORDER BY first, rowid
"""


def by_trace(
    rows: Callable[[], Iterator[Record]], trace_id: Callable[[Fields], object]
) -> Iterator[Record]:
    """One record a trace, with its rows as `observations`. They wait in a temporary file."""
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE row (trace TEXT, row_index INTEGER, line INTEGER, body TEXT)")
        for number, record in enumerate(rows()):
            if not isinstance(record.value, dict):
                yield record
                continue
            trace = json.dumps(trace_id(record.value) or [number])
            values = (trace, record.index, record.line, json.dumps(record.value))
            db.execute("INSERT INTO row VALUES (?, ?, ?, ?)", values)
        for _, group in groupby(db.execute(_BY_TRACE), key=lambda row: row[0]):
            _, indexes, lines, bodies = zip(*group, strict=True)
            yield Record({"observations": list(map(json.loads, bodies))}, indexes[0], lines[0])
