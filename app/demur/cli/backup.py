"""`demur backup`."""

from pathlib import Path

import click

from demur.cli import options
from demur.cli.options import option
from demur.cli.output import print_json, progress_bar
from demur.rules.display import counted
from demur.upkeep.backup import back_up


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@option("--overwrite", is_flag=True, help="Replace FILE if it exists, once the new copy is whole.")
@options.database
@options.as_json
def backup(file: Path, overwrite: bool, database: str, as_json: bool) -> None:
    """Copy a SQLite database to FILE, and check the copy. A server may go on writing."""
    with progress_bar("Backing up") as on_progress:
        made = back_up(database, file, overwrite=overwrite, on_progress=on_progress)
    if as_json:
        print_json(made)
    else:
        size = f"{made.bytes / 1e6:,.1f} MB"
        click.echo(
            f"Backed up {counted(made.runs, 'run')} to {made.file} ({size}), and checked it."
        )
