"""Golden items from JSON, NDJSON, CSV or SQuAD, and back out as CSV or JSONL."""

import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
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
from demur.golden.columns import ALIASES, POLARITY_FIELDS, holds_behaviour_labels, read_answerable
from demur.rules.golden_item import Item

_TAG_SEPARATORS = "|,;"
# `wordings` is last, for programs that read the other columns by position.
_CSV_COLUMNS = [*(name for name in Item.model_fields if name != "wordings"), "wordings"]


@dataclass
class GoldenFile:
    format: str
    columns: list[str]
    mapping: dict[str, str]
    items: list[Item] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def checked_items(self) -> list[Item]:
        if self.problems:
            raise InvalidInputError(*self.problems)
        return self.items


def read_golden(data: bytes, options: ReadOptions) -> GoldenFile:
    """Problems with rows are collected, so that a preview can show them beside the mapping."""
    bounds = SizeLimits(options.max_unpacked_bytes)
    kind, found = _records(data, options, bounds)
    records = list(bounds.rows_within(found))
    is_table = kind in ("CSV", "xlsx")
    reader = _Reader(records, options, is_table=is_table)
    file = GoldenFile(kind, reader.columns, reader.mapping)
    if reader.columns and "question" not in reader.mapping and is_table:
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
        except InvalidInputError as error:
            file.problems += record.locate(error)
    return file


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
    # What `GET …/items` gives can be posted back.
    if "question" not in only and isinstance(only.get("items"), list):
        return "JSON", (Record(value, index) for index, value in enumerate(only["items"]))
    return ("NDJSON" if records and records[0].line else "JSON"), records


def _conflict(item: Item, first: Record) -> InvalidInputError:
    place = f"line {first.line}" if first.line else f"index {first.index}"
    name, shared = ("id", "id") if item.id else ("question", "question and context")
    return InvalidInputError.because(f"has the same {shared} as {place}, but differs from it", name)


class _Reader:
    """Turns the records of one file into items."""

    def __init__(self, records: list[Record], options: ReadOptions, *, is_table: bool) -> None:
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
        if name == "answers" and not self._is_table:
            return _answer_texts(value)
        if self._is_table and name in ("wordings", "answers", "evidence", "tags"):
            return cells.read_list(value, _TAG_SEPARATORS if name == "tags" else "|")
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

    @staticmethod
    def _answerable(fields: dict[str, Any], mapping: dict[str, str]) -> bool:
        stated = {fields.pop(name) for name in POLARITY_FIELDS if name in fields}
        column = next((mapping[name] for name in POLARITY_FIELDS if name in mapping), "answerable")
        if len(stated) > 1:
            raise InvalidInputError.because(f"contradicts {mapping['should_refuse']}", column)
        if not stated and not fields.get("answers"):
            cause = "is missing: say whether the agent should answer, or give a reference answer"
            raise InvalidInputError.because(cause, column)
        return stated != {False}


def _answer_texts(value: Any) -> Any:
    """Besides plain strings, SQuAD's `[{"text": …}]` and Hugging Face's `{"text": […]}`."""
    if isinstance(value, dict):
        return value.get("text", value)
    if isinstance(value, list):
        texts = [e.get("text", e) if isinstance(e, dict) else e for e in value]
        return list(dict.fromkeys(texts)) if all(isinstance(t, str) for t in texts) else texts
    return value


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
        cells.write_list(item.answers),
        cells.write_list(item.evidence),
        item.grading,
        cells.write_list(item.tags, _TAG_SEPARATORS),
        item.effective_from.isoformat() if item.effective_from else "",
        json.dumps(item.metadata, ensure_ascii=False) if item.metadata else "",
        cells.write_list(item.wordings),
    ]
