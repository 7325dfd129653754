"""`demur prune`."""

from contextlib import closing

import click

from demur.cli import options
from demur.cli.options import option
from demur.cli.output import print_json
from demur.rules.display import counted
from demur.rules.retention import MOST_DAYS
from demur.storage.store import Store
from demur.upkeep.prune import Pruned, Pruning

_DAYS = click.IntRange(0, MOST_DAYS)
_ONCE = "In place of the project's setting, this once. 0 is never."
_LEFTOVERS = {
    "sign_ins": "expired sign-in",
    "sign_in_attempts": "old sign-in attempt",
    "join_links": "expired invitation",
    "alert_deliveries": "old alert message",
}


@click.command()
@option("--project", metavar="NAME", help="Default: every project.")
@option("--drop-text-after-days", type=_DAYS, metavar="DAYS", help=_ONCE)
@option("--delete-after-days", type=_DAYS, metavar="DAYS", help=_ONCE)
@option("--dry-run", is_flag=True, help="Count what would go, and change nothing.")
@options.database
@options.as_json
def prune(
    project: str | None, dry_run: bool, database: str, as_json: bool, **days: int | None
) -> None:
    """Apply retention now. A server may go on running. It cannot be undone."""
    overrides = {name: given for name, given in days.items() if given is not None}
    if overrides and project is None:
        raise click.UsageError("Say which project these days are for, with --project NAME.")
    with closing(Store.open(database)) as store:
        pruned = Pruning(store, project, overrides, dry_run=dry_run).finish()
    if as_json:
        print_json(pruned)
    else:
        _print(pruned)


def _print(pruned: Pruned) -> None:
    deleted, dropped = ("would delete", "drop") if pruned.dry_run else ("deleted", "dropped")
    for name, counts in pruned.projects.items():
        click.echo(
            f"{name}: {deleted} {counted(counts['runs_deleted'], 'run')} and "
            f"{counted(counts['stray_spans'], 'stray span')}, and {dropped} the text of "
            f"{counted(counts['texts_dropped'], 'run')}."
        )
    if gone := [counted(n, _LEFTOVERS[name]) for name, n in pruned.leftovers.items() if n]:
        click.echo(f"Also {deleted} {', '.join(gone)}.")
