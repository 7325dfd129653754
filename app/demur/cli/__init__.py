"""The `demur` command. Exit 0 is success, 1 a failed check, 2 bad input or usage."""

from typing import Any

import click
import sqlalchemy as sa

from demur.cli.accounts import key, user
from demur.cli.backup import backup
from demur.cli.check import check
from demur.cli.copy import copy
from demur.cli.erase import erase
from demur.cli.evaluate import evaluate
from demur.cli.export import export
from demur.cli.golden import golden
from demur.cli.importing import import_runs
from demur.cli.lint import lint
from demur.cli.prune import prune
from demur.cli.report import report
from demur.cli.serve import serve
from demur.cli.verifiers import verifiers
from demur.errors import DemurError


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (DemurError, OSError) as error:
            raise _BadInput(str(error)) from None
        except sa.exc.DatabaseError as error:
            raise _BadInput(f"The database cannot be used: {error.orig}") from None


@click.group(
    cls=_Commands,
    commands=[
        *(serve, golden, import_runs, export, report, check),
        *(evaluate, verifiers, lint, user, key, erase),
        *(backup, copy, prune),
    ],
)
@click.version_option(package_name="demur")
def main() -> None:
    """Audit whether your AI agent refuses the right things.

    Every option is also an environment variable: --database is DEMUR_DATABASE.
    """
