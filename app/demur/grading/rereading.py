"""After an upgrade, working out again the columns that are derived from runs' bodies."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from demur.grading.regrade import UPDATE_RUN
from demur.rules.prompts import prompt_digest
from demur.rules.redaction import Redactor, has_placeholder, kinds_seen_in
from demur.rules.text import question_key
from demur.rules.transcript import read_transcript
from demur.storage.bodies import Body, load_bodies
from demur.storage.compression import compact_json
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import run_bodies, runs


def reread(tx: Tx, run_keys: Sequence[int], redact_patterns: Sequence[str]) -> set[int]:
    """Returns the runs whose verdicts may change. The patterns are those of before the upgrade."""
    with_text = sa.select(*runs.c["id", "question_key", "prompt_digest", "golden_match"]).where(
        in_list(tx.session, runs.c.id, run_keys), runs.c.text_dropped_at.is_(None)
    )
    rows, bodies = tx.rows(with_text), load_bodies(tx, run_keys)
    redacted = _record_redaction(tx, bodies, redact_patterns)
    changes, affected = [], set()
    for run in rows:
        posted = bodies[run.id].posted
        said = read_transcript(posted)
        asked = question_key(said.input) if said.input else run.question_key
        digest = said.system_prompt and prompt_digest(said.system_prompt)
        if (asked, digest) != (run.question_key, run.prompt_digest):
            changes.append({"key": run.id, "question_key": asked, "prompt_digest": digest})
        may_read_differently = run.golden_match and posted.keys() & {"messages", "response"}
        if asked != run.question_key or may_read_differently or run.id in redacted:
            affected.add(run.id)
    tx.execute_many(UPDATE_RUN, changes)
    return affected


def _record_redaction(tx: Tx, bodies: Mapping[int, Body], patterns: Sequence[str]) -> set[int]:
    """Earlier releases did not record it, so it is told from the placeholders that it left."""
    rows: list[dict[str, Any]] = []
    for key, body in bodies.items():
        if body.redaction is None and has_placeholder(text := compact_json(body.posted)):
            redactor = Redactor(kinds_seen_in(text), patterns if "[redacted]" in text else ())
            rows.append({"key": key, "redaction": compact_json(redactor.settings())})
    tx.execute_many(sa.update(run_bodies).where(run_bodies.c.run_id == sa.bindparam("key")), rows)
    return {row["key"] for row in rows}
