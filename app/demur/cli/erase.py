"""`demur erase`."""

import click

from demur.cli import options
from demur.cli.options import option
from demur.cli.output import print_json
from demur.cli.targets import Target
from demur.errors import validated
from demur.privacy import erasure
from demur.rules.display import counted


@click.command()
@option("--user-id", metavar="ID", help="The end user whose runs to erase.")
@option("--conversation-id", metavar="ID", help="The conversation to erase.")
@options.as_json
@options.target
def erase(target: Target, user_id: str | None, conversation_id: str | None, as_json: bool) -> None:
    """Erase someone's runs, and every copy of their words. It cannot be undone."""
    subject = validated(erasure.Subject, {"user_id": user_id, "conversation_id": conversation_id})
    if target.server:
        erased = erasure.Erased(
            **target.call("POST", "/erasures", {}, subject.model_dump_json().encode())
        )
    else:
        with target.open() as project:
            erased = erasure.erase(project, subject)
    if as_json:
        print_json(erased)
    else:
        items = counted(erased.golden_items, "golden item")
        click.echo(f"Erased {counted(erased.runs, 'run')} and {items}.")
