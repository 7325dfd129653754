"""How `demur eval` ends: each prompt's report, the comparisons, the check and a link."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

import click
from pydantic import TypeAdapter

from demur.cli import check_reports
from demur.cli.check import CheckOptions
from demur.cli.output import printable
from demur.cli.report import fetch_metrics, print_report
from demur.cli.targets import Target
from demur.compare.ci_gate import CheckReport
from demur.compare.comparison import Comparison, arms, compare
from demur.metrics.summary import Metrics
from demur.rules.display import percent
from demur.rules.filters import RunFilters
from demur.rules.vocabulary import Dimension
from demur.settings import load_settings


@dataclass(frozen=True)
class VersionReport:
    prompt_version: str | None
    metrics: Metrics
    # This version compared with the first one.
    comparison: Comparison | None


@dataclass(frozen=True)
class EvalReport:
    eval_id: str
    versions: list[VersionReport]
    check: CheckReport | None
    link: str


def read_report(
    target: Target, eval_id: str, versions: Sequence[str | None], ci_gate: CheckOptions
) -> EvalReport:
    whole, first = RunFilters(eval_id=[eval_id]), versions[0]
    reports = [
        VersionReport(
            version,
            fetch_metrics(target, _with_version(whole, version)),
            _compare(target, whole, first, version) if first and version and place else None,
        )
        for place, version in enumerate(versions)
    ]
    # Prompts are never pooled: a good one would hide a bad one.
    candidate = next((v for v in reversed(versions) if v != ci_gate.required.baseline), first)
    wanted = has_thresholds(ci_gate) or ci_gate.markdown or ci_gate.junit
    check = ci_gate.run(target, _with_version(whole, candidate)) if wanted else None
    return EvalReport(eval_id, reports, check, _link(target, eval_id, versions))


def has_thresholds(ci_gate: CheckOptions) -> bool:
    return bool(ci_gate.required.limits or ci_gate.required.min_judged or ci_gate.required.baseline)


def _with_version(filters: RunFilters, version: str | None) -> RunFilters:
    return filters.replace(prompt_version=[version] if version else [])


def _compare(target: Target, filters: RunFilters, a: str, b: str) -> Comparison:
    by = Dimension.PROMPT_VERSION
    if target.server:
        params = filters.given() | {"by": by.value, "a": a, "b": b, "limit": 0}
        reply = target.call("GET", "/compare", params)
        return TypeAdapter(Comparison).validate_python(reply)
    with target.read_figures() as tx:
        return compare(tx, *arms(tx, filters, by, a, b))[0]


def _link(target: Target, eval_id: str, versions: Sequence[str | None]) -> str:
    page, query = "", {"project": target.project, "eval_id": eval_id}
    if len(versions) > 1:
        page = "compare"
        query |= {"by": Dimension.PROMPT_VERSION.value, "a": versions[0], "b": versions[-1]}
    base = (target.server or load_settings().address()).rstrip("/")
    return f"{base}/{page}?{urlencode({name: value for name, value in query.items() if value})}"


def print_eval(report: EvalReport, target: Target) -> None:
    for version in report.versions:
        if version.prompt_version:
            click.secho(printable(f"Prompt version {version.prompt_version}"), underline=True)
        print_report(version.metrics)
        click.echo()
    for version in report.versions:
        if found := version.comparison:
            click.secho(printable(found.sentence), bold=True)
            sides = ((report.versions[0], found.a), (version, found.b))
            rates = (
                f"{percent(metrics.rate('refusal_rate').value)} under {side.prompt_version}"
                for side, metrics in sides
            )
            click.echo(printable(f"Refusal rate: {', '.join(rates)}.") + "\n")
    if report.check:
        check_reports.print_table(report.check)
    where = "See it" if target.server else "With `demur serve` on this database, see it"
    click.echo(f"{where} at {report.link}")
