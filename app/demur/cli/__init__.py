"""The `demur` command. Exit 0 is success, 1 a failed check, 2 bad input or usage."""

from collections import UserDict
from importlib import import_module
from typing import Any

import click
import sqlalchemy as sa

from demur.errors import DemurError
from demur.settings import tune_garbage_collector

# Each command's module, and its name there.
_COMMANDS = {
    "backup": ("backup", "backup"),
    "check": ("check", "check"),
    "copy": ("copy", "copy"),
    "digest": ("digest", "digest"),
    "erase": ("erase", "erase"),
    "eval": ("evaluate", "evaluate"),
    "export": ("export", "export"),
    "golden": ("golden", "golden"),
    "import": ("imports", "import_runs"),
    "key": ("accounts", "key"),
    "lint": ("lint", "lint"),
    "prune": ("prune", "prune"),
    "report": ("report", "report"),
    "serve": ("serve", "serve"),
    "user": ("accounts", "user"),
    "verifiers": ("verifiers", "verifiers"),
}


class _LazyCommands(UserDict[str, Any]):
    """Imports a command's module only when that command is used, for a quick start."""

    def __getitem__(self, name: str) -> Any:
        module, command = self.data[name]
        return getattr(import_module(f"{__name__}.{module}"), command)


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        tune_garbage_collector()
        try:
            return super().invoke(ctx)
        except (DemurError, OSError) as error:
            raise _BadInput(str(error)) from None
        except sa.exc.DatabaseError as error:
            raise _BadInput(f"The database cannot be used: {error.orig}") from None


@click.group(cls=_Commands, commands=_LazyCommands(_COMMANDS))
@click.version_option(package_name="demur")
def main() -> None:
    """Audit whether your AI agent refuses the right things.

    Every option is also an environment variable: --database is DEMUR_DATABASE.
    """
