"""`demur digest`."""

import click

from demur.cli import options
from demur.cli.options import option
from demur.cli.targets import Target
from demur.digest.contents import read_digest
from demur.digest.formats import as_markdown
from demur.rules.filters import RunFilters
from demur.rules.instants import parse_zone
from demur.settings import load_settings


@click.command()
@option("--tz", default="UTC", show_default=True, help="The time zone of its dates.")
@options.target
@options.filters
def digest(target: Target, filters: RunFilters, tz: str) -> None:
    """Print the agent's health, what to fix and what the last fixes did, in Markdown."""
    if target.server:
        click.echo(b"".join(target.stream("/digest", filters.given() | {"tz": tz})), nl=False)
        return
    with target.read_figures() as tx:
        found = read_digest(tx, filters, parse_zone(tz))
    click.echo(as_markdown(found, load_settings().address()).encode(), nl=False)
