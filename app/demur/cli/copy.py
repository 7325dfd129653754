"""`demur copy`."""

import click

from demur.cli import options
from demur.cli.options import option
from demur.cli.output import print_json, progress_bar
from demur.rules.display import counted


@click.command()
@option("--into", required=True, metavar="URL", help="An empty Postgres database.")
@options.database
@options.as_json
def copy(into: str, database: str, as_json: bool) -> None:
    """Copy all of a SQLite database into Postgres. Stop the server first."""
    # It loads the Postgres driver, which other commands on SQLite can do without.
    from demur.upkeep.postgres_copy import copy_database

    with progress_bar("Copying") as on_progress:
        copied = copy_database(database, into, on_progress)
    if as_json:
        print_json(copied)
    else:
        runs, rows = counted(copied.rows["run"], "run"), counted(sum(copied.rows.values()), "row")
        click.echo(f"Copied {runs}, {rows} in all. Start demur with the new --database.")
    if copied.changed_meanwhile:
        click.echo(
            "Warning: the SQLite database was written to during the copy, which lacks those "
            "writes. To have them, stop the server and copy into another empty database.",
            err=True,
        )
