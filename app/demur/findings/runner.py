"""Checking the runs that wait: read, work with no lock held, then write briefly.

Nothing is claimed, so a crash leaves nothing to clean up. Findings and the `checked` flag commit
together, and only if the run is as it was when read, so two replicas can never both write.
"""

import logging
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import Any

import sqlalchemy as sa

from demur.checks import all_checks
from demur.checks.check_input import CheckInput
from demur.findings.attempts import COLUMNS, earlier_attempts
from demur.formats.decoding import storable
from demur.grading.rechecks import FROM_CHECKS
from demur.rules.findings import Finding
from demur.rules.instants import now
from demur.rules.vocabulary import Outcome
from demur.storage.bodies import BODY_SIZE, Body, load_bodies
from demur.storage.dialect import in_list, upsert
from demur.storage.store import ProjectStore, Store, Tx
from demur.storage.tables import findings, projects, run_bodies, runs

# Written exactly as in the partial index, or SQLite would not use that index.
UNCHECKED = sa.text("NOT checked")

_RUNS_AT_ONCE = 250
_CHARACTERS_AT_ONCE = 4_000_000
# Each replica takes one of this many batches at random, so they seldom do the same work.
_CANDIDATE_BATCHES = 8
_MOST_FINDINGS_A_CHECK = 20
_LONGEST_CAUSE = 120

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Report:
    run: sa.Row[Any]
    findings: list[Finding]
    failed: bool


def check_next(store: Store) -> bool:
    """Check one batch of any project's runs, and say whether there was one."""
    waiting = sa.exists().where(runs.c.project_id == projects.c.id, UNCHECKED)
    with store.read() as session:
        names = session.scalars(sa.select(projects.c.name).where(waiting)).all()
    return bool(names) and check_batch(store.project(random.choice(names)))


def catch_up(project: ProjectStore) -> None:
    """Return once no run of the project waits."""
    while check_batch(project):
        pass


def check_batch(project: ProjectStore) -> bool:
    with project.read() as tx:
        batch = _next_batch(tx)
        if not batch:
            return False
        earlier = {run.id: earlier_attempts(tx, run) for run in batch}
        bodies = load_bodies(tx, {*earlier, *(row.id for rows in earlier.values() for row in rows)})
    reports = [_check(run, earlier[run.id], bodies) for run in batch]
    with project.write() as tx:
        _save(tx, _still_current(tx, reports))
    return True


def _next_batch(tx: Tx) -> list[sa.Row[Any]]:
    waiting = sa.select(runs.c.id).where(runs.c.project_id == tx.project.id, UNCHECKED)
    keys = tx.values(waiting.order_by(runs.c.id).limit(_RUNS_AT_ONCE * _CANDIDATE_BATCHES))
    if not keys:
        return []
    start = random.randrange(0, len(keys), _RUNS_AT_ONCE)
    rows = tx.rows(
        sa.select(*COLUMNS, BODY_SIZE.label("size"))
        .join(run_bodies)
        .where(in_list(tx.session, runs.c.id, keys[start : start + _RUNS_AT_ONCE]))
        .order_by(runs.c.id)
    )
    fitting = sum(total <= _CHARACTERS_AT_ONCE for total in accumulate(row.size for row in rows))
    return rows[: max(fitting, 1)]


def _check(run: sa.Row[Any], earlier: Sequence[sa.Row[Any]], bodies: Mapping[int, Body]) -> _Report:
    """If a check raises an error, only its own findings on this run are lost."""
    found: list[Finding] = []
    failed, checked = False, None
    for name, check in all_checks().items():
        try:
            checked = checked or _check_input(
                run, bodies, [_check_input(e, bodies) for e in earlier]
            )
            found += islice(check(checked), _MOST_FINDINGS_A_CHECK)
        except Exception:
            logger.exception("The check %s failed on the run with key %s", name, run.id)
            failed = True
    return _Report(run, found, failed)


def _check_input(
    run: sa.Row[Any], bodies: Mapping[int, Body], earlier: Sequence[CheckInput] = ()
) -> CheckInput:
    body, outcome = bodies[run.id], Outcome(run.outcome)
    return CheckInput(
        body.posted, body.transcript, outcome, run.outcome_source, run.verdict, earlier
    )


def _still_current(tx: Tx, reports: list[_Report]) -> list[_Report]:
    query = sa.select(runs.c.id, runs.c.revision, runs.c.check_round, runs.c.checked)
    rows = tx.rows(query.where(in_list(tx.session, runs.c.id, (each.run.id for each in reports))))
    current = {tuple(row) for row in rows}
    return [r for r in reports if (r.run.id, r.run.revision, r.run.check_round, False) in current]


def _save(tx: Tx, reports: list[_Report]) -> None:
    """A finding that still holds keeps its row, and so its review."""
    rows = [_row(tx, report.run.id, each) for report in reports for each in report.findings]
    holding = {(row["run_id"], row["kind"], row["cause"]): row for row in rows}
    sound = [report.run.id for report in reports if not report.failed]
    stored = sa.select(findings.c.id, findings.c.run_id, findings.c.kind, findings.c.cause)
    stored = stored.where(in_list(tx.session, findings.c.run_id, sound), FROM_CHECKS)
    if gone := [row.id for row in tx.rows(stored) if tuple(row[1:]) not in holding]:
        tx.session.execute(sa.delete(findings).where(in_list(tx.session, findings.c.id, gone)))
    insert = upsert(tx.session, findings)
    fresh = {name: insert.excluded[name] for name in ("evidence", "advice", "step")}
    tx.execute_many(
        insert.on_conflict_do_update(index_elements=["run_id", "kind", "cause"], set_=fresh),
        list(holding.values()),
    )
    for failed in {report.failed for report in reports}:
        keys = [report.run.id for report in reports if report.failed == failed]
        update = sa.update(runs).where(in_list(tx.session, runs.c.id, keys))
        tx.session.execute(update.values(checked=True, check_failed=failed))


def _row(tx: Tx, run_key: int, finding: Finding) -> dict[str, Any]:
    return {
        "project_id": tx.project.id,
        "run_id": run_key,
        "kind": str(finding.kind),
        "cause": storable(finding.cause[:_LONGEST_CAUSE]),
        "evidence": storable(finding.evidence),
        "advice": storable(finding.advice),
        "step": finding.step,
        "created_at": now(),
    }
