"""Recognising a file of runs from its content, and reading it a record at a time."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import IO, Any

from demur.errors import InvalidInputError, TooLargeError
from demur.formats import squad, xlsx
from demur.formats.archives import Archive, UnpackBudget, gunzipped, is_zip
from demur.formats.columns import header_matcher
from demur.formats.decoding import TextFile, storable
from demur.formats.delimited import stream_table, without_total
from demur.formats.json_access import Fields, mapping, objects
from demur.formats.json_records import Record, clean_object, explain, read_lines
from demur.formats.json_stream import JsonStream
from demur.formats.limits import SizeLimits
from demur.formats.options import ReadOptions
from demur.importing.identity import MOST_READINGS
from demur.importing.readers import (
    atif,
    inspect_logs,
    langfuse,
    langsmith,
    mini_swe_agent,
    promptfoo,
    swe_agent,
)
from demur.importing.readers.run_columns import ALIASES, QUESTION_SOURCES
from demur.importing.readers.run_rows import RowReader
from demur.importing.readers.trace_rows import by_trace

EXPORT = "demur export"

Rows = Callable[[], Iterator[Record]]

_MOST_FILES_IN_AN_UPLOAD = 10_000
_LISTS = ("runs", "items", "data", "results", "records", "rows")
_PREFACED_JSON = re.compile(r"\s*((```|//|/\*|#).*\n\s*)+[{\[]")


@dataclass(frozen=True)
class RunFile:
    """`rows` gives the file's own records, and `convert` makes a run of one."""

    format: str
    rows: Rows
    convert: Callable[[Fields], Fields] = dict
    columns: list[str] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)
    # A pass over a test set: any ids are those of its questions, which other agents share.
    is_eval: bool = False
    # Whether a tool gave each run an id that no other run can have.
    has_unique_ids: bool = False
    # Other ways in which the same rows may have been imported, with no record of it.
    other_readings: Sequence[Callable[[Fields], Fields]] = ()

    def read_otherwise(self, record: Record, max_nesting: int) -> list[Fields | None]:
        found: list[Fields | None] = [None] * len(self.other_readings)
        for number, convert in enumerate(self.other_readings):
            with suppress(InvalidInputError, RecursionError):
                found[number] = _run(record, convert, max_nesting)
        return found

    def read(self, record: Record, max_nesting: int) -> Fields:
        try:
            return _run(record, self.convert, max_nesting)
        except RecursionError as error:
            raise explain(error, max_nesting) from None


def _run(record: Record, convert: Callable[[Fields], Fields], max_nesting: int) -> Fields:
    if record.problem or not isinstance(record.value, dict):
        return record.fields(max_nesting)
    return clean_object(convert(record.value), max_nesting)


Opener = Callable[[], AbstractContextManager[tuple[RunFile, IO[bytes]]]]


def parts(name: str, file: IO[bytes], options: ReadOptions) -> Iterator[tuple[str, Opener]]:
    """The file, or each file of a plain zip. Each opens separately, so one failure stays local."""
    budget = UnpackBudget(options.max_unpacked_bytes)

    @contextmanager
    def opened(source: AbstractContextManager[IO[bytes]]) -> Iterator[tuple[RunFile, IO[bytes]]]:
        with source as packed, gunzipped(packed, budget) as plain:
            recognise = _recognise if options.is_trusted else _recognise_within_bounds
            yield recognise(plain, options, budget), plain

    if is_zip(file):
        archive = Archive(file, UnpackBudget(options.max_unpacked_bytes))
        if not (xlsx.is_workbook(archive) or inspect_logs.is_archive(archive)):
            if len(archive.names) > _MOST_FILES_IN_AN_UPLOAD and not options.is_trusted:
                most = f"{_MOST_FILES_IN_AN_UPLOAD:,}"
                raise TooLargeError(f"It holds more than {most} files. Use `demur import`.")
            archive = Archive(file, budget)
            for member in _members(archive):
                yield f"{name}/{storable(member)}", partial(opened, archive.extracted(member))
            return
    yield name, partial(opened, nullcontext(file))


