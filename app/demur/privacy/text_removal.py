"""Removing runs' text from every table that holds it, while keeping their verdicts."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.grading.changes import note_dropped_text
from demur.grading.frozen import freeze
from demur.grading.regrade import load_runs
from demur.grading.rows import RunRow
from demur.queries.topics import forget_in_topics
from demur.rules.findings import FindingKind
from demur.rules.retention import DROPPED, without_text
from demur.storage import search
from demur.storage.bodies import load_bodies, replace_bodies
from demur.storage.compression import encode_body
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import feedback, findings, labels, runs, spans
from demur.storage.tables.embeddings import run_vectors
from demur.storage.tables.judge import SuggestionState, suggestions
from demur.storage.tables.review import results
from demur.storage.tables.verification import gate_results

_NO_EVIDENCE = {"evidence": DROPPED, "advice": "", "step": None}
# The other tables that can quote a run, and what their columns become.
BLANKS: dict[sa.Table, dict[str, Any]] = {
    findings: _NO_EVIDENCE,
    feedback: {"comment": None},
    labels: {"note": None},
    results: {"detail": None},
    gate_results: {"detail": DROPPED},
    # Without a digest, the opinion is never reused for another run with the same text.
    suggestions: {"reason": DROPPED, "digest": None},
}


def drop_text(tx: Tx, keys: Collection[int], at: datetime) -> int:
    """Returns how many of the runs still had their text."""
    dropping = [run for run in load_runs(tx, keys) if run["text_dropped_at"] is None]
    keys = [run["id"] for run in dropping]
    drafts = {key: body.posted.get("draft", "") for key, body in load_bodies(tx, keys).items()}
    frozen = freeze(tx, dropping, {key: draft for key, draft in drafts.items() if draft.strip()})
    strip(tx, dict.fromkeys(keys, at))
    _blank_in_later_attempts(tx, dropping)
    # Do any queued re-grading now, so that its result does not depend on when it runs.
    grading.regrade(tx, frozen | {run["id"] for run in dropping if run["golden_match"]})
    return len(keys)


def strip(tx: Tx, dropped_at: Mapping[int, datetime]) -> None:
    """Remove the text of runs whose golden matches are already frozen."""
    forget_in_topics(tx, dropped_at)
    bodies = load_bodies(tx, dropped_at)
    search.remove(tx, {key: body.transcript for key, body in bodies.items()})
    # Add an empty entry, because deleting the run later removes an empty entry from the index.
    search.add(tx, {key: [] for key in bodies})
    bare = {key: encode_body(without_text(body.posted), None) for key, body in bodies.items()}
    replace_bodies(tx, bare, {key: body.redaction for key, body in bodies.items()})
    # Raising `check_round` discards the result of any check that is reading the text now.
    settled = {"checked": True, "check_failed": False, "check_round": runs.c.check_round + 1}
    chosen = sa.update(runs).where(in_list(tx.session, runs.c.id, dropped_at))
    tx.session.execute(chosen.values(outcome_evidence=None, **settled))
    note_dropped_text(tx, dropped_at)

    def theirs(table: sa.Table) -> sa.ColumnElement[bool]:
        return in_list(tx.session, table.c.run_id, dropped_at)

    unanswered = suggestions.c.state != SuggestionState.GIVEN.value
    tx.session.execute(sa.delete(suggestions).where(theirs(suggestions), unanswered))
    for table in (spans, run_vectors):
        tx.session.execute(sa.delete(table).where(theirs(table)))
    for table, blanks in BLANKS.items():
        tx.session.execute(sa.update(table).where(theirs(table)).values(blanks))


def _blank_in_later_attempts(tx: Tx, dropping: Sequence[RunRow]) -> None:
    """A degraded-verification finding covers a whole task, so it quotes the earlier attempts."""
    attempts = sa.select(runs.c.id, runs.c.external_id).where(runs.c.project_id == tx.project.id)
    tasks = {run["task_id"] for run in dropping} - {None}
    quoting: set[int] = set()
    if tasks:
        # A finding quotes only attempts from the same eval.
        passes = {run["eval_id"] or "" for run in dropping}
        mates = (in_list(tx.session, runs.c.task_id, tasks), runs.c.eval_id.in_(passes))
        quoting.update(tx.values(attempts.where(*mates)))
    names = [run["external_id"] for run in dropping]
    while retries := tx.rows(attempts.where(in_list(tx.session, runs.c.retry_of, names))):
        quoting.update(retry.id for retry in retries)
        names = [retry.external_id for retry in retries]
    update = sa.update(findings).where(
        in_list(tx.session, findings.c.run_id, quoting),
        findings.c.kind == FindingKind.DEGRADED_VERIFICATION.value,
    )
    tx.session.execute(update.values(evidence=DROPPED, advice=""))
