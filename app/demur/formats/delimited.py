"""CSV with any common delimiter, as people and spreadsheets write them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TextIO

from demur.errors import InvalidInputError, Problem
from demur.formats.decoding import storable
from demur.formats.json_records import Record

Row = tuple[int, list[str]]
IsKnown = Callable[[str], bool]

# Marks the columns of an export that were worked out, not posted.
DERIVED_PREFIX = "demur_"

_DELIMITERS = ",;\t|"
_MOST_COLUMNS = 16_384  # As in a spreadsheet.
_ROWS_TO_SNIFF = 30
_CHARACTERS_TO_SNIFF = 2**20
# A cell that a spreadsheet runs as a formula. Leading apostrophes match, so escaping is reversible.
_FORMULA = re.compile(r"'*[\s]*[=+\-@＝＋－＠]|'*[\t\r]")
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?|summe|gesamt|totale|totaal|razem", re.IGNORECASE)
_FIGURE = re.compile(r"[\d\s.,%$€£-]*")

# A context can be megabytes long; the size of the whole input is limited elsewhere.
csv.field_size_limit(2**31 - 1)


def stream_table(text: TextIO, is_known: IsKnown) -> Iterator[Record]:
    """Rows as records keyed by header. `is_known` tells a header from a title above it."""
    start = text.read(_CHARACTERS_TO_SNIFF)
    text.seek(0)
    (_, header), delimiter = max(
        ((find_header(_sample(start, mark), is_known), mark) for mark in _DELIMITERS),
        key=lambda found: found[0][0],
    )
    rows = _rows(text, delimiter, header[0], tidy=not is_export(header[1]))
    if (first := next(rows, None)) is None:
        raise InvalidInputError.because("there is nothing to read: it is empty")
    return to_records(first, rows)


def is_export(columns: Iterable[str]) -> bool:
    """Whether this is demur's own export, whose cells are read without any tidying."""
    return any(column.startswith(DERIVED_PREFIX) for column in columns)


def to_records(header: Row, rows: Iterable[Row]) -> Iterator[Record]:
    names = _column_names(header)
    # Files that were joined end to end repeat their header.
    return (_record(names, line, cells) for line, cells in rows if cells != header[1])


def without_total(records: Iterator[Record]) -> Iterator[Record]:
    """A last row that holds only the word "Total" and figures sums up the others."""
    last = None
    for record in records:
        if last:
            yield last
        last = record
    if last and not _is_total(last):
        yield last


def _is_total(record: Record) -> bool:
    cells = record.value if isinstance(record.value, dict) else {}
    words = {cell for cell in cells.values() if not _FIGURE.fullmatch(cell)}
    return len(words) == 1 and bool(_TOTAL.fullmatch(words.pop())) and not is_export(cells)


def clean_cell(cell: str) -> str:
    return storable(cell).replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").strip()


def write_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """CSV that a spreadsheet opens as UTF-8, and in which it runs nothing."""
    yield "\ufeff" + _line(header)
    for row in rows:
        yield _line(row)


def _line(cells: Sequence[str]) -> str:
    line = io.StringIO()
    # Quoting everything stops a spreadsheet that splits at semicolons from finding a formula.
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(
        f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells
    )
    return line.getvalue()


def _unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _rows(
    text: TextIO, delimiter: str, first_line: int = 1, *, strict: bool = True, tidy: bool = True
) -> Iterator[Row]:
    """The rows that are not empty, each with the line on which it starts."""
    lines = (line.removeprefix("\ufeff") for line in islice(text, first_line - 1, None))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = first_line
    try:
        for raw in reader:
            if any(cells := list(map(clean_cell if tidy else storable, raw))):
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error:
        cause = 'a quoted cell is not closed, or text follows its closing quote; write " as ""'
        raise InvalidInputError.because(cause, line=line) from None


def _sample(start: str, delimiter: str) -> Iterator[Row]:
    return _rows(io.StringIO(start, newline=""), delimiter, strict=False)


def find_header(all_rows: Iterable[Row], is_known: IsKnown) -> tuple[tuple[int, int], Row]:
    """A score (known columns, rows as wide as the header) and the header row."""
    rows = list(islice(all_rows, _ROWS_TO_SNIFF))
    if not rows:
        return (0, 0), (1, [])
    filled = Counter(sum(map(bool, cells)) for _, cells in rows)
    usual = max(filled, key=lambda width: (filled[width], width))
    # The header is the first row that is as wide as the data, or that names known columns.
    line, cells = next(
        (line, cells)
        for line, cells in rows
        if sum(map(bool, cells)) >= usual or sum(map(is_known, cells)) > 1
    )
    if not any(map(is_known, cells)):
        known_rows = (row for row in rows if sum(map(is_known, row[1])) > 1)
        line, cells = next(known_rows, (line, cells))
    agreeing = sum(len(other) == len(cells) for _, other in rows) if len(cells) > 1 else 0
    return (sum(map(is_known, cells)), agreeing), (line, cells)


def _column_names(header: Row) -> list[str]:
    line, cells = header
    names = [_unescape_formula(cell) for cell in cells]
    while not names[-1]:
        names.pop()
    if len(names) > _MOST_COLUMNS:
        raise InvalidInputError.because(f"there are more than {_MOST_COLUMNS:,} columns", line=line)
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InvalidInputError.because("two columns have this name", name, line)
    return [name or f"column {number}" for number, name in enumerate(names, start=1)]


def _record(names: list[str], line: int, cells: list[str]) -> Record:
    if any(cells[len(names) :]):
        cause = (
            f"the row has {len(cells)} cells but the header has {len(names)}; "
            "a cell that holds the separator needs quotes around it"
        )
        return Record(None, line=line, problem=Problem(cause, f"column {len(names) + 1}"))
    padded = [*map(_unescape_formula, cells), *[""] * len(names)]
    return Record(dict(zip(names, padded, strict=False)), line=line)
