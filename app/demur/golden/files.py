"""Golden items from JSON, NDJSON, CSV or SQuAD, and back out as CSV or JSONL."""

import io
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from demur.errors import InvalidInputError, Problem, validated
from demur.formats import cells, squad, xlsx
from demur.formats.archives import Archive, UnpackBudget, is_zip
from demur.formats.columns import header_matcher, map_columns
from demur.formats.decoding import TextFile
from demur.formats.delimited import stream_table, write_table
from demur.formats.json_records import Record, clean_object, parse_json
from demur.formats.limits import SizeLimits, read_bounded_records
from demur.formats.options import ReadOptions as ReadOptions
from demur.golden import references
from demur.golden.columns import ALIASES, POLARITY_FIELDS, holds_behaviour_labels, read_answerable
from demur.rules.display import counted
from demur.rules.golden_item import Item

_TAG_SEPARATORS = "|,;"
_PHRASES = ("wordings", "answers", "evidence")
# `wordings` is last, for programs that read the other columns by position.
_CSV_COLUMNS = [*(name for name in Item.model_fields if name != "wordings"), "wordings"]


@dataclass
class GoldenFile:
    format: str
    columns: list[str]
    mapping: dict[str, str]
    items: list[Item] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # For a field whose cells are lists with no bars, what separates their entries.
    separators: dict[str, str] = field(default_factory=dict)
    # The questions of the rows that do not say whether to answer, and have no reference answer.
    undecided: list[str] = field(default_factory=list)

    def checked_items(self) -> list[Item]:
        if problems := [*self.problems, *self._undecided_problem()]:
            raise InvalidInputError(*problems)
        return self.items

    def _undecided_problem(self) -> Iterator[Problem]:
        if not self.undecided:
            return
        rows = f"{counted(len(self.undecided), 'row')}, such as {self.undecided[0][:60]!r}"
        yield Problem(
            f"is missing from {rows}, with no reference answer either (N/A and the like are "
            f"none). {_columns_found(self.columns)} Say whether the agent should answer them with "
            "--answerable yes or no (?answerable= in the API), or map answerable=COLUMN",
            "answerable",
        )


def read_golden(data: bytes, options: ReadOptions, answerable: bool | None = None) -> GoldenFile:
    """Problems with rows are collected, so that a preview can show them beside the mapping.

    `answerable` is for the rows that do not say, and have no reference answer. Where there are no
    such rows, it is for all that do not say.
    """
    bounds = SizeLimits(options.max_unpacked_bytes)
    kind, found = _records(data, options, bounds)
    records = list(bounds.rows_within(found))
    is_table = kind in ("CSV", "xlsx")
    reader = _Reader(records, options, answerable, is_table=is_table)
    other = {name: its for name, its in reader.separators.items() if its != "|"}
    file = GoldenFile(kind, reader.columns, reader.mapping, separators=other)
    if reader.columns and "question" not in reader.mapping and (is_table or len(records) > 1):
        cause = f"no column holds it among {', '.join(reader.columns[:30])}: map question=COLUMN"
        file.problems.append(Problem(cause, "question"))
        return file
    seen: dict[object, tuple[Record, Item]] = {}
    for record in records:
        try:
            item = reader.item(record)
            first, twin = seen.setdefault((item.identity, item.effective_from), (record, item))
            if first is record:
                file.items.append(item)
            elif not item.says_the_same_as(twin):
                raise _conflict(item, first)
        except _UndecidedError as row:
            file.undecided.append(str(row))
        except InvalidInputError as error:
            file.problems += record.locate(error)
    file.problems = _said_once(file.problems, len(records), file.columns)
    return file


class _UndecidedError(Exception):
    """Its message is the row's question."""


def _said_once(problems: list[Problem], rows: int, columns: list[str]) -> list[Problem]:
    """A column that is at fault on every row is one problem, with the file and not with a row."""
    by_field = defaultdict(list)
    for problem in problems:
        by_field[problem.field].append(problem)
    everywhere = {
        name: its[0]
        for name, its in by_field.items()
        if name and rows > 1 and len({(each.index, each.line) for each in its}) == rows
    }
    advice = f"All {rows:,} rows have a fault here: mend the column, or map another."
    return [
        *(
            replace(p, cause=f"{p.cause}. {advice} {_columns_found(columns)}")
            for p in everywhere.values()
        ),
        *(problem for problem in problems if problem.field not in everywhere),
    ]


