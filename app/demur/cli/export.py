"""`demur export`."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from demur.cli import options
from demur.cli.options import option
from demur.cli.targets import Target
from demur.exports.labels import export_labels
from demur.exports.runs import export_runs
from demur.exports.series import export_series
from demur.formats.export_lines import Format
from demur.golden.files import write_csv, write_jsonl
from demur.golden.items import export_items
from demur.metrics.series import read_series
from demur.rules.filters import RunFilters
from demur.rules.instants import parse_zone
from demur.rules.periods import Interval
from demur.rules.vocabulary import Dimension
from demur.storage.store import ProjectStore


@dataclass(frozen=True)
class _Periods:
    interval: str
    tz: str
    group_by: str | None


@dataclass(frozen=True)
class _ExportRequest:
    what: str
    format: Format
    filters: RunFilters
    set_name: str
    periods: _Periods


def _choice(words: Iterable[str]) -> "click.Choice[str]":
    return click.Choice([str(word) for word in words], case_sensitive=False)


@click.command()
@click.argument("what", type=_choice(["runs", "labels", "series", "golden"]), default="runs")
@option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Default: print.")
@option("--format", type=_choice(Format), help="Default: csv for a .csv output, else jsonl.")
@option("--set", "set_name", metavar="NAME", help="For golden: the set.")
@option("--interval", type=_choice(Interval), default="day", help="For series. Default: day.")
@option("--tz", default="UTC", metavar="ZONE", help="For series. Default: UTC.")
@option("--group-by", type=_choice(Dimension), help="For series.")
@options.target
@options.filters
def export(
    target: Target,
    filters: RunFilters,
    what: str,
    output: Path | None,
    format: str | None,
    set_name: str | None,
    **periods: Any,
) -> None:
    """Write out runs (the default), labels, chart data or a golden set, as JSONL or CSV."""
    if what == "golden" and not set_name:
        raise click.UsageError("Say which golden set, with --set NAME.")
    implied = Format.CSV if output and output.suffix.lower() == ".csv" else Format.JSONL
    request = _ExportRequest(
        what, Format(format or implied), filters, set_name or "", _Periods(**periods)
    )
    pieces = _from_server(target, request) if target.server else _from_database(target, request)
    if output:
        _save(pieces, output)
    else:
        sys.stdout.buffer.writelines(pieces)


def _from_server(target: Target, request: _ExportRequest) -> Iterator[bytes]:
    params = {"format": str(request.format)}
    if request.what == "golden":
        return target.stream(f"/golden-sets/{quote(request.set_name, safe='')}/export", params)
    periods = asdict(request.periods) if request.what == "series" else {}
    return target.stream(f"/export/{request.what}", params | periods | request.filters.given())


def _from_database(target: Target, request: _ExportRequest) -> Iterator[bytes]:
    with target.open() as project:
        for line in _lines(project, request):
            yield line.encode()


def _lines(project: ProjectStore, request: _ExportRequest) -> Iterable[str]:
    if request.what in ("runs", "labels"):
        write = export_runs if request.what == "runs" else export_labels
        return write(project, request.filters, request.format)
    with project.read() as tx:
        if request.what == "golden":
            items = export_items(tx, request.set_name)
            return write_csv(items) if request.format == Format.CSV else write_jsonl(items)
        periods = request.periods
        group_by = Dimension(periods.group_by) if periods.group_by else None
        found = read_series(
            tx, request.filters, Interval(periods.interval), parse_zone(periods.tz), group_by
        )
    return export_series(found, request.format)


def _save(pieces: Iterable[bytes], output: Path) -> None:
    """An export that fails halfway must not replace a complete file, or look like one."""
    if output.exists() and not output.is_file():  # A pipe or a device cannot be replaced.
        with output.open("wb") as stream:
            return stream.writelines(pieces)
    output = output.resolve()
    unfinished = output.with_name(f"{output.name}.part")
    try:
        with unfinished.open("wb") as file:
            file.writelines(pieces)
        unfinished.replace(output)
    finally:
        unfinished.unlink(missing_ok=True)
    return None
