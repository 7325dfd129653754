"""Printing results and progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from pydantic_core import to_json
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress as ProgressBar

from demur.storage.jobs import Progress


def print_json(value: Any) -> None:
    click.echo(to_json(value, indent=2))


def printable(text: str) -> str:
    """Escape control characters, so that users' text cannot send commands to the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def console() -> Console:
    """Markup is off, because users' text passes through here."""
    return Console(markup=False, highlight=False, emoji=False)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """On standard error, and only when that is a terminal."""
    errors = Console(stderr=True)
    with ProgressBar(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task(escape(description), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
