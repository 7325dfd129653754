"""The judge's grades of answers that a golden item left ungraded: asking for them, and using them.

A grade holds for one revision of a run, one reference and one model. Re-grading a run throws away
a grade that no longer holds, and queues the run for the judge again.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from demur.grading.matching import GoldenMatch, reference_digest
from demur.grading.rows import RunRow
from demur.rules.instants import now
from demur.rules.vocabulary import GRADES, JudgeTask, Verdict
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import projects
from demur.storage.tables.judge import IS_GRADE, suggestions

_ROWS = sa.select(
    *suggestions.c["id", "run_id", "revision", "reference", "model", "opinion"]
).where(in_list_parameter(suggestions.c.run_id, "keys"), IS_GRADE)
# `tx.project` was read before the write lock was taken, and may have changed since.
_MODEL = sa.select(projects.c.grading_model).where(
    projects.c.id == sa.bindparam("project"), projects.c.judge_grades_answers
)


def standing_grades(
    tx: Tx, run_rows: Sequence[RunRow], golden_matches: Mapping[int, GoldenMatch]
) -> dict[int, Verdict]:
    """The grades that the project's judge has given. Runs with none are queued for it."""
    ungraded = {key for key, its in golden_matches.items() if its.is_ungraded}
    concerned = [
        run
        for run in run_rows
        if run["id"] in ungraded or run["golden_verdict"] == Verdict.UNGRADED_ANSWER
    ]
    if not concerned:
        return {}
    valid = forget_outdated(tx, concerned, golden_matches)
    if (model := tx.value(_MODEL, project=tx.project.id)) is None:
        return {}
    opinions = {row.run_id: row.opinion for row in valid if row.model == model}
    _enqueue(tx, model, [run for run in concerned if run["id"] not in opinions], golden_matches)
    return {key: Verdict(opinions[key]) for key in ungraded if opinions.get(key) in GRADES}


def forget_outdated(
    tx: Tx, run_rows: Sequence[RunRow], golden_matches: Mapping[int, GoldenMatch]
) -> list[Any]:
    """Delete outdated grades, and return the rest. A run with no text keeps all its grades."""
    by_key = {run["id"]: run for run in run_rows}

    def holds(row: Any) -> bool:
        run = by_key[row.run_id]
        about_now = (run["revision"], reference_digest(golden_matches[row.run_id]))
        return bool(run["text_dropped_at"]) or (row.revision, row.reference) == about_now

    rows = tx.rows(_ROWS, keys=by_key)
    if outdated := {row.id for row in rows if not holds(row)}:
        chosen = in_list(tx.session, suggestions.c.id, outdated)
        tx.session.execute(sa.delete(suggestions).where(chosen))
    return [row for row in rows if row.id not in outdated]


def forget_grades(tx: Tx, run_keys: Collection[int]) -> None:
    theirs = in_list(tx.session, suggestions.c.run_id, run_keys)
    tx.session.execute(sa.delete(suggestions).where(theirs, IS_GRADE))


def _enqueue(
    tx: Tx, model: str, run_rows: Sequence[RunRow], golden_matches: Mapping[int, GoldenMatch]
) -> None:
    work = {
        "project_id": tx.project.id,
        "model": model,
        "subject": JudgeTask.GRADE,
        "due_at": now(),
    }
    rows = [
        work | {"run_id": run["id"], "revision": run["revision"], "reference": reference}
        for run in run_rows
        if (reference := reference_digest(golden_matches[run["id"]]))
    ]
    tx.execute_many(sa.insert(suggestions), rows)
