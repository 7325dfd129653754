"""Mark runs to be checked again, in the transaction that changes what the checks read."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from operator import itemgetter

import sqlalchemy as sa

from demur.checks import has_anything_to_check
from demur.grading.rows import RunRow
from demur.rules.findings import FindingKind
from demur.storage.bodies import Body
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import findings, runs

_read_by_checks = itemgetter("outcome", "outcome_source", "verdict")
# Checking a run with no text would find nothing, and so delete its findings.
_HAS_TEXT = runs.c.text_dropped_at.is_(None)

# The judge writes the other kind, and the checks leave it alone.
FROM_CHECKS = findings.c.kind != FindingKind.UNSUPPORTED_ANSWER.value
_UNCHECK = (
    sa.update(runs)
    .where(in_list_parameter(runs.c.id, "keys"), _HAS_TEXT)
    .values(checked=False, check_round=runs.c.check_round + 1)
)


def mark_unchecked(tx: Tx, keys: Collection[int]) -> None:
    if keys:
        tx.session.execute(_UNCHECK, {"keys": keys})


def after_arrival(tx: Tx, arrived: Sequence[RunRow], *, are_retried: bool = True) -> None:
    """For runs that are new, or have a new revision. `are_retried=False` saves a query."""
    mark_unchecked(tx, _later_attempts(tx, arrived, are_retried) - {run["id"] for run in arrived})


def after_regrading(
    tx: Tx,
    changes: Sequence[tuple[RunRow, RunRow]],
    bodies: Mapping[int, Body],
    *,
    are_retried: bool,
) -> None:
    changed = [old for old, new in changes if _read_by_checks(old) != _read_by_checks(new)]
    own = {run["id"] for run in changed if has_anything_to_check(bodies[run["id"]].posted)}
    mark_unchecked(tx, own | _later_attempts(tx, changed, are_retried))


def before_deletion(tx: Tx, leaving: Sequence[RunRow]) -> None:
    """A later attempt's findings may quote these runs, so that text is removed too."""
    if later := _later_attempts(tx, leaving):
        mark_unchecked(tx, later)
        with_text = sa.select(runs.c.id).where(in_list(tx.session, runs.c.id, later), _HAS_TEXT)
        quoting = sa.update(findings).where(findings.c.run_id.in_(with_text), FROM_CHECKS)
        tx.session.execute(quoting.values(evidence="Waiting to be checked again.", advice=""))


def _later_attempts(tx: Tx, earlier: Sequence[RunRow], are_retried: bool = True) -> set[int]:
    return (_retries(tx, earlier) if earlier and are_retried else set()) | _later_in_task(
        tx, earlier
    )


def _retries(tx: Tx, earlier: Sequence[RunRow]) -> set[int]:
    step = sa.select(runs.c.id, runs.c.external_id).where(runs.c.project_id == tx.project.id)
    names = [run["external_id"] for run in earlier]
    chain = step.where(in_list(tx.session, runs.c.retry_of, names)).cte(recursive=True)
    chain = chain.union(step.join(chain, runs.c.retry_of == chain.c.external_id))
    return set(tx.values(sa.select(chain.c.id)))


def _later_in_task(tx: Tx, earlier: Sequence[RunRow]) -> set[int]:
    later: set[int] = set()
    since: dict[str, datetime] = {}
    for run in earlier:
        if task := run["task_id"]:
            since[task] = min(run["started_at"], since.get(task, run["started_at"]))
    if since:
        mates = sa.select(runs.c.id, runs.c.task_id, runs.c.started_at).where(
            runs.c.project_id == tx.project.id,
            in_list(tx.session, runs.c.task_id, since),
            runs.c.started_at >= min(since.values()),
        )
        later.update(row.id for row in tx.rows(mates) if row.started_at >= since[row.task_id])
    return later
