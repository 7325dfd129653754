"""Export and restore the judge's grades of answers, because verdicts depend on them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.exports.lines import GradeLine, RunLine
from demur.grading.judge_grades import forget_grades
from demur.grading.regrade import load_runs
from demur.rules.retention import DROPPED
from demur.rules.vocabulary import JudgeTask, Verdict
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables.judge import IS_GRADE, SuggestionState, suggestions


def grade_fields(tx: Tx, run_keys: Sequence[int]) -> dict[int, dict[str, Any]]:
    """`grades`, for the lines of those runs that have any."""
    query = sa.select(*suggestions.c["run_id", *GradeLine.model_fields]).where(
        in_list(tx.session, suggestions.c.run_id, run_keys),
        IS_GRADE,
        suggestions.c.state == SuggestionState.GIVEN.value,
    )
    grades = defaultdict(list)
    for key, *values in tx.rows(query.order_by(suggestions.c.id)) if run_keys else ():
        grades[key].append(dict(zip(GradeLine.model_fields, values, strict=True)))
    return {key: {"grades": its} for key, its in grades.items()}


def missing_grades(tx: Tx, lines: Mapping[int, RunLine]) -> dict[int, RunLine]:
    """Of the lines, by run key, those that grade an ungraded answer which has no grade here."""
    given = [key for key, line in lines.items() if line.grades]
    wanted = set(given) - grade_fields(tx, given).keys()
    return {
        run["id"]: lines[run["id"]]
        for run in load_runs(tx, wanted)
        if run["golden_verdict"] == Verdict.UNGRADED_ANSWER
    }


def save_grades(tx: Tx, graded: Mapping[int, RunLine]) -> None:
    if not graded:
        return
    redactor = tx.project.redactor()
    given = {
        "project_id": tx.project.id,
        "subject": JudgeTask.GRADE,
        "state": SuggestionState.GIVEN,
    }
    rows = {
        (run["id"], grade.model): grade.model_dump()
        | given
        | {"run_id": run["id"], "revision": run["revision"]}
        | {"reason": DROPPED if run["text_dropped_at"] else redactor.text(grade.reason)}
        for run in load_runs(tx, graded)
        for grade in graded[run["id"]].grades
    }
    # Storing the runs queued them for the judge. The restored grades replace those requests.
    forget_grades(tx, graded)
    tx.execute_many(sa.insert(suggestions), list(rows.values()))
    grading.regrade(tx, graded)