def first_columns(name: str, file: IO[bytes], options: ReadOptions) -> list[str]:
    """The headers of the file, or of the first in a zip. None if it cannot be read."""
    with suppress(InvalidInputError, TooLargeError):
        for _, opened in parts(name, file, options):
            with opened() as (found, _):
                return found.columns
    return []


def _members(archive: Archive) -> list[str]:
    if {"mimetype", "[Content_Types].xml"} & archive.names:
        raise InvalidInputError.because("this document is not xlsx: save it as xlsx or CSV")
    # A Mac adds hidden files of its own.
    members = [name for name in archive.names if not name.rpartition("/")[2].startswith(".")]
    if not members:
        raise InvalidInputError.because("there is nothing to read: it is empty")
    return members


def _recognise_within_bounds(
    file: IO[bytes], options: ReadOptions, budget: UnpackBudget
) -> RunFile:
    bounds = SizeLimits(options.max_unpacked_bytes)
    if not is_zip(file):
        is_json = JsonStream(TextFile(file).open(), options.max_nesting).peek() in ("{", "[")
        file.seek(0)
        (bounds.check_json if is_json else bounds.check_table)(file.read())
    found = _recognise(file, options, budget)
    with suppress(InvalidInputError):  # It is reported later, when the rows are read.
        deque(bounds.rows_within(found.rows()), maxlen=0)
    return found


def _recognise(file: IO[bytes], options: ReadOptions, budget: UnpackBudget) -> RunFile:
    is_known = header_matcher(ALIASES, options.overrides)
    if is_zip(file):
        found = _from_archive(Archive(file, budget), options)
    elif JsonStream((text := TextFile(file)).open(), options.max_nesting).peek() in ("{", "["):
        found = _from_json(text, options)
    elif _PREFACED_JSON.match(text.open(newline=None).read(2000)):
        raise InvalidInputError.because("JSON may not begin with a comment or a fence", line=1)
    else:
        found = _from_table("CSV", lambda: stream_table(text.open(), is_known), options)
    if options.overrides and not found.columns and next(found.rows(), None):
        raise InvalidInputError.because(f"{found.format} has no columns to map", "map")
    return found


def _from_archive(archive: Archive, options: ReadOptions) -> RunFile:
    if xlsx.is_workbook(archive):
        workbook = xlsx.Workbook(archive, header_matcher(ALIASES, options.overrides))
        return _from_table("xlsx", workbook.records, options)
    if not inspect_logs.is_archive(archive):
        raise InvalidInputError.because("this is a zip file inside an archive: unpack it first")
    header = inspect_logs.read_header(archive, options.max_nesting)
    samples = partial(inspect_logs.read_samples, archive, options.max_nesting)
    return RunFile("Inspect log", samples, partial(inspect_logs.to_run, header), is_eval=True)


def _from_table(container: str, rows: Rows, options: ReadOptions) -> RunFile:
    return _from_rows(container, lambda: without_total(rows()), options)


def _from_json(text: TextFile, options: ReadOptions) -> RunFile:
    def stream() -> JsonStream:
        return JsonStream(text.open(newline=None), options.max_nesting)

    def lines() -> Iterator[Record]:
        return read_lines(text.open(newline=None), options.max_nesting)

    first = stream()
    first.peek()
    opening_line = first.line
    try:
        sketch = first.sketch()
    except InvalidInputError:
        if _is_line_after_line(text):
            return _from_rows("JSONL", lines, options)
        raise
    is_one_line = first.line == opening_line
    if first.peek():
        if isinstance(sketch, list):
            raise InvalidInputError.because(
                "not valid JSON: text follows the list", line=first.line
            )
        return _from_rows("JSONL", lines if is_one_line else lambda: stream().values(), options)
    return _from_document(sketch, stream, options)


def _is_line_after_line(text: TextFile) -> bool:
    """Whether a file that starts badly is JSONL, judged by the lines that follow."""
    lines = text.open(newline=None)
    if lines.readline(1) == "[":
        return False
    following = read_lines((line for line in islice(lines, 1, 6) if line[0] == "{"), 2)
    return any(isinstance(record.value, dict) for record in following)


