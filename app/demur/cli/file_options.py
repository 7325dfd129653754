"""The options of the commands that read a file."""

from functools import wraps
from typing import Any

import click

from demur.cli.options import Command, option
from demur.formats.cells import DateOrder
from demur.formats.columns import parse_overrides
from demur.formats.options import ReadOptions
from demur.settings import load_settings


def read_options(command: Command) -> Command:
    """Add the options for reading a file, and pass them to the command as `reading`."""

    @option("--map", "pairs", multiple=True, metavar="FIELD=COLUMN", help="What a column holds.")
    @option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 03/04/2026.")
    # The request limit protects a server. A local file is trusted, so this only stops a zip bomb.
    @option(
        "--max-unpacked-bytes",
        "limit",
        default=2**30,
        type=click.IntRange(1),
        help="The most that an archive may unpack to. Default: 1 GiB.",
    )
    @wraps(command)
    def with_reading(pairs: list[str], date_order: str | None, limit: int, **given: Any) -> Any:
        order = DateOrder(date_order) if date_order else None
        nesting = load_settings().max_nesting
        reading = ReadOptions(parse_overrides(pairs), order, nesting, limit, is_trusted=True)
        return command(reading=reading, **given)

    return with_reading
