"""Excel workbooks, as the rows of text that a CSV of the same sheet would give."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import dropwhile, islice
from typing import Any

from demur.errors import InvalidInputError, TooLargeError
from demur.formats.archives import Archive
from demur.formats.cells import SheetCell, unformatted
from demur.formats.delimited import IsKnown, Row, clean_cell, find_header, to_records
from demur.formats.json_records import Record
from demur.formats.limits import SizeLimits
from demur.formats.number_formats import show_date, show_number

_MOST_ROWS = 2**20
# How a workbook spells a character that XML cannot hold.
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_MERGE = re.compile(rb"""<(?:\w{1,20}:)?mergeCell\s+ref=["']([A-Z]{1,3})(\d+):[A-Z]+(\d+)""")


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
            merged = _MergedCells(self._archive, self._book[title])
            for line, cells in _numbered(self._book[title]):
                if any(cell.data_type == "f" for cell in cells):
                    saved = next(row for number, row in results if number == line)
                    # A formula with no saved result is plain text that starts with "=".
                    cells = [c if s.value is None else s for c, s in zip(cells, saved, strict=True)]
                texts = ["" if cell.value is None else _shown(cell) for cell in cells]
                if is_filled := any(texts):
                    merged.fill(line, texts)
                cells_read += len(texts)
                characters += sum(map(len, texts))
                bounds.check(values=cells_read, characters=characters)
                if is_filled:
                    yield line, texts

    def _results(self, title: str) -> Iterator[tuple[int, Any]]:
        """The saved results of formulas. The workbook is loaded again only if one is needed."""
        yield from _numbered(self._load(saved_values=True)[title])


class _MergedCells:
    """A merged cell counts in each of its rows. Across columns it counts once, as a title does."""

    def __init__(self, archive: Archive, sheet: Any) -> None:
        from openpyxl.utils import column_index_from_string

        self._starts: dict[int, dict[int, int]] = defaultdict(dict)
        self._open: dict[int, tuple[int, str]] = {}
        # openpyxl gives the merged ranges only when it holds the whole sheet in memory.
        for letters, top, bottom in _MERGE.findall(archive.read(sheet._worksheet_path)):
            self._starts[int(top)][column_index_from_string(letters.decode()) - 1] = int(bottom)

    def fill(self, line: int, texts: list[str]) -> None:
        self._open = {column: held for column, held in self._open.items() if held[0] >= line}
        for column, (_, text) in self._open.items():
            texts += [""] * (column + 1 - len(texts))
            texts[column] = text
        for column, bottom in self._starts.get(line, {}).items():
            if column < len(texts) and (text := texts[column]):
                self._open[column] = bottom, SheetCell(text, unformatted(text), is_merged=True)


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # Some programs declare a smaller sheet than they write.
    return enumerate(islice(sheet.iter_rows(), _MOST_ROWS), start=1)


def _shown(cell: Any) -> str:
    value, whole = cell.value, _text(cell.value)
    if isinstance(value, bool):
        shown = whole.upper()
    elif isinstance(value, date | time | timedelta):
        shown = show_date(value, cell.number_format)
    elif isinstance(value, int | float) and cell.number_format != "General":
        shown = show_number(value, cell.number_format)
    else:
        return whole
    return SheetCell(clean_cell(shown) or whole, whole)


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
