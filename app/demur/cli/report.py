"""`demur report`."""

from dataclasses import replace

import click
from pydantic import TypeAdapter
from rich import box
from rich.table import Table

from demur.cli import options
from demur.cli.output import console, print_json
from demur.cli.targets import Target
from demur.compare.conclusions import hits
from demur.metrics.summary import Metrics, counts_of, read_metrics
from demur.rules import display
from demur.rules.filters import RunFilters
from demur.rules.rates import Reading


@click.command()
@options.as_json
@options.target
@options.filters
def report(target: Target, filters: RunFilters, as_json: bool) -> None:
    """Print the counts, rates and health of the runs that pass the filters."""
    metrics = fetch_metrics(target, filters)
    if as_json:
        print_json(metrics)
    else:
        print_report(metrics)


def fetch_metrics(target: Target, filters: RunFilters) -> Metrics:
    if target.server:
        return TypeAdapter(Metrics).validate_python(target.call("GET", "/metrics", filters.given()))
    with target.read_figures() as tx:
        return read_metrics(tx, filters)


def print_report(metrics: Metrics) -> None:
    out = console()
    status = display.HEALTH_NAMES[metrics.health.status]
    sentence = display.accuracy_sentence(metrics.reading("refusal_accuracy"))
    for warning in metrics.health.warnings:
        why = display.warning_sentence(warning, counts_of(metrics))
        out.print(f"{display.WARNING_NAMES[warning]}: {why}", style="bold", soft_wrap=True)
    out.print(f"{status}: {sentence}", style="bold", soft_wrap=True)
    unjudged = metrics.unjudged("refusals")
    if certainty := display.certainty_sentence(
        metrics.health, metrics.reading("refusal_accuracy"), unjudged
    ):
        out.print(certainty)
    out.print(_rates_table(metrics))
    for title, counts in (("Outcomes", metrics.outcomes), ("Verdicts", metrics.verdicts)):
        listed = ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in counts.items())
        out.print(f"{title}: {listed}")


def _rates_table(metrics: Metrics) -> Table:
    table = Table(
        "Rate",
        "Value",
        "95% interval",
        "Runs",
        "Estimate",
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
        pad_edge=False,
    )
    for column in table.columns[1:]:
        column.justify = "right"
    for name, (title, _) in display.RATE_NAMES.items():
        rate, reading = metrics.rate(name), metrics.reading(name)
        measured = replace(Reading.of(rate), worst=reading.worst and Reading.of(reading.worst.rate))
        low = (measured.worst or measured).low
        is_uncertain = rate.denominator and name not in display.EXACT_COUNTS
        table.add_row(
            title,
            display.share(measured),
            f"{display.percent(low)} to {display.percent(rate.high)}" if is_uncertain else "",
            hits(measured),
            display.share(reading) if reading.estimated else "",
        )
    return table
