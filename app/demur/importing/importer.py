"""One import, in three steps: read each file, check every run, and store."""

import io
import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from tempfile import TemporaryFile
from typing import IO, Any

from pydantic import BaseModel

from demur.errors import InvalidInputError, Problem, TooLargeError, validated
from demur.formats.json_access import Fields
from demur.formats.json_records import Record
from demur.formats.options import ReadOptions
from demur.importing.batches import Destination
from demur.importing.held_export import HeldExport, Restorer
from demur.importing.history import NewImport
from demur.importing.identity import (
    SOURCE,
    digest,
    headers_digest,
    is_mostly,
    row_digest,
    with_id,
    without_source,
)
from demur.importing.readers.run_columns import QUESTION_SOURCES
from demur.importing.readers.run_files import EXPORT, RunFile, parts
from demur.importing.staging import Staged, Staging
from demur.importing.summary import FileSummary, Rejected, Summary
from demur.rules.fields import Name
from demur.storage.jobs import Progress

_WHAT_HAPPENED = {"output", "outcome", "response", "messages", "stop_reason"}
_SHARED_IDS = "If these ids only number the questions, map id= to no column"


class _Given(BaseModel):
    agent: Name | None = None
    model: Name | None = None
    eval_id: Name | None = None


def given_fields(**fields: str | None) -> dict[str, str]:
    """Validate the fields that a user sets for every run of an import."""
    filled = {name: value.strip() for name, value in fields.items() if value and value.strip()}
    return validated(_Given, filled).model_dump(exclude_none=True)


def _no_progress(done: int, total: int) -> None:
    pass