def _from_document(sketch: Any, stream: Callable[[], JsonStream], options: ReadOptions) -> RunFile:
    def under(*path: str) -> Rows:
        return lambda: stream().elements(*path)

    if isinstance(sketch, list):
        if any(map(mini_swe_agent.is_message, objects(sketch))) and not options.overrides:
            whole = [Record({"messages": stream().value()})]
            return RunFile("mini-swe-agent trajectory", whole.__iter__, mini_swe_agent.to_run)
        return _from_rows("JSON", under(), options)
    if inspect_logs.is_log(sketch):
        samples = under("samples") if sketch.get("samples") else lambda: iter(())
        return RunFile("Inspect log", samples, partial(inspect_logs.to_run, sketch), is_eval=True)
    if promptfoo.is_results(sketch):
        convert = partial(promptfoo.to_run, sketch)
        return RunFile("promptfoo results", under("results", "results"), convert, is_eval=True)
    if squad.is_squad(sketch):
        raise InvalidInputError.because("this is a golden set: use `demur golden import`")
    if squad.is_predictions(sketch):
        return RunFile("SQuAD predictions", lambda: _answers(stream()), squad.to_run, is_eval=True)
    if not sketch.keys() & {*ALIASES["input"], *QUESTION_SOURCES, "demur"}:
        for name in _LISTS:
            if objects(sketch.get(name)):
                return _from_rows("JSON", under(name), options)
    return _from_rows("JSON", lambda: stream().values(), options)


def _answers(stream: JsonStream) -> Iterator[Record]:
    for question in stream.keys():  # noqa: SIM118
        line = stream.line
        yield Record({"id": question, "prediction_text": stream.value()}, line=line)


def _from_rows(container: str, rows: Rows, options: ReadOptions) -> RunFile:
    """Detect the format from the first record. With a user's mapping, read plain rows."""
    first = next((mapping(record.value) for record in rows() if not record.problem), {})
    is_table = container in ("CSV", "xlsx")
    if "demur" in first and not is_table:
        return RunFile(EXPORT, rows)
    if not options.overrides and (known := _of_another_tool(first, rows)):
        return known
    reader = RowReader(rows, options, is_table=is_table)
    others = [other.to_run for other in _literal_readers(rows, options, is_table=is_table)]
    return RunFile(
        container, rows, reader.to_run, reader.columns, reader.mapping, other_readings=others
    )


def _literal_readers(rows: Rows, options: ReadOptions, *, is_table: bool) -> Iterator[RowReader]:
    """With the user's mapping, with none of it, and with all of it but one field."""
    chosen = options.overrides
    mappings = [chosen, {}, *({k: v for k, v in chosen.items() if k != left} for left in chosen)]
    distinct = {tuple(each.items()): each for each in mappings}
    for overrides in islice(distinct.values(), MOST_READINGS):
        with suppress(InvalidInputError):
            yield RowReader(
                rows, replace(options, overrides=overrides), is_table=is_table, is_literal=True
            )


def _of_another_tool(first: Fields, rows: Rows) -> RunFile | None:
    if atif.is_trajectory(first):
        return RunFile("ATIF trajectory", rows, atif.to_run)
    if mini_swe_agent.is_trajectory(first):
        return RunFile("mini-swe-agent trajectory", rows, mini_swe_agent.to_run)
    if swe_agent.is_trajectory(first):
        return RunFile("SWE-agent trajectory", rows, swe_agent.to_run)
    if promptfoo.is_row(first):
        return RunFile("promptfoo results", rows, partial(promptfoo.to_run, {}), is_eval=True)
    if squad.is_prediction(first):
        return RunFile("SQuAD predictions", rows, squad.to_run, is_eval=True)
    if langfuse.is_trace(first):
        return RunFile("Langfuse export", rows, langfuse.to_run, has_unique_ids=True)
    if langfuse.is_observation(first):
        traces = partial(by_trace, rows, langfuse.trace_id)
        return RunFile("Langfuse export", traces, langfuse.to_run, has_unique_ids=True)
    if langsmith.is_span(first):
        traces = partial(by_trace, rows, langsmith.trace_id)
        return RunFile("LangSmith export", traces, langsmith.to_run, has_unique_ids=True)
    return None
