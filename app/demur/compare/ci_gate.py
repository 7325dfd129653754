"""Choosing the runs that the CI gate judges, and gathering what it needs to decide."""

from dataclasses import dataclass

from demur.compare.comparison import Arm, compare
from demur.compare.conclusions import Conclusion
from demur.compare.requirements import PREVIOUS_EVAL, Evidence, Requirements, Result, decide
from demur.metrics.summary import Metrics, counts_of, read_metrics
from demur.queries.conditions import latest_eval, newest_run, resolve_latest, time_extent
from demur.rules.display import WARNING_NAMES, counted, warning_sentence
from demur.rules.filters import LATEST_EVAL, NOT_SET, RunFilters
from demur.rules.rates import FORMULAS
from demur.rules.vocabulary import Outcome, Source, Verdict
from demur.storage.store import Tx
from demur.storage.tables import runs


@dataclass(frozen=True)
class CheckReport:
    passed: bool
    # Which runs were judged, in words.
    scope: str
    results: list[Result]
    metrics: Metrics
    # What a reader should know, though it fails no requirement.
    warnings: list[str]


def run_check(tx: Tx, filters: RunFilters, required: Requirements) -> CheckReport:
    required = required.with_default_floor(tx.project.bands.too_aggressive_under)
    scope = _one_source(tx, filters)
    against = (Conclusion.NO_DATA, "no data")
    if required.baseline:
        scope, against = _against_baseline(tx, scope, required.baseline_by, required.baseline)
    metrics = read_metrics(tx, scope)
    readings = {name: metrics.reading(name) for name in FORMULAS}
    judged, ungraded = sum(metrics.verdicts.values()), metrics.verdicts[Verdict.UNGRADED_ANSWER]
    results = decide(required, Evidence(readings, judged, ungraded, against))
    passed = all(result.passed for result in results)
    warnings = [
        f"{WARNING_NAMES[each]}: {warning_sentence(each, counts_of(metrics))}."
        for each in metrics.health.warnings
    ]
    warnings += _skipped_eval_warnings(tx, filters, scope)
    return CheckReport(
        passed, f"{_describe(scope)}: {_counts(metrics)}", results, metrics, warnings
    )


def _skipped_eval_warnings(tx: Tx, filters: RunFilters, scope: RunFilters) -> list[str]:
    """Warn if a newer eval was skipped because the machine that ran it had a wrong clock."""
    if scope.source == Source.LIVE or filters.eval_id not in ([], [LATEST_EVAL]):
        return []
    others = filters.replace(source=Source.EVAL, eval_id=[], doubtful_time=True)
    doubtful = newest_run(tx, others, runs.c.eval_id.not_in(scope.eval_id))
    judged = doubtful and newest_run(tx, scope)
    if not (doubtful and judged) or doubtful.received_at < judged.received_at:
        return []
    return [
        f"Eval {doubtful.eval_id} received a run since, but its time is doubtful. "
        "To judge that eval, give its id."
    ]


def _one_source(tx: Tx, filters: RunFilters) -> RunFilters:
    """The evals asked for; else the latest eval; else live traffic."""
    if filters.eval_id or filters.source == Source.LIVE:
        return resolve_latest(tx, filters.replace(source=filters.source or Source.EVAL))
    if latest := latest_eval(tx, filters):
        return filters.replace(source=Source.EVAL, eval_id=[latest])
    return filters.replace(source=filters.source or Source.LIVE)


def _against_baseline(
    tx: Tx, scope: RunFilters, by: str, baseline: str
) -> tuple[RunFilters, tuple[Conclusion, str]]:
    """The scope without the baseline's runs, and how it compares with the baseline."""
    before = _baseline_scope(tx, scope, by, baseline)
    if before is None or newest_run(tx, before) is None:
        return scope, (Conclusion.NO_DATA, f"no {scope.source} run has {by} {baseline}")
    (name,) = getattr(before, by)
    others = [
        value for value in getattr(scope, by) or _newest(tx, scope, by, name) if value != name
    ]
    if not others:
        return scope, (Conclusion.NO_DATA, f"no run to judge has any {by} but {name}")
    scope = scope.replace(**{by: others})
    found, _ = compare(tx, Arm(name, before), Arm(", ".join(others), scope))
    note = f"{found.basis.capitalize()}, against {_describe(before)}."
    return scope, (found.conclusion, f"{found.sentence} {note}")


def _baseline_scope(tx: Tx, scope: RunFilters, by: str, baseline: str) -> RunFilters | None:
    """The baseline's runs, from the same source: in the same eval, or else in its latest one."""
    if by == "eval_id":
        # An earlier eval often has another version or model, so drop those filters.
        wider = scope.replace(prompt_version=[], model=[])
        if baseline != PREVIOUS_EVAL:
            return resolve_latest(tx, wider.replace(eval_id=[baseline]))
        previous = _previous_eval(tx, wider)
        return wider.replace(eval_id=[previous]) if previous else None
    before = scope.replace(**{by: [baseline]})
    if scope.source == Source.LIVE or newest_run(tx, before):
        return before
    latest = latest_eval(tx, before)
    return before.replace(eval_id=[latest]) if latest else None


def _previous_eval(tx: Tx, scope: RunFilters) -> str | None:
    if not scope.eval_id:
        return None
    extent = time_extent(tx, RunFilters(eval_id=scope.eval_id))
    previous = latest_eval(tx, scope.replace(end=extent[0]) if extent else scope)
    return None if previous in scope.eval_id else previous


def _newest(tx: Tx, scope: RunFilters, by: str, baseline: str) -> list[str]:
    """The value of the newest run that is not the baseline's, if there is one."""
    newest = newest_run(tx, scope, runs.c[by] != ("" if baseline == NOT_SET else baseline))
    return [getattr(newest, by) or NOT_SET] if newest else []


def _describe(scope: RunFilters) -> str:
    given = scope.given()
    source, evals = given.pop("source"), ", ".join(given.pop("eval_id", []))
    what = f"eval {evals}" if evals else "live traffic" if source == Source.LIVE else "evals"
    narrowed = "; ".join(
        f"{name} {', '.join(value) if isinstance(value, list) else value}"
        for name, value in given.items()
    )
    return f"{what} ({narrowed})" if narrowed else what


def _counts(metrics: Metrics) -> str:
    return (
        f"{counted(metrics.runs, 'run')}, {sum(metrics.verdicts.values()):,} judged, "
        f"{counted(metrics.outcomes[Outcome.ERROR], 'error')}, "
        f"{metrics.outcomes[Outcome.UNDETERMINED]:,} undetermined"
    )
