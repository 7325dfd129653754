"""Excel workbooks, as the rows of text that a CSV of the same sheet would give."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from itertools import dropwhile, islice
from typing import Any

from demur.errors import InvalidInputError, TooLargeError
from demur.formats.archives import Archive
from demur.formats.delimited import IsKnown, Row, clean_cell, find_header, to_records
from demur.formats.json_records import Record
from demur.formats.limits import SizeLimits

_MOST_ROWS = 2**20
# How a workbook spells a character that XML cannot hold.
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f])_")


def is_workbook(archive: Archive) -> bool:
    return "xl/workbook.xml" in archive.names


class Workbook:
    """Reads the one visible sheet whose header names the most known columns."""

    def __init__(self, archive: Archive, is_known: IsKnown) -> None:
        self._archive = archive
        with _report_damage():
            self._book = self._load(saved_values=False)
            visible = [s.title for s in self._book.worksheets if s.sheet_state == "visible"]
        found = {title: find_header(self._rows(title), is_known) for title in visible}
        known = {title: fit[0] for title, (fit, header) in found.items() if header[1]}
        if not known:
            raise InvalidInputError.because("there is nothing to read: it is empty")
        self._title, *rivals = (title for title in known if known[title] == max(known.values()))
        if rivals and known[self._title]:
            cause = f"the sheets {self._title!r} and {rivals[0]!r} both fit: hide all but one"
            raise InvalidInputError.because(cause)
        self._header = found[self._title][1]

    def records(self) -> Iterator[Record]:
        rows = dropwhile(lambda row: row[0] <= self._header[0], self._rows(self._title))
        return to_records(self._header, rows)

    def _load(self, *, saved_values: bool) -> Any:
        import openpyxl

        with warnings.catch_warnings(action="ignore"):  # They concern styles and extensions.
            return openpyxl.load_workbook(
                self._archive.file, read_only=True, data_only=saved_values, keep_links=False
            )

    def _rows(self, title: str) -> Iterator[Row]:
        results, bounds = self._results(title), SizeLimits(self._archive.limit)
        # A tiny file can expand to 16,384 columns a row, or repeat one long shared string.
        cells_read = characters = 0
        with _report_damage():
            for line, values in _numbered(self._book[title]):
                filled = list(filter(None, values))
                cells_read += len(values)
                characters += sum(len(value) for value in filled if isinstance(value, str))
                bounds.check(values=cells_read, characters=characters)
                if any(map(_is_formula, filled)):
                    saved = next(row for number, row in results if number == line)
                    # A formula with no saved result is plain text that starts with "=".
                    values = [v if s is None else s for v, s in zip(values, saved, strict=True)]
                if any(cells := ["" if value is None else _text(value) for value in values]):
                    yield line, cells

    def _results(self, title: str) -> Iterator[tuple[int, Any]]:
        """The saved results of formulas. The workbook is loaded again only if one is needed."""
        yield from _numbered(self._load(saved_values=True)[title])


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # Some programs declare a smaller sheet than they write.
    return enumerate(islice(sheet.iter_rows(values_only=True), _MOST_ROWS), start=1)


def _is_formula(value: object) -> bool:
    return value.startswith("=") if isinstance(value, str) else hasattr(value, "ref")


def _text(value: object) -> str:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"  # All that a spreadsheet shows; further digits are noise.
    return clean_cell(_ESCAPED.sub(lambda found: chr(int(found[1], 16)), str(value)))


@contextmanager
def _report_damage() -> Iterator[None]:
    try:
        yield
    except TooLargeError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        cause = "the workbook is damaged: save it again, as xlsx or CSV"
        raise InvalidInputError.because(cause) from error
