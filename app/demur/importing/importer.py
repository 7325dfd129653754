"""One import, in three steps: read each file, check every run, and store."""

import io
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

from pydantic import BaseModel

from demur.errors import InvalidInputError, Problem, TooLargeError, validated
from demur.formats.json_records import Record
from demur.formats.options import ReadOptions
from demur.importing.batches import Destination
from demur.importing.held_export import HeldExport, Restorer
from demur.importing.identity import digest, with_id
from demur.importing.readers.run_columns import QUESTION_SOURCES
from demur.importing.readers.run_files import EXPORT, RunFile, parts
from demur.importing.staging import Staged, Staging
from demur.importing.summary import FileSummary, Rejected, Summary
from demur.rules.fields import Name
from demur.storage.jobs import Progress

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
        return [staged.record.value for staged in next(self._staging.batches(), [])[:count]]

    def _read_runs(self, name: str, found: RunFile, report: Callable[[], None]) -> None:
        self._files.append(FileSummary(name, found.format, found.columns, found.mapping))
        if found.format == EXPORT:
            return self._hold(name, found)
        if found.columns and not found.mapping.keys() & QUESTION_SOURCES:
            cause = f"no column holds it among {', '.join(found.columns[:30])}: map input=COLUMN"
            raise InvalidInputError.because(cause, "input")
        file, content, count = len(self._files) - 1, "", 0
        # An id may depend on the whole file, so the runs wait here until its end is reached.
        with TemporaryFile() as waiting:
            for record, error in found.runs(self._options.max_nesting):
                if error:
                    self._reject(file, record, error.problems)
                else:
                    content, count = digest(content, record.value), count + 1
                    pickle.dump(record, waiting)
                report()
            if not content and not (self._rejected and self._rejected[-1].file == name):
                raise InvalidInputError.because("there are no runs in it")
            waiting.seek(0)
            for _ in range(count):
                self._stage(file, pickle.load(waiting), content, is_eval=found.is_eval)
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

    def _stage(self, file: int, record: Record, content: str, *, is_eval: bool) -> None:
        times_seen = partial(self._staging.times_seen, file)
        run = with_id(record.value | self._given, content, times_seen, is_eval=is_eval)
        if not isinstance(run["id"], str):
            self._reject_field(file, record, Problem("must be a string or a number", "id"))
        elif twin := self._staging.add(file, replace(record, value=run)):
            if twin.record.value == run:
                self._repeats += 1
            else:
                cause = f"{run['id']!r} is already the id of another run, at {self._place(twin)}"
                self._reject_field(file, record, Problem(cause, "id"))

    def _place(self, staged: Staged) -> str:
        line, index = staged.record.line, staged.record.index
        return f"{f'line {line}' if line else f'index {index}'} of {self._files[staged.file].name}"

    def _send(self, on_progress: Progress, *, dry_run: bool) -> Summary:
        summary = Summary(duplicates=self._repeats, files=self._files)
        done, total = 0, self._staging.count()
        for batch in self._staging.batches():
            records = [Record(staged.record.value, index) for index, staged in enumerate(batch)]
            summary.add(result := self._destination(records, dry_run))
            for problem in result.problems:
                staged = batch[problem.index or 0]
                self._reject_field(staged.file, staged.record, problem)
                self._staging.remove(staged.record.value["id"])
            done += len(batch)
            on_progress(done, total)
        rejected = list(self._rejected)
        for name, export in self._exports:
            for result in (
                export.check(self._destination) if dry_run else export.restore(self._restorer)
            ):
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


def _rejections(name: str, problems: Sequence[Problem]) -> list[Rejected]:
    return [Rejected(name, p.line, p.index, p.field, p.cause) for p in problems]


def _position_in(file: IO[bytes], on_progress: Progress) -> Callable[[], None]:
    size = file.seek(0, io.SEEK_END)
    return lambda: on_progress(file.tell(), size)
