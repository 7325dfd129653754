"""What the forms that upload a file share."""

import re

from demur.errors import InvalidInputError
from demur.formats.cells import DateOrder
from demur.formats.columns import Aliases
from demur.formats.options import ReadOptions
from demur.pages.messages import plain
from demur.pages.view import Submitted
from demur.settings import Settings


def in_form_words(message: str) -> str:
    """A message about columns, with the form's choices in place of `--map`."""

    def choice(found: re.Match[str]) -> str:
        column = "its column" if found[2] == "COLUMN" else f"“{found[2] or 'No column'}”"
        return f"choose {column} under {found[1].replace('_', ' ').capitalize()}"

    return plain(re.sub(r"\bmap (\w+)=(?: to no column|(.*?)(?=\.?$))", choice, message))


def uploaded(form: Submitted) -> tuple[str, bytes]:
    if "file" not in form.files:
        raise InvalidInputError.because("choose a file", "file")
    return form.files["file"]


def read_options(form: Submitted, fields: Aliases, settings: Settings) -> ReadOptions:
    """From the choices in `parts/mapping.html`."""
    chosen = {field: form[f"map-{field}"] for field in fields if form[f"map-{field}"]}
    overrides = {field: column.removeprefix("=") for field, column in chosen.items()}
    order = next((order for order in DateOrder if order == form["date_order"]), None)
    return ReadOptions(overrides, order, settings.max_nesting, settings.max_body_bytes)
