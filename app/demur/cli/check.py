"""`demur check`, and the options that any command which ends in a check shares."""

from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click
from pydantic import TypeAdapter

from demur.cli import check_reports, options
from demur.cli.options import Command
from demur.cli.output import print_json
from demur.cli.targets import Target
from demur.compare.ci_gate import CheckReport, run_check
from demur.compare.requirements import LIMITS, Requirements
from demur.errors import validated
from demur.rules.filters import RunFilters

_FLAGS = {name: "--" + name.replace("_", "-") for name in Requirements.model_fields}
_METAVARS = dict.fromkeys(LIMITS.values(), "FRACTION") | {"min_judged": "N", "baseline_by": "FIELD"}
_FILE = click.Path(dir_okay=False, path_type=Path)


@dataclass(frozen=True)
class CheckOptions:
    required: Requirements
    markdown: Path | None
    junit: Path | None

    def run(self, target: Target, filters: RunFilters) -> CheckReport:
        """Run the CI gate, and write the report files that were asked for."""
        report = self._fetch(target, filters)
        for path, render in (
            (self.markdown, check_reports.as_markdown),
            (self.junit, check_reports.as_junit),
        ):
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(render(report), encoding="utf-8")
        return report

    def _fetch(self, target: Target, filters: RunFilters) -> CheckReport:
        if target.server:
            reply = target.call("GET", "/check", filters.given() | self.required.model_dump())
            return TypeAdapter(CheckReport).validate_python(reply)
        with target.read_figures() as tx:
            return run_check(tx, filters, self.required)


def ci_gate_options(command: Command) -> Command:
    """Add one option for each requirement, and pass them to the command as `ci_gate`."""

    @options.option("--markdown", type=_FILE, help="Also write the result here, as Markdown.")
    @options.option("--junit", type=_FILE, help="Also write the result here, as JUnit XML.")
    @wraps(command)
    def with_ci_gate(markdown: Path | None, junit: Path | None, **given: Any) -> Any:
        chosen = {name: value for name in _FLAGS if (value := given.pop(name)) is not None}
        return command(
            ci_gate=CheckOptions(validated(Requirements, chosen, _FLAGS), markdown, junit), **given
        )

    decorated: Command = with_ci_gate
    for name, field in reversed(Requirements.model_fields.items()):
        kind = {"is_flag": True} if field.annotation is bool else {"metavar": _METAVARS.get(name)}
        text = str(field.description).replace("`", "")
        decorated = options.option(_FLAGS[name], name, help=text, **kind)(decorated)
    return decorated


@click.command()
@ci_gate_options
@options.as_json
@options.target
@options.filters
def check(target: Target, filters: RunFilters, ci_gate: CheckOptions, as_json: bool) -> None:
    """Exit 1 unless the latest eval, or else live traffic, meets every requirement.

    With no requirement, refusal accuracy must not be in the project's "too aggressive" band.
    """
    report = ci_gate.run(target, filters)
    if as_json:
        print_json(report)
    else:
        check_reports.print_table(report)
    if not report.passed:
        raise click.exceptions.Exit(1)
