"""What the forms that upload a file share."""

from demur.errors import InvalidInputError
from demur.formats.cells import DateOrder
from demur.formats.columns import Aliases
from demur.formats.options import ReadOptions
from demur.pages.view import Submitted
from demur.settings import Settings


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
