"""`demur lint`."""

from bisect import bisect_right
from typing import BinaryIO

import click

from demur import stakes
from demur.cli import options
from demur.cli.output import print_json
from demur.errors import validated
from demur.formats.decoding import decode, storable

_RISKS = list(stakes.Risk)


@click.command()
@click.argument("file", type=click.File("rb"))
@options.option(
    "--fail-on",
    type=click.Choice(["medium", "high", "never"]),
    default="high",
    show_default=True,
    help="The lowest risk that gives exit 1.",
)
@options.as_json
def lint(file: BinaryIO, fail_on: str, as_json: bool) -> None:
    """Lint the system prompt in FILE (- for standard input) for framing that invites refusals."""
    prompt = validated(stakes.PromptToLint, {"prompt": storable(decode(file.read()))}).prompt
    linted = stakes.lint(prompt)
    if as_json:
        print_json(linted)
    else:
        _print_lint(prompt, linted)
    if fail_on != "never" and _RISKS.index(linted.risk) >= _RISKS.index(stakes.Risk(fail_on)):
        raise SystemExit(1)


def _print_lint(prompt: str, linted: stakes.Lint) -> None:
    click.echo(f"Risk: {linted.risk}")
    line_starts = [0, *(at + 1 for at, character in enumerate(prompt) if character == "\n")]
    for rule, advice in {finding.rule: finding.advice for finding in linted.findings}.items():
        click.echo(f"\n{rule}: {advice}")
        for finding in linted.findings:
            if finding.rule == rule and rule.marks_words:
                words = " ".join(prompt[finding.start : finding.end].split())
                click.echo(f"  line {bisect_right(line_starts, finding.start)}: {words}")
    if linted.findings:
        click.echo(f"\nSuggested rewrite:\n\n{linted.rewrite}")