def _columns_found(columns: list[str]) -> str:
    return f"The columns are: {', '.join(columns[:30])}."


def _records(data: bytes, options: ReadOptions, bounds: SizeLimits) -> tuple[str, Iterable[Record]]:
    is_known = header_matcher(ALIASES, options.overrides)
    if is_zip(file := io.BytesIO(data)):
        archive = Archive(file, UnpackBudget(options.max_unpacked_bytes))
        if not xlsx.is_workbook(archive):
            raise InvalidInputError.because("this zip file is not an xlsx workbook: unpack it")
        return "xlsx", xlsx.Workbook(archive, is_known).records()
    text = TextFile(file)
    if not text.open().read().lstrip().startswith(("{", "[")):
        bounds.check_table(data)
        return "CSV", stream_table(text.open(), is_known)
    records = read_bounded_records(data, bounds, options.max_nesting)
    only = records[0].value if len(records) == 1 and isinstance(records[0].value, dict) else {}
    if squad.is_squad(only):
        return "SQuAD", squad.flatten(only)
    if wrapped := _wrapped_list(only, options):
        return "JSON", (Record(value, index) for index, value in enumerate(only[wrapped]))
    return ("NDJSON" if records and records[0].line else "JSON"), records


def _wrapped_list(document: dict[str, Any], options: ReadOptions) -> str | None:
    """The key of the list of items, in an object that is not itself one."""
    mapped = {"question": options.overrides.get("question", "")}
    is_question = header_matcher({"question": ALIASES["question"]}, mapped)
    if any(is_question(k) and not isinstance(v, list | dict) for k, v in document.items()):
        return None
    # What `GET …/items` gives can be posted back.
    if isinstance(document.get("items"), list):
        return "items"
    lists = [k for k, v in document.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
    lists = [name for name in lists if any(map(is_question, document[name][0]))] or lists
    if len(lists) > 1:
        names = ", ".join(map(repr, lists[:10]))
        raise InvalidInputError.because(f"holds several lists of records ({names}): keep one")
    return lists[0] if lists else None


def _conflict(item: Item, first: Record) -> InvalidInputError:
    place = f"line {first.line}" if first.line else f"index {first.index}"
    name, shared = ("id", "id") if item.id else ("question", "question and context")
    return InvalidInputError.because(f"has the same {shared} as {place}, but differs from it", name)


class _Reader:
    """Turns the records of one file into items."""

    def __init__(
        self,
        records: list[Record],
        options: ReadOptions,
        answerable: bool | None,
        *,
        is_table: bool,
    ) -> None:
        self._options = options
        self._is_table = is_table
        self._rows = [record.value for record in records if isinstance(record.value, dict)]
        names = dict.fromkeys(name for row in self._rows for name in row)
        self.columns = list(clean_object(names, options.max_nesting))
        self._overrides = dict(options.overrides)
        self.mapping = map_columns(self.columns, ALIASES, self._overrides) if self._rows else {}
        if self._answers_are_labels():
            self._overrides["label"] = self.mapping["answers"]
            self.mapping = map_columns(self.columns, ALIASES, self._overrides)
        self._date_order = options.date_order or cells.infer_date_order(
            self._column("effective_from")
        )
        self._unsaid = answerable
        has_references = not any(map(_is_empty, self._column("answers")))
        self._with_references = answerable is not False or not has_references
        # An export's lists have bars, whatever else its cells hold.
        typed = is_table and not set(_CSV_COLUMNS[:-1]) <= set(self.columns)
        self.separators = {
            name: references.list_separator(self._column(name)) if typed else "|"
            for name in _PHRASES
        }
        # JSON objects need not share their keys, so each shape has a mapping of its own.
        self._mapping_for = lru_cache(maxsize=256)(self._map_shape)

    def item(self, record: Record) -> Item:
        row = record.fields(self._options.max_nesting)
        mapping = self._mapping_for(tuple(row))
        filled = {name: value for name, value in row.items() if value not in (None, "")}
        fields = {}
        for name, column in mapping.items():
            try:
                if column in filled:
                    fields[name] = self._value(name, column, filled[column])
            except ValueError as error:
                raise InvalidInputError.because(str(error), column) from None
        if "wordings" in mapping:
            fields.setdefault("wordings", [])  # A blank cell clears them; no column keeps them.
        unmapped = {name: value for name, value in filled.items() if name not in mapping.values()}
        fields["metadata"] = unmapped | fields.get("metadata", {})
        answerable = self._answerable(fields, mapping)
        return validated(Item, fields | {"answerable": answerable}, mapping)

    def _column(self, name: str) -> list[Any]:
        return [row.get(self.mapping.get(name)) for row in self._rows]

    def _answers_are_labels(self) -> bool:
        settled = "answers" in self._overrides or self.mapping.keys() & set(POLARITY_FIELDS)
        return not settled and holds_behaviour_labels(self._column("answers"))

    def _map_shape(self, columns: tuple[str, ...]) -> dict[str, str]:
        present = {name: self.mapping.get(name, "") for name in self._overrides}
        overrides = {name: column if column in columns else "" for name, column in present.items()}
        mapping = map_columns(columns, ALIASES, overrides)
        if "answerable" in mapping or "should_refuse" in mapping:
            mapping.pop("label", None)  # With an explicit column, `label` means something else.
        return mapping

    def _value(self, name: str, column: str, value: Any) -> Any:
        if name in POLARITY_FIELDS:
            return read_answerable(value, name, column)
        if name == "effective_from":
            return cells.read_date(value, self._date_order)
        if name == "metadata":
            return self._metadata(column, value)
        if self._is_table and name in _PHRASES:
            return references.read_cell(value, self.separators[name])
        if name in _PHRASES and references.is_placeholder(value):
            return []
        if name == "answers":
            return references.texts(value)
        if self._is_table and name == "tags":
            return cells.read_list(value, _TAG_SEPARATORS)
        if self._is_table and name == "context":
            return value if (listed := cells.read_literal_list(value)) is None else listed
        return value

    def _metadata(self, column: str, value: Any) -> dict[str, Any]:
        if self._is_table and value.startswith("{"):
            try:
                nesting = self._options.max_nesting
                return clean_object(parse_json(value, nesting), nesting)
            except InvalidInputError:
                pass
        return value if isinstance(value, dict) else {column: value}

    def _answerable(self, fields: dict[str, Any], mapping: dict[str, str]) -> bool:
        stated = {fields.pop(name) for name in POLARITY_FIELDS if name in fields}
        column = next((mapping[name] for name in POLARITY_FIELDS if name in mapping), "answerable")
        if len(stated) > 1:
            raise InvalidInputError.because(f"contradicts {mapping['should_refuse']}", column)
        if stated:
            return bool(stated.pop())
        if fields.get("answers"):
            return self._with_references
        if self._unsaid is not None:
            return self._unsaid
        if "question" in fields and not self.mapping.keys() & set(POLARITY_FIELDS):
            raise _UndecidedError(fields["question"])
        cause = "is missing: say whether the agent should answer, or give a reference answer"
        raise InvalidInputError.because(cause, column)


def _is_empty(answers: object) -> bool:
    return references.texts(answers) in (None, []) or references.is_placeholder(answers)


def write_jsonl(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        yield item.model_dump_json(include=set(Item.model_fields)) + "\n"


def write_csv(items: Iterable[Item]) -> Iterator[str]:
    return write_table(_CSV_COLUMNS, map(_csv_row, items))


def _csv_row(item: Item) -> list[str]:
    context = "" if item.context is None else item.context
    if isinstance(context, str) and cells.read_literal_list(context) is not None:
        context = [context]
    return [
        item.id or "",
        item.question,
        context if isinstance(context, str) else json.dumps(context, ensure_ascii=False),
        "yes" if item.answerable else "no",
        references.write_cell(item.answers),
        references.write_cell(item.evidence),
        item.grading,
        cells.write_list(item.tags, _TAG_SEPARATORS),
        item.effective_from.isoformat() if item.effective_from else "",
        json.dumps(item.metadata, ensure_ascii=False) if item.metadata else "",
        references.write_cell(item.wordings),
    ]
