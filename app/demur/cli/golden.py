"""`demur golden`."""

from typing import BinaryIO
from urllib.parse import quote

import click

from demur.cli import options
from demur.cli.options import option
from demur.cli.output import print_json, progress_bar
from demur.cli.targets import Target
from demur.errors import validated
from demur.formats.cells import DateOrder
from demur.formats.columns import parse_overrides
from demur.formats.compression import unpack
from demur.formats.golden_files import ReadOptions, read_golden
from demur.golden.editing import ImportSummary, import_items
from demur.rules.fields import Named
from demur.rules.wording import counted
from demur.settings import load_settings

_AUTHOR = "command line"
# The request limit protects a server from strangers; this only stops a runaway archive.
_LARGEST_FILE = 2**30


@click.group()
def golden() -> None:
    """Work with golden sets."""


@golden.command("import")
@click.argument("file", type=click.File("rb"))
@option("--set", "set_name", required=True, metavar="NAME", help="Created if it does not exist.")
@option("--map", "mapping", multiple=True, metavar="FIELD=COLUMN", help="Say what a column holds.")
@option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 03/04/2026.")
@options.as_json
@options.target
def import_golden(
    target: Target,
    file: BinaryIO,
    set_name: str,
    mapping: tuple[str, ...],
    date_order: str | None,
    as_json: bool,
) -> None:
    """Load a golden set from JSON, NDJSON, CSV or SQuAD 2.0, and re-grade the runs."""
    validated(Named, {"name": set_name}, {"name": "set"})
    with progress_bar("Importing and re-grading") as on_progress:
        if target.server:
            path = f"/golden-sets/{quote(set_name, safe='')}/items"
            params = {"map": mapping, "date_order": date_order}
            summary = ImportSummary(**target.call("POST", path, params, file.read()))
        else:
            order = DateOrder(date_order) if date_order else None
            reading = ReadOptions(parse_overrides(mapping), order, load_settings().max_nesting)
            items = read_golden(unpack(file.read(), _LARGEST_FILE), reading).checked_items()
            with target.open() as project:
                summary = import_items(project, set_name, items, _AUTHOR, on_progress)
    if as_json:
        print_json(summary)
    else:
        click.echo(
            f"{set_name}: {counted(summary.created, 'item')} added, "
            f"{summary.updated:,} updated, {summary.unchanged:,} unchanged."
        )
