"""`demur verifiers`."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import click
from rich import box
from rich.table import Table

from demur.cli import options
from demur.cli.options import option
from demur.cli.output import console, print_json, printable, progress_bar
from demur.cli.targets import Target
from demur.errors import DemurError, InvalidInputError, validated
from demur.judge.client import Judge
from demur.rules import display
from demur.rules.filters import RunFilters
from demur.rules.rates import Rate
from demur.runs.lookup import list_runs, read_run
from demur.runs.views import RunDetail, RunPage
from demur.settings import Settings, load_settings
from demur.verification.scores import (
    SCORED_SOURCES,
    SCORED_VERDICTS,
    Score,
    Scores,
    score_verifiers,
)

# A model's name may hold an "@" too.
_WITH_URL = re.compile(r"(.*?)@(\w+://.*)", re.DOTALL)
_LARGEST_PAGE = 1000
_HEADINGS = ("Wrong let through", "Right refused", "Errors", "Not checked", "Median ms", "Tokens")


@click.command()
@option(
    "--judge",
    "candidates",
    multiple=True,
    metavar="MODEL[@URL]",
    help="A judge to score; repeat it for more. The default URL is DEMUR_JUDGE_URL.",
)
@option(
    "--limit",
    default=200,
    show_default=True,
    type=click.IntRange(1, 100_000),
    metavar="N",
    help="How many answers to try, newest first.",
)
@options.as_json
@options.target
@options.filters
def verifiers(
    target: Target, filters: RunFilters, candidates: tuple[str, ...], limit: int, as_json: bool
) -> None:
    """Score candidate judges, and the model-free checks, on answers that have verdicts."""
    judges = {name: _judge(name, load_settings()) for name in candidates}
    wanted = [str(v) for v in SCORED_VERDICTS if not filters.verdict or v in filters.verdict]
    read = _from_server if target.server else _from_database
    whose = [str(s) for s in SCORED_SOURCES if s in (filters.verdict_source or SCORED_SOURCES)]
    scored = filters.replace(verdict=wanted, verdict_source=whose)
    runs = list(read(target, scored, limit)) if wanted and whose else []
    if not runs:
        raise DemurError(
            f"No run passes the filters with one of the verdicts {', '.join(SCORED_VERDICTS)}. "
            "Label some answers, or import a golden set with reference answers. "
            "The judge's own grades are not used."
        )
    with progress_bar("Verifying") as on_progress:
        scores = score_verifiers(runs, judges, on_progress)
    if as_json:
        print_json(scores)
    else:
        _print_scores(scores)


def _judge(candidate: str, usual: Settings) -> Judge:
    found = _WITH_URL.fullmatch(candidate)
    model, url = found.groups() if found else (candidate, usual.judge_url)
    if not (url and model.strip()):
        cause = "must be MODEL@URL, or MODEL when DEMUR_JUDGE_URL is set"
        raise InvalidInputError.because(cause, "--judge")
    fields = usual.model_dump() | {"judge_url": url, "judge_model": model}
    # The key was issued for one endpoint, and no other may see it.
    if url.rstrip("/") != usual.judge_url:
        fields["judge_key"] = ""
    return Judge(validated(Settings, fields, {"judge_url": "--judge", "judge_model": "--judge"}))


def _from_database(target: Target, filters: RunFilters, limit: int) -> Iterator[RunDetail]:
    with target.read_figures() as tx:
        for run in list_runs(tx, filters, limit=limit).items:
            yield read_run(tx, run.id, viewer="")


def _from_server(target: Target, filters: RunFilters, limit: int) -> Iterator[RunDetail]:
    cursor = None
    while limit > 0:
        paging: dict[str, Any] = {"limit": min(limit, _LARGEST_PAGE), "cursor": cursor}
        page = validated(RunPage, target.call("GET", "/runs", filters.given() | paging))
        for run in page.items:
            path = "/runs/" + quote(run.id, safe="")
            yield validated(RunDetail, target.call("GET", path, {}))
        limit, cursor = limit - len(page.items) if page.next else 0, page.next


def _print_scores(scores: Scores) -> None:
    table = Table("Verifier", box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    table.columns[0].overflow = "fold"
    for heading in _HEADINGS:
        table.add_column(heading, justify="right", overflow="fold")
    for score in scores.verifiers:
        table.add_row(
            _name(score),
            _rate(score.wrong_let_through),
            _rate(score.right_refused),
            f"{score.errors:,}",
            f"{score.unchecked:,}",
            "" if score.median_latency_ms is None else f"{score.median_latency_ms:,.1f}",
            f"{score.tokens:,}",
        )
    out = console()
    wrong = display.counted(scores.wrong_answers, "wrong answer")
    out.print(f"Tried on {wrong} and {display.counted(scores.right_answers, 'right answer')}.")
    out.print(table)
    for score in scores.verifiers:
        if score.first_error and not score.model_free:
            out.print(f"{_name(score)}: {score.first_error}", soft_wrap=True)


def _name(score: Score) -> str:
    parts = ["model-free" if score.model_free else None, score.judge]
    return printable(" + ".join(filter(None, parts)))


def _rate(rate: Rate) -> str:
    if rate.value is None:
        return display.percent(None)
    counts = f"{rate.numerator:,} of {rate.denominator:,}"
    return f"{display.percent(rate.value)}\n{counts}\n{display.likely(rate.low, rate.high)}"
