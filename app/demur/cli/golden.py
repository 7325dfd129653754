"""`demur golden`."""

import io
from typing import BinaryIO
from urllib.parse import quote

import click

from demur.cli import options
from demur.cli.file_options import read_options
from demur.cli.options import option
from demur.cli.output import print_json, progress_bar
from demur.cli.targets import Target
from demur.errors import validated
from demur.formats.archives import UnpackBudget, gunzipped
from demur.golden.edits import ImportSummary, import_items
from demur.golden.files import ReadOptions, read_golden
from demur.rules.display import counted
from demur.rules.fields import Named

_AUTHOR = "command line"


@click.group()
def golden() -> None:
    """Work with golden sets."""


@golden.command("import")
@click.argument("file", type=click.File("rb"))
@option("--set", "set_name", required=True, metavar="NAME", help="Created if it does not exist.")
@option(
    "--answerable",
    type=click.Choice(["yes", "no"], case_sensitive=False),
    help="Whether the agent should answer the rows that do not say.",
)
@read_options
@options.as_json
@options.target
def import_golden(
    target: Target,
    reading: ReadOptions,
    file: BinaryIO,
    set_name: str,
    answerable: str | None,
    as_json: bool,
) -> None:
    """Load a golden set from JSON, NDJSON, CSV, xlsx or SQuAD 2.0, and re-grade the runs."""
    validated(Named, {"name": set_name}, {"name": "set"})
    with progress_bar("Importing and re-grading") as on_progress:
        if target.server:
            path = f"/golden-sets/{quote(set_name, safe='')}/items"
            pairs = [f"{field}={column}" for field, column in reading.overrides.items()]
            params = {"map": pairs, "date_order": reading.date_order, "answerable": answerable}
            summary = ImportSummary(**target.call("POST", path, params, file.read()))
        else:
            with gunzipped(
                io.BytesIO(file.read()), UnpackBudget(reading.max_unpacked_bytes)
            ) as plain:
                plain.seek(0)
                unsaid = answerable == "yes" if answerable else None
                items = read_golden(plain.read(), reading, unsaid).checked_items()
            with target.open() as project:
                summary = import_items(project, set_name, items, _AUTHOR, on_progress)
    if as_json:
        print_json(summary)
    else:
        click.echo(
            f"{set_name}: {counted(summary.created, 'item')} added, "
            f"{summary.updated:,} updated, {summary.unchanged:,} unchanged."
        )
