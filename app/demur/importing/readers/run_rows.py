"""Runs from the rows of a table, or from plain JSON objects, under whatever names they use."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from demur.errors import InvalidInputError, Problem
from demur.formats import cells, payloads
from demur.formats.columns import map_columns
from demur.formats.decoding import storable
from demur.formats.delimited import DERIVED_PREFIX, is_export
from demur.formats.json_access import Fields, dig, mapping, present, string, unwrapped
from demur.formats.json_records import Record, parse_json
from demur.formats.numbers import infer_decimal_mark, read_number
from demur.formats.options import ReadOptions
from demur.importing.readers import run_columns, run_conventions
from demur.rules.vocabulary import REFUSALS, Outcome

_ROWS_TO_SURVEY = 1000
_NUMBERS = {"confidence", "latency_ms", "cost_usd"}
_UNFORMATTED = {*_NUMBERS, "started_at"}
_TYPED = {*_NUMBERS, "started_at", "outcome", "refused", "reason_code", "messages", "steps"}
_PROVIDER_KEYS = {
    "choices",
    "candidates",
    "promptFeedback",
    "object",
    "type",
    "error",
    "stopReason",
}
# A log of a function's arguments and result holds each as an object.
_WORDS_IN: dict[str, Callable[[Any], str | None]] = {
    "input": payloads.question_in,
    "output": lambda value: payloads.structured_text(value) if payloads.reply_in(value) else None,
}
_CLOCK = re.compile(r"\d{1,2}:\d\d.*")


class RowReader:
    """`rows` reads the file from its start: the columns and the date order are settled first.

    `is_literal` reads as release 0.1 did, to find the ids of the runs that it stored: each column
    by its name alone, and each cell without its format.
    """

    def __init__(
        self,
        rows: Callable[[], Iterator[Record]],
        options: ReadOptions,
        *,
        is_table: bool,
        is_literal: bool = False,
    ) -> None:
        self._is_literal = is_literal
        self._options = options
        self._is_table = is_table
        head, has_raw_response = self._survey(rows())
        names = list(dict.fromkeys(storable(name) for row in head for name in row))
        self.columns = [name for name in names if not name.startswith(DERIVED_PREFIX)]
        as_posted = has_raw_response or is_export(names)
        self._aliases = run_columns.ALIASES if as_posted else run_columns.TEXT_RESPONSE_ALIASES
        if not is_literal:
            self._aliases = run_conventions.in_context(self._aliases, self.columns)
        self.mapping = map_columns(self.columns, self._aliases, options.overrides) if names else {}
        self._call_status = None if is_literal else self._find_call_status(rows)
        if self._call_status:
            self._aliases = {**self._aliases, "outcome": ("outcome",)}
            del self.mapping["outcome"]
        self._date_order = options.date_order or self._infer_date_order(head, rows)
        numeric = [column for name, column in self.mapping.items() if name in _NUMBERS]
        self._decimal_mark = infer_decimal_mark(row.get(c) for row in head for c in numeric)
        # JSON objects need not share their keys, so each shape has a mapping of its own.
        self._mapping_for = lru_cache(maxsize=256)(self._map_shape)

    def to_run(self, fields: Fields) -> Fields:
        if self._is_literal:
            fields = {name: _as_stored(cell) for name, cell in fields.items()}
        row = self._with_paths(fields)
        columns = self._mapping_for(tuple(row))
        run, problems = {}, []
        for name, column in columns.items():
            try:
                if not self._is_absent(name, row[column]):
                    run[name] = self._value(name, column, row)
            except ValueError as error:
                problems.append(Problem(str(error), column))
        if problems:
            raise InvalidInputError(*problems)
        if isinstance(run.get("output"), dict) and columns["output"] == "response":
            run["response"] = run.pop("output")
        if not self._is_literal:
            run = run_conventions.completed(run, row, columns)
        if self._call_status and "outcome" not in run:
            run |= present(outcome=run_conventions.outcome_of_call(row.get(self._call_status), run))
        return _with_one_outcome(run, columns) | self._metadata(run, row, columns)

    def _find_call_status(self, rows: Callable[[], Iterator[Record]]) -> str | None:
        column = "" if "outcome" in self._options.overrides else self.mapping.get("outcome", "")
        values = (mapping(record.value).get(column) for record in rows())
        return column if run_conventions.is_call_status(column, values) else None

    def _survey(self, rows: Iterator[Record]) -> tuple[list[Fields], bool]:
        """The first rows, cut to what a date or a number needs, and whether `response` is raw."""
        head, is_raw = [], False
        for record in islice(rows, _ROWS_TO_SURVEY):
            row = self._with_paths(mapping(record.value))
            is_raw |= any(self._is_raw(row[n]) for n in row if n.strip().lower() == "response")
            head.append(
                {name: string(cells.unformatted(value))[:64] for name, value in row.items()}
            )
        return head, is_raw

    def _infer_date_order(
        self, head: list[Fields], rows: Callable[[], Iterator[Record]]
    ) -> cells.DateOrder | None:
        """Only the last date may show the order, so an ambiguous column is read to its end."""
        column = self.mapping.get("started_at", "")
        if not any(cells.needs_date_order(row.get(column)) for row in head):
            return None
        dates = (self._with_paths(mapping(record.value)).get(column) for record in rows())
        return cells.infer_date_order(dates)

    def _is_raw(self, response: object) -> bool:
        """Whether a `response` is a provider's whole reply, and not just its text."""
        if self._is_table:
            return bool(mapping(_embedded(response)).keys() & _PROVIDER_KEYS)
        return isinstance(response, dict | list)

    def _with_paths(self, row: Fields) -> Fields:
        """A mapping may reach into nested objects, as `output=result.text` does."""
        paths = [c for c in self._options.overrides.values() if "." in c and c not in row]
        found = {path: dig(row, *path.split(".")) for path in paths}
        return row | {path: value for path, value in found.items() if value is not None}

    def _map_shape(self, columns: tuple[str, ...]) -> dict[str, str]:
        chosen = {name: self.mapping.get(name, "") for name in self._options.overrides}
        overrides = {name: column if column in columns else "" for name, column in chosen.items()}
        return map_columns(columns, self._aliases, overrides)

    def _is_absent(self, name: str, value: object) -> bool:
        if name in _TYPED and isinstance(value, str):
            return cells.is_blank(value)
        return value is None or (self._is_table and value == "")

    def _value(self, name: str, column: str, row: Fields) -> Any:
        value = cells.unformatted(row[column]) if name in _UNFORMATTED else row[column]
        if name == "outcome":
            return run_columns.read_outcome(value, column)
        if name == "refused":
            return run_columns.read_refused(value)
        if name == "started_at":
            return cells.read_date(_with_clock(value, row), self._date_order).isoformat()
        if name in _NUMBERS and isinstance(value, str):
            return read_number(value, self._decimal_mark)
        if name in _WORDS_IN and isinstance(value, dict) and column != "response":
            return _WORDS_IN[name](value) or value
        return self._from_cell(name, value) if self._is_table else value

    def _from_cell(self, name: str, cell: str) -> Any:
        if name == "tags":
            return cells.read_list(cell, "|,;")
        if name == "context":
            return cell if (listed := cells.read_literal_list(cell)) is None else listed
        if name in ("response", "metadata"):
            return _embedded(cell)
        if name in ("messages", "steps"):
            try:
                return parse_json(cell, self._options.max_nesting)
            except InvalidInputError as error:
                raise ValueError(error.problems[0].cause) from None
        return cell

    def _metadata(self, run: Fields, row: Fields, columns: dict[str, str]) -> Fields:
        """Every column that feeds no field is kept, under its own name."""
        given = run.get("metadata", {})
        kept = dict(given) if isinstance(given, dict) else {columns["metadata"]: given}
        wrappers = [columns[n] for n in _WORDS_IN if n in run and n in columns]
        used = set(columns.values()) - {c for c in wrappers if isinstance(row[c], dict)}
        for name, value in row.items():
            unwanted = self._is_table and (value == "" or name.startswith(DERIVED_PREFIX))
            if name not in used and not unwanted:
                while name in kept and kept[name] != value:
                    name = f"_{name}"
                kept[name] = value
        return {"metadata": kept} if kept else {}


def _as_stored(cell: Any) -> Any:
    return "" if getattr(cell, "is_merged", False) else cells.unformatted(cell)


def _embedded(cell: object) -> Any:
    try:
        return parsed if isinstance(parsed := unwrapped(cell), dict | list) else cell
    except RecursionError:
        return cell


def _with_clock(day: object, row: Fields) -> object:
    """A spreadsheet often has the day in one column and the time in another."""
    if isinstance(day, str) and ":" not in (bare := day.removesuffix("T00:00:00")):
        for name, clock in row.items():
            if cells.header_key(name) == "time" and _CLOCK.fullmatch(str(clock)):
                return f"{bare} {cells.unformatted(clock)}"
    return day


def _with_one_outcome(run: Fields, columns: dict[str, str]) -> Fields:
    """Merge `refused` into `outcome`. It overrides "answered", but cannot undo a refusal."""
    if (flagged := run.pop("refused", None)) is None:
        return run
    stated = run.get("outcome", flagged)
    if stated in REFUSALS and flagged not in REFUSALS:
        raise InvalidInputError.because(f"contradicts {columns['outcome']}", columns["refused"])
    return run | {"outcome": flagged if stated == Outcome.ANSWERED else stated}
