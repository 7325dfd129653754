"""`demur eval`."""

import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from demur.cli import options
from demur.cli.check import CheckOptions, ci_gate_options
from demur.cli.eval_options import agent_options, read_prompts, verify_options
from demur.cli.eval_report import has_thresholds, print_eval, read_report
from demur.cli.options import option
from demur.cli.output import print_json
from demur.cli.targets import Target
from demur.errors import InvalidInputError, validated
from demur.evaluation.plan import Setup
from demur.rules.fields import Named
from demur.rules.filters import LATEST_EVAL
from demur.rules.instants import now
from demur.runs.posted import PostedRun

if TYPE_CHECKING:
    from demur.evaluation.agents import Agent

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_DEFAULT = {"show_default": True}


@click.command("eval")
@option("--set", "golden_set", required=True, metavar="NAME", help="The golden set to run.")
@agent_options
@option("--system-prompt", "prompts", type=_FILE, multiple=True, help="Repeat it to compare.")
@option("--prompt-version", metavar="NAME", help="Default: the name of the prompt's file.")
@option("--agent", metavar="NAME", help="The agent of every run.")
@option("--environment", metavar="NAME", help="The environment of every run.")
@option("--eval-id", metavar="NAME", help="Default: a new one. A known one is resumed.")
@option("--repeats", type=click.IntRange(1, 1000), default=1, help="Runs of each item.", **_DEFAULT)
@option("--concurrency", type=click.IntRange(1, 64), default=4, help="Calls at once.", **_DEFAULT)
@option("--timeout", type=click.FloatRange(0.001), default=60, help="Seconds a call.", **_DEFAULT)
@option("--verify", "gated", is_flag=True, help="Send each answer through the gate, and retry.")
@option("--schema", type=_FILE, help="With --verify: a JSON Schema that answers must fit.")
@option("--min-confidence", type=click.FloatRange(0, 1), help="With --verify: the least to pass.")
@ci_gate_options
@options.as_json
@options.target
def evaluate(
    target: Target,
    ci_gate: CheckOptions,
    callee: "Agent",
    prompts: tuple[Path, ...],
    prompt_version: str | None,
    repeats: int,
    concurrency: int,
    timeout: float,
    schema: Path | None,
    min_confidence: float | None,
    as_json: bool,
    **common: Any,
) -> None:
    """Put a golden set to your agent, store the runs, and print the report.

    Several system prompts run as prompt versions, and each is compared with the first. With a
    requirement of `demur check`, exit 1 unless the last one meets it.
    """
    from demur.cli.eval_session import run_eval

    versions = read_prompts(prompts, prompt_version)
    setups = _setups(versions, **common)
    gate_options = verify_options(common["gated"], schema, min_confidence)
    run_eval(target, setups, repeats, callee, gate_options, concurrency, timeout)
    report = read_report(target, setups[0].eval_id, list(versions), ci_gate)
    if as_json:
        print_json(report)
    else:
        print_eval(report, target)
    if has_thresholds(ci_gate) and report.check and not report.check.passed:
        raise click.exceptions.Exit(1)


def _setups(
    versions: dict[str | None, str | None], eval_id: str | None, **common: Any
) -> list[Setup]:
    if eval_id == LATEST_EVAL:
        raise InvalidInputError.because(f"must be a name other than {LATEST_EVAL}", "--eval-id")
    validated(Named, {"name": common["golden_set"]}, {"name": "--set"})
    eval_id = eval_id or f"{now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    setups = [
        Setup(eval_id, prompt_version=version or None, system_prompt=prompt, **common)
        for version, prompt in versions.items()
    ]
    for setup in setups:
        validated(PostedRun, vars(setup))
    return setups
