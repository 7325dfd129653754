"""Recording the results of the team's own tests of an answer."""

from dataclasses import dataclass

from pydantic import BaseModel, Field, StrictBool

from demur import grading
from demur.rules.fields import Identifier, Text
from demur.runs.lookup import find_run
from demur.storage.store import Tx
from demur.storage.tables.review import Result

# A long test log is truncated. Rejecting it would lose the failures with the most output.
_LONGEST_DETAIL = 20_000


class NewResult(BaseModel):
    passed: StrictBool
    name: Identifier = Field(description="The test or suite. Replaces a result of the same name.")
    detail: Text | None = Field(None, description="Only its last 20,000 characters are kept.")


@dataclass(frozen=True)
class ResultReceipt:
    """Only what was posted: a key that may post results may read nothing."""

    run_id: str
    name: str
    passed: bool


def add_result(tx: Tx, run_id: str, new: NewResult, posted_by: str) -> ResultReceipt:
    run = find_run(tx, run_id)
    # Redacted before it is cut, so that half a secret cannot slip through.
    detail = tx.project.redactor().text(new.detail or "")[-_LONGEST_DETAIL:] or None
    if run.text_dropped_at:
        detail = None
    earlier = tx.session.get(Result, (run.id, new.name))
    if earlier is None or (earlier.passed, earlier.detail) != (new.passed, detail):
        tx.session.merge(
            Result(
                run_id=run.id, name=new.name, passed=new.passed, detail=detail, posted_by=posted_by
            )
        )
        grading.regrade(tx, [run.id])
    return ResultReceipt(run_id, new.name, new.passed)
