import io
from datetime import date, datetime, time, timedelta

import openpyxl

from demur.formats.archives import Archive, UnpackBudget
from demur.formats.cells import read_date, unformatted
from demur.formats.xlsx import Workbook

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
SHOWN = [
    (0.15, "0%", "15%"),
    (0.23456789, "0.0%", "23.5%"),
    (2 / 3, "0.00", "0.67"),
    (2.5, "0", "3"),
    (2134, "00000", "02134"),
    (5551234567, "(000) 000-0000", "(555) 123-4567"),
    (1577, '"$"#,##0.00', "$1,577.00"),
    (-1577, "#,##0", "-1,577"),
    (-1577, ACCOUNTING, "$(1,577.00)"),
    (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
    (2_500_000, '0.0,,"M"', "2.5M"),
    (30, '0" days"', "30 days"),
    (12345, "0.00E+00", "1.23E+04"),
    (1.5, "# ?/?", "1 1/2"),
    (12, "@", "12"),
    (True, "General", "TRUE"),
    (date(2026, 3, 4), "d mmmm yyyy", "4 March 2026"),
    (date(2026, 3, 4), "[$-409]mmm\\-yy;@", "Mar-26"),
    (date(2026, 3, 4), "dd.mm.yyyy", "04.03.2026"),
    (date(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
    (time(9, 30), "h:mm", "9:30"),
    (time(17, 5), "h:mm AM/PM", "5:05 PM"),
    (timedelta(hours=36), "[h]:mm", "36:00"),
]


def rows_of(book):
    book.save(file := io.BytesIO())
    workbook = Workbook(Archive(file, UnpackBudget(2**24)), {"a", "b"}.__contains__)
    return [record.value for record in workbook.records()]


def formatted(cells):
    book = openpyxl.Workbook()
    book.active.append(["a"])
    for row, (value, code, *_) in enumerate(cells, start=2):
        book.active.cell(row, 1, value).number_format = code
    return [row["a"] for row in rows_of(book)]


def test_cells_read_as_the_sheet_shows_them():
    assert formatted(SHOWN) == [shown for *_, shown in SHOWN]


def test_a_date_or_an_amount_keeps_what_its_format_hides():
    moment = datetime.fromisoformat("2026-03-04T09:30")
    day, cost = formatted([(moment, "dd/mm/yy"), (0.0042, "0.00")])
    assert read_date(day, None).isoformat() == "2026-03-04T09:30:00+00:00"
    assert (cost, unformatted(cost)) == ("0.00", "0.0042")


def test_a_merged_cell_counts_in_each_of_its_rows_and_a_merged_title_is_no_header():
    book = openpyxl.Workbook()
    for row in (["Title"], ["a", "b"], ["one", "support"], ["two"], ["three"]):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("B3:B4")
    assert [row["b"] for row in rows_of(book)] == ["support", "support", ""]
