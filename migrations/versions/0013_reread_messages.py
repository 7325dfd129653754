"""Work out again what is derived from a run's text, now that messages are read differently.

SQLite's word index forgets a run only when given the terms that it was added under. Those must be
what the running code reads, so this migration uses the application's own reader.
"""

import json
import time
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

from demur.rules.prompts import prompt_digest
from demur.rules.text import question_key
from demur.rules.transcript import read_transcript
from demur.storage.search_terms import index_text

revision = "0013"
down_revision = "0012"

_RUNS_A_JOB = 100
_MAY_DIFFER = """(posted LIKE '%"messages"%' OR posted LIKE '%"response"%')"""
_JOBS = sa.table(
    "job",
    *map(sa.column, ("project_id", "kind", "attempts", "due_at")),
    sa.column("payload", sa.JSON),
)


def upgrade() -> None:
    connection = op.get_bind()
    if not connection.scalar(sa.text(f"SELECT 1 FROM run_body WHERE {_MAY_DIFFER} LIMIT 1")):
        return
    if connection.dialect.name == "sqlite":
        op.execute("INSERT INTO run_search (run_search) VALUES ('delete-all')")
        which, index = "1 = 1", "INSERT INTO run_search (rowid, terms) VALUES (:id, :terms)"
    else:
        which = _MAY_DIFFER
        index = "UPDATE run_search SET terms = CAST(:terms AS tsvector) WHERE run_id = :id"
    for rows in _chunks(connection, which):
        terms, keys = [], []
        to_regrade: dict[int, list[int]] = {}
        for row in rows:
            posted = json.loads(row.posted)
            said = read_transcript(posted, row.borrowed_input)
            terms.append({"id": row.id, "terms": index_text(said)})
            if row.text_dropped_at is not None or not posted.keys() & {"messages", "response"}:
                continue
            asked = read_transcript(posted).input
            key = question_key(asked) if asked else row.question_key
            digest = said.system_prompt and prompt_digest(said.system_prompt)
            if (key, digest) != (row.question_key, row.prompt_digest):
                keys.append({"id": row.id, "key": key, "digest": digest})
            if key != row.question_key or row.golden_match:
                to_regrade.setdefault(row.project_id, []).append(row.id)
        connection.execute(sa.text(index), terms)
        if keys:
            update = "UPDATE run SET question_key = :key, prompt_digest = :digest WHERE id = :id"
            connection.execute(sa.text(update), keys)
        job = {"kind": "regrade_after_upgrade", "attempts": 0, "due_at": time.time_ns() // 1000}
        for project_id, ids in to_regrade.items():
            values = job | {"project_id": project_id, "payload": {"run_ids": ids}}
            connection.execute(sa.insert(_JOBS), values)


def _chunks(connection: sa.Connection, which: str) -> Iterator[Sequence[Any]]:
    query = sa.text(
        "SELECT id, project_id, question_key, prompt_digest, golden_match, text_dropped_at, "
        "posted, borrowed_input FROM run JOIN run_body ON run_id = id "
        f"WHERE id > :after AND {which} ORDER BY id LIMIT {_RUNS_A_JOB}"
    )
    after = 0
    while rows := connection.execute(query, {"after": after}).all():
        yield rows
        after = rows[-1].id
