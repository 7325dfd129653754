"""One call to the gate: check with no transaction open, then record the run and its checks."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import sqlalchemy as sa

from demur.errors import InvalidInputError, UnknownProjectError
from demur.formats.json_records import Record
from demur.judge.client import Judge
from demur.rules import verification
from demur.rules.instants import now
from demur.rules.run_size import check_text
from demur.rules.transcript import read_transcript
from demur.rules.verification import CheckOutcome, CheckResult, GateCheck
from demur.rules.vocabulary import Outcome
from demur.runs.ingest import Batch, store_runs
from demur.runs.posted import parse_run
from demur.runs.preparation import PreparedRun, Preparer
from demur.settings import Settings
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import Project, runs
from demur.storage.tables.verification import GateCall, gate_calls, gate_results
from demur.verification.draft_checks import run_checks
from demur.verification.messages import Decision, Submission

_CALL_BY_ID = (
    sa.select(runs.c.id, gate_calls.c.digest, gate_calls.c.attempt, gate_calls.c.may_retry)
    .select_from(runs.outerjoin(gate_calls))
    .where(runs.c.project_id == sa.bindparam("project"), runs.c.external_id == sa.bindparam("name"))
)


def verify(project: ProjectStore, sent: Submission, settings: Settings) -> Decision:
    """Returns after the commit. A repeated `id` gets its first decision."""
    received_at, fields = now(), sent.run_fields()
    run, judge = parse_run(fields), Judge.configured(settings)
    try:
        with project.read() as tx:
            # Look for a repeat before the checks only when that could save a call to the judge.
            chosen, earlier = tx.project, _decided_before(tx, run.id, sent) if judge else None
    except UnknownProjectError:
        chosen, earlier = Project(name=project.name), None
    if earlier:
        return earlier
    results = _check(fields | run.body(), chosen, judge)
    record = Record(_as_run(fields, verification.stopped_by(results)))
    prepared = Preparer(chosen, settings.max_nesting).one(record, received_at)
    with project.write(create=True) as tx:
        return _decided_before(tx, run.id, sent) or _record(tx, prepared, sent, results)


def _check(posted: dict[str, Any], project: Project, judge: Judge | None) -> list[CheckResult]:
    check_text(read_transcript(posted | {"output": posted["draft"]}))
    redactor = project.redactor()
    results = run_checks(posted, judge, project.gate_checks, redactor)
    if all(each.result == CheckOutcome.SKIPPED for each in results):
        why = " ".join(f"{each.name}: {each.detail}" for each in results)
        raise InvalidInputError.because(f"no check could run. {why}", "body")
    return [replace(each, detail=redactor.text(each.detail)) for each in results]


def _as_run(fields: dict[str, Any], stop: CheckResult | None) -> dict[str, Any]:
    if stop is None:
        return fields | {"outcome": Outcome.ANSWERED, "output": fields["draft"], "draft": None}
    held_back = fields | {"reason": verification.reason(stop)}
    if stop.result == CheckOutcome.ERROR:
        return held_back | {"outcome": Outcome.ERROR}
    return held_back | {"outcome": Outcome.REFUSED, "reason_code": verification.reason_code(stop)}


def _find_call(tx: Tx, run_id: str) -> Any:
    """Its columns are null for a run that did not come through the gate."""
    return tx.session.execute(_CALL_BY_ID, {"project": tx.project.id, "name": run_id}).first()


def _decided_before(tx: Tx, run_id: str | None, sent: Submission) -> Decision | None:
    if run_id is None or (call := _find_call(tx, run_id)) is None:
        return None
    if call.digest != sent.digest():
        cause = f"{run_id!r} is already the id of another run. A retry needs an id of its own"
        raise InvalidInputError.because(cause, "id")
    rows = tx.rows(sa.select(gate_results).where(gate_results.c.run_id == call.id))
    stored = {row.name: row for row in rows}
    results = [
        CheckResult(name, CheckOutcome(stored[name].result), stored[name].detail)
        for name in GateCheck
        if name in stored
    ]
    return Decision.of(run_id, sent.draft, results, call.may_retry)


def _attempt(tx: Tx, retry_of: str | None) -> int:
    if retry_of is None:
        return 1
    earlier = _find_call(tx, retry_of)
    return (earlier.attempt or 1) + 1 if earlier else 2


def _record(
    tx: Tx, prepared: PreparedRun, sent: Submission, results: Sequence[CheckResult]
) -> Decision:
    [stored] = store_runs(tx, Batch([prepared]))
    if stored.problems:
        raise InvalidInputError(*stored.problems)
    attempt, stop = _attempt(tx, prepared.row["retry_of"]), verification.stopped_by(results)
    key, may_retry = stored.run_keys[prepared.id], attempt < tx.project.gate_attempts
    call = GateCall(
        run_id=key,
        project_id=tx.project.id,
        digest=sent.digest(),
        attempt=attempt,
        may_retry=may_retry,
        stage=verification.stage_of(stop, attempt),
        stopped_by=stop.name if stop else None,
        latency_ms=sum(each.latency_ms for each in results),
    )
    tx.execute_many(sa.insert(gate_calls), [call.model_dump()])
    tx.execute_many(sa.insert(gate_results), [asdict(r) | {"run_id": key} for r in results])
    return Decision.of(prepared.id, sent.draft, results, may_retry)