class Import:
    """`given` holds the fields, such as the agent, that override what the files say."""

    def __init__(
        self,
        destination: Destination,
        restorer: Restorer,
        options: ReadOptions,
        given: Mapping[str, str],
    ) -> None:
        self._destination = destination
        self._restorer = restorer
        self._exports: list[tuple[str, HeldExport]] = []
        self._options = options
        self._given = dict(given)
        self._staging = Staging()
        self._files: list[FileSummary] = []
        self._rejected: list[Rejected] = []
        self._warnings: list[str] = []
        self._repeats = 0

    def close(self) -> None:
        self._staging.close()
        for _, export in self._exports:
            export.close()

    def read(self, name: str, file: IO[bytes], on_progress: Progress = _no_progress) -> None:
        with self._rejecting_file(name):
            for part_name, opened in parts(name, file, self._options):
                with self._rejecting_file(part_name), opened() as (found, source):
                    self._read_runs(part_name, found, _position_in(source, on_progress))

    def check(self, on_progress: Progress = _no_progress) -> Summary:
        """A dry run. Invalid runs are removed from staging, so `store` skips them."""
        return self._send(on_progress, dry_run=True)

    def store(self, on_progress: Progress = _no_progress) -> Summary:
        return self._send(on_progress, dry_run=False)

    def first_runs(self, count: int) -> list[dict[str, Any]]:
        first = next(self._staging.batches(), [])[:count]
        return [without_source(staged.record.value) for staged in first]

    def _read_runs(self, name: str, found: RunFile, report: Callable[[], None]) -> None:
        self._files.append(FileSummary(name, found.format, found.columns, found.mapping))
        if found.format == EXPORT:
            return self._hold(name, found)
        if found.columns and not found.mapping.keys() & QUESTION_SOURCES:
            cause = f"no column holds it among {', '.join(found.columns[:30])}: map input=COLUMN"
            raise InvalidInputError.because(cause, "input")
        file, nesting = len(self._files) - 1, self._options.max_nesting
        # One digest for each reading of the file: the first is the one that is stored.
        contents = [""] * (1 + len(found.other_readings))
        count, says_what_happened = 0, False
        # An id may depend on the whole file, so the runs wait here until its end is reached.
        with TemporaryFile() as waiting:
            for record in found.rows():
                self._files[file].rows += 1
                others = found.read_otherwise(record, nesting)
                try:
                    run = found.read(record, nesting)
                except InvalidInputError as error:
                    self._reject(file, record, error.problems)
                    run = None
                others = [run if other == run else other for other in others]
                contents = _advanced(contents, [run, *others])
                if run is not None:
                    row = row_digest(record.value, self._given) if found.columns else None
                    pickle.dump((replace(record, value=run), row, others), waiting)
                    count += 1
                    says_what_happened |= bool(run.keys() & _WHAT_HAPPENED)
                report()
            if not self._files[file].rows:
                raise InvalidInputError.because("there are no runs in it")
            if count and not says_what_happened:
                self._warnings.append(_no_reply(self._files[file]))
            waiting.seek(0)
            for _ in range(count):
                self._stage(file, found, contents, *pickle.load(waiting))
        return None

    def _hold(self, name: str, found: RunFile) -> None:
        if self._given:
            raise InvalidInputError.because(
                "an export is restored as it is", next(iter(self._given))
            )
        self._exports.append((name, export := HeldExport()))
        self._rejected += _rejections(
            name, export.hold(iter(found.rows()), self._options.max_nesting)
        )

    def _stage(
        self,
        file: int,
        found: RunFile,
        contents: list[str],
        record: Record,
        row: str | None,
        others: list[Fields | None],
    ) -> None:
        def identified(reading: int, fields: Fields) -> Fields:
            def times_seen(key: str) -> int:
                return self._staging.times_seen(file, f"{reading} {key}")

            content = contents[reading]
            return with_id(fields | self._given, content, times_seen, is_eval=found.is_eval)

        run = identified(0, record.value)
        source: Fields = {"other_ids": [], "other_runs": []}
        if found.has_unique_ids and not self._given:
            source["other_ids"].append(run["id"])
        for reading, fields in enumerate(others, start=1):
            if fields is None or contents[reading] == contents[0]:
                continue
            if (other := identified(reading, fields)) == run:
                continue
            # An id from the file may be another run's, so only an equal run counts.
            if fields.get("id") in (None, ""):
                source["other_ids"].append(other["id"])
            else:
                source["other_runs"].append(other)
        if row:
            source["row"] = digest(row, self._staging.times_seen(file, row))
            source["by_row"] = bool(record.value.keys() & {"id", "started_at"})
        if not isinstance(run["id"], str):
            self._reject_field(file, record, Problem("must be a string or a number", "id"))
        elif twin := self._staging.add(file, replace(record, value=run | {SOURCE: source})):
            if without_source(twin.record.value) == run:
                self._repeats += 1
            else:
                cause = f"{run['id']!r} is already the id of another run, at {self._place(twin)}"
                self._reject_field(file, record, Problem(cause, "id"))

    def _place(self, staged: Staged) -> str:
        line, index = staged.record.line, staged.record.index
        return f"{f'line {line}' if line else f'index {index}'} of {self._files[staged.file].name}"

    @cached_property
    def _versions(self) -> set[int]:
        """The files that are versions of earlier ones. In others, equal undated rows are chance."""
        rows, shared = Counter[int](), Counter[int]()
        by_import: dict[int, Counter[int]] = defaultdict(Counter)
        sizes: dict[int, int] = {}
        for batch in self._staging.batches():
            for file, its_runs in groupby(batch, key=lambda staged: staged.file):
                sources = [staged.record.value[SOURCE] for staged in its_runs]
                if not all(source.get("by_row", True) for source in sources):
                    overlap = self._destination.overlap([source["row"] for source in sources])
                    rows[file] += len(sources)
                    shared[file] += overlap.rows
                    by_import[file].update(overlap.by_import)
                    sizes |= overlap.sizes
        return {
            file
            for file in rows
            if is_mostly(shared[file], rows[file])
            # A log that has grown holds the earlier file, which must be more than one stock reply.
            or any(n > 1 and is_mostly(n, sizes[past]) for past, n in by_import[file].items())
        }

    def _record(self, staged: Staged, index: int) -> Record:
        if staged.file in self._versions:
            staged.record.value[SOURCE]["by_row"] = True
        return Record(staged.record.value, index)

    def _description(self) -> NewImport:
        first, *rest = self._files
        return NewImport(
            name=first.name[-250:] + (f" and {len(rest):,} more" if rest else ""),
            headers=headers_digest(first.columns),
            overrides=dict(self._options.overrides),
            date_order=self._options.date_order,
        )

    def _send(self, on_progress: Progress, *, dry_run: bool) -> Summary:
        summary = Summary(duplicates=self._repeats, warnings=self._warnings, files=self._files)
        done, total = 0, self._staging.count()
        import_id = self._destination.begin(self._description()) if total and not dry_run else None
        for batch in self._staging.batches():
            records = [self._record(staged, index) for index, staged in enumerate(batch)]
            if dry_run:
                result = self._destination.check(records)
            else:
                result = self._destination.store(records, import_id)
            summary.add(result)
            for problem in result.problems:
                staged = batch[problem.index or 0]
                self._reject_field(staged.file, staged.record, problem)
                self._staging.remove(staged.record.value["id"])
            done += len(batch)
            on_progress(done, total)
        rejected = list(self._rejected)
        for name, export in self._exports:
            for result, additions in export.restore(self._restorer, dry_run=dry_run):
                summary.additions += additions
                summary.add(result)
                rejected += _rejections(name, result.problems)
        summary.rejected = sorted(rejected, key=lambda r: (r.file, r.line or 0, r.index or 0))
        return summary

    def _reject_field(self, file: int, record: Record, problem: Problem) -> None:
        """Reject a row, naming the user's column instead of the run's field."""
        column = self._files[file].mapping.get(problem.field or "", problem.field)
        self._reject(file, record, [replace(problem, field=column)])

    def _reject(self, file: int, record: Record, problems: Sequence[Problem]) -> None:
        source = self._files[file]
        for problem in problems:
            clashes = "id" in source.mapping and "is already the id" in problem.cause
            cause = f"{problem.cause}. {_SHARED_IDS}" if clashes else problem.cause
            # In JSONL the line number is enough. An array on one line needs the index.
            index = None if source.format == "JSONL" else record.index
            self._rejected.append(Rejected(source.name, record.line, index, problem.field, cause))

    @contextmanager
    def _rejecting_file(self, name: str) -> Iterator[None]:
        try:
            yield
        except InvalidInputError as error:
            self._rejected += _rejections(name, error.problems)
        except TooLargeError as error:
            self._rejected.append(Rejected(name, None, None, None, str(error)))


def _advanced(contents: list[str], runs: list[Fields | None]) -> list[str]:
    """Each reading's digest after one more row. Readings that still agree are hashed once."""
    pairs = list(zip(contents, runs, strict=True))
    distinct = {(content, id(run)): run for content, run in pairs if run is not None}
    digests = {key: digest(key[0], run) for key, run in distinct.items()}
    return [digests.get((content, id(run)), content) for content, run in pairs]


def _no_reply(file: FileSummary) -> str:
    said = f"{file.name} has neither an output nor an outcome, so its runs count in no rate."
    columns = ", ".join(file.columns[:30])
    return f"{said} If one of {columns} holds the reply, map output=COLUMN." if columns else said


def _rejections(name: str, problems: Sequence[Problem]) -> list[Rejected]:
    return [Rejected(name, p.line, p.index, p.field, p.cause) for p in problems]


def _position_in(file: IO[bytes], on_progress: Progress) -> Callable[[], None]:
    size = file.seek(0, io.SEEK_END)
    return lambda: on_progress(file.tell(), size)
