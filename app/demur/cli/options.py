"""Options that commands share. Each is also a `DEMUR_…` variable."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from demur.cli.targets import Target
from demur.errors import validated
from demur.rules.filters import REPEATABLE, RunFilters
from demur.settings import DEFAULT_DATABASE

Command = Callable[..., Any]


class _WholeText(click.types.StringParamType):
    def split_envvar_value(self, rv: str) -> list[str]:
        """Click would split a repeatable option's variable at spaces, which names may hold."""
        return [rv]


def option(flag: str, *names: str, **settings: Any) -> Callable[[Command], Command]:
    if settings.get("multiple"):
        settings.setdefault("type", _WholeText())
    variable = "DEMUR_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, **settings)


database = option(
    "--database",
    default=DEFAULT_DATABASE,
    show_default=True,
    metavar="URL",
    help="sqlite:///path or postgresql://user:password@host/name.",
)
project = option("--project", metavar="NAME", help="Default: default.")
as_json = option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")


def target(command: Command) -> Command:
    """Pass the command a `target`: a database, or a running server."""

    @database
    @option("--server", metavar="URL", help="Work through a running demur, not on a database.")
    @option("--key", metavar="KEY", help="An API key for --server.")
    @project
    @wraps(command)
    def with_target(**given: Any) -> Any:
        where = {name: given.pop(name) for name in ("database", "server", "key", "project")}
        return command(target=Target(**where), **given)

    return with_target


def own_database(command: Command) -> Command:
    """Pass the command an open `project`, for work that cannot be done through a server."""

    @database
    @project
    @wraps(command)
    def with_project(database: str, project: str | None, **given: Any) -> Any:
        with Target(database, None, None, project).open() as opened:
            return command(project=opened, **given)

    return with_project


def filters(command: Command) -> Command:
    """Add one option for each filter of the API, and pass them to the command as `filters`."""

    @wraps(command)
    def with_filters(**given: Any) -> Any:
        chosen = {name: given.pop(name) for name in RunFilters.model_fields}
        return command(filters=validated(RunFilters, chosen), **given)

    decorated: Command = with_filters
    for name, field in reversed(RunFilters.model_fields.items()):
        flag = "--" + (field.alias or name).replace("_", "-")
        text = str(field.description).replace("`", "")
        decorated = option(flag, name, multiple=name in REPEATABLE, help=text)(decorated)
    return decorated
