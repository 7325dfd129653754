"""`demur import`."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from tempfile import TemporaryFile
from typing import IO

import click
from pydantic import TypeAdapter

from demur.cli import options
from demur.cli.file_options import read_options
from demur.cli.options import option
from demur.cli.output import print_json, printable, progress_bar
from demur.cli.targets import Target
from demur.exports.restore import Restored, restore
from demur.formats.decoding import storable
from demur.formats.json_records import Record
from demur.formats.options import ReadOptions
from demur.importing.batches import BatchResult, Database, Destination
from demur.importing.held_export import Restorer
from demur.importing.history import NewImport, Overlap
from demur.importing.importer import Import, given_fields
from demur.importing.summary import Summary
from demur.rules.display import counted
from demur.settings import load_settings


@click.command("import")
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, allow_dash=True)
)
@option("--agent", metavar="NAME", help="The agent of every run, whatever the file says.")
@option("--model", metavar="NAME", help="The model of every run, whatever the file says.")
@option("--eval-id", metavar="NAME", help="Mark the runs as one pass over a test set.")
@option("--partial", "keep_rest", is_flag=True, help="Store the good rows even if some are bad.")
@read_options
@options.as_json
@options.target
def import_runs(
    target: Target,
    reading: ReadOptions,
    files: tuple[str, ...],
    keep_rest: bool,
    as_json: bool,
    **given: str | None,
) -> None:
    """Load runs from files, each in a format that is recognised from its content.

    JSON, JSONL, CSV, TSV or xlsx; SQuAD predictions; Inspect logs; promptfoo results; Langfuse
    and LangSmith exports; SWE-agent, mini-swe-agent and ATIF trajectories; demur's own exports.
    They may be gzipped or zipped.
    """
    fields = given_fields(**given)
    with _destination(target) as writers, closing(Import(*writers, reading, fields)) as job:
        for path in files:
            with _seekable(path) as file, progress_bar(f"Reading {printable(path)}") as on_progress:
                job.read(storable(path), file, on_progress)
        with progress_bar("Checking") as on_progress:
            checked = job.check(on_progress)
        usable = checked.stored + checked.duplicates
        summary = replace(checked, stored=0, duplicates=0, additions=0)
        if goes_ahead := not checked.rejected or (keep_rest and (usable or checked.additions)):
            with progress_bar("Storing") as on_progress:
                summary = job.store(on_progress)
    if as_json:
        print_json(summary)
    else:
        _print_summary(summary)
    for warning in summary.warnings:
        click.echo(printable(f"Warning: {warning}"), err=True)
    if not goes_ahead:
        offer = f", or add --partial to store the other {counted(usable, 'run')}" if usable else ""
        click.echo(f"Error: nothing was stored. Mend what was rejected{offer}.", err=True)
    if not goes_ahead or (summary.rejected and not keep_rest):
        raise click.exceptions.Exit(2)


@contextmanager
def _destination(target: Target) -> Iterator[tuple[Destination, Restorer]]:
    if target.server:
        yield _Server(target), partial(_post_export, target)
    else:
        with target.open() as project:
            settings = load_settings()
            yield (
                Database(project, settings),
                partial(restore, project, settings=settings, partial=True),
            )


@dataclass(frozen=True)
class _Server:
    target: Target

    def overlap(self, rows: Sequence[str]) -> Overlap:
        body = json.dumps({"rows": rows}).encode()
        reply = self.target.call("POST", "/imports/overlap", {}, body)
        return TypeAdapter(Overlap).validate_python(reply)

    def check(self, records: Sequence[Record]) -> BatchResult:
        return self._post(records, dry_run=True)

    def begin(self, new: NewImport) -> int:
        body = new.model_dump_json().encode()
        return int(self.target.call("POST", "/imports/begin", {}, body)["id"])

    def store(self, records: Sequence[Record], import_id: int | None) -> BatchResult:
        return self._post(records, import_id=import_id)

    def _post(self, records: Sequence[Record], **params: object) -> BatchResult:
        reply = self.target.call("POST", "/imports", params, _body(records))
        return TypeAdapter(BatchResult).validate_python(reply)


def _post_export(target: Target, records: Sequence[Record], *, dry_run: bool) -> Restored:
    reply = target.call("POST", "/restore", {"partial": True, "dry_run": dry_run}, _body(records))
    return TypeAdapter(Restored).validate_python(reply)


def _body(records: Sequence[Record]) -> bytes:
    values = [record.value for record in records]
    return json.dumps(values, ensure_ascii=False).encode(errors="surrogatepass")


@contextmanager
def _seekable(path: str) -> Iterator[IO[bytes]]:
    """The input is read more than once, so a pipe is first copied to a temporary file."""
    with click.open_file(path, "rb") as file:
        if file.seekable():
            yield file
        else:
            with TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                yield copy


def _print_summary(summary: Summary) -> None:
    for file in summary.files:
        renamed = [f"{name}={column}" for name, column in file.mapping.items() if name != column]
        read_as = f"{file.format} ({', '.join(renamed)})" if renamed else file.format
        click.echo(printable(f"{file.name}: {read_as}"))
    for problem in summary.problems():
        click.echo(printable(problem), err=True)
    click.echo(
        f"{counted(summary.stored, 'run')} stored, {summary.duplicates:,} duplicate, "
        f"{summary.matched:,} matched to a golden set, {summary.rejected_rows():,} rejected."
    )
    if summary.additions:
        click.echo(f"{counted(summary.additions, 'other record')} added, such as labels.")
