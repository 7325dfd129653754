"""Restore the redaction that runs were stored with, because they are graded under it."""

from collections.abc import Mapping

import sqlalchemy as sa

from demur import grading
from demur.exports.lines import RunLine
from demur.rules.redaction import Redactor, kinds_seen_in
from demur.storage.compression import compact_json
from demur.storage.store import Tx
from demur.storage.tables import run_bodies


def restore_redaction(tx: Tx, new: Mapping[int, RunLine]) -> None:
    current = tx.project.redactor()
    redacted = {key: its | current for key, line in new.items() if (its := _redactor(line))}
    rows = [
        {"key": key, "redaction": compact_json(its.settings())} for key, its in redacted.items()
    ]
    update = sa.update(run_bodies).where(run_bodies.c.run_id == sa.bindparam("key"))
    tx.execute_many(update, rows)
    grading.regrade_in_turns(tx, redacted)


def _redactor(line: RunLine) -> Redactor:
    if "redaction" not in line.model_fields_set:
        # Earlier releases did not write the field.
        return Redactor(kinds_seen_in(compact_json(line.posted)))
    return Redactor(line.redaction.kinds, line.redaction.patterns) if line.redaction else Redactor()
