"""What is left of an eval, judged by the runs that it already holds."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

from demur.errors import ConflictError
from demur.evaluation.ledger import Ledger, all_runs
from demur.evaluation.plan import Trial, TrialAttempt
from demur.rules import verification
from demur.rules.filters import RunFilters
from demur.rules.verification import CheckOutcome, CheckResult, GateCheck
from demur.runs.views import RunSummary
from demur.verification.messages import Retry


def remaining(ledger: Ledger, eval_id: str, trials: Sequence[Trial]) -> list[TrialAttempt]:
    """The trials with no run, and the retries that the gate offered and that were never made."""
    made = _attempts_made(trials, all_runs(ledger, RunFilters(eval_id=[eval_id])))
    refusing_checks = _refusing_checks(ledger, eval_id) if made and trials[0].setup.gated else {}
    allowed = ledger.project_settings().gate_attempts or 1
    left = []
    for trial in trials:
        last = TrialAttempt(trial, made.get(trial.key, 0))
        if not last.number:
            left.append(TrialAttempt(trial))
        elif last.number < allowed and (stop := refusing_checks.get(last.run_id)):
            retry = asdict(Retry(0, verification.instruction(stop)))
            left.append(last.again(retry, ledger.draft(last.run_id) or ""))
    return left


def _attempts_made(trials: Sequence[Trial], stored: Iterable[RunSummary]) -> dict[str, int]:
    keys = {setup.prompt_version: setup.key for setup in {trial.setup for trial in trials}}
    made: dict[str, int] = {}
    for run in stored:
        # Without its own prompt version, a setup's report would include every run of the eval.
        if (key := keys.get(run.prompt_version) or keys.get(None)) is None:
            continue
        trial, _, number = run.id.rpartition("-")
        if not (trial.startswith(f"{key}-") and number.isdecimal()):
            raise ConflictError(
                f"The eval {run.eval_id!r} was begun with another set, agent, model, environment, "
                "prompt or --verify. Give the same ones to resume it, or another --eval-id."
            )
        made[trial] = max(made.get(trial, 0), int(number))
    return made


def _refusing_checks(ledger: Ledger, eval_id: str) -> dict[str, CheckResult]:
    """For each run that the gate refused, the check that refused it."""
    found = {}
    for check in GateCheck:
        failed = CheckResult(check, CheckOutcome.FAIL, "")
        for run in all_runs(ledger, RunFilters(eval_id=[eval_id], gate_result=[check.value])):
            detail = (run.reason or "").removeprefix(verification.reason(failed))
            found[run.id] = replace(failed, detail=detail)
    return found
