"""Checking or storing one batch of an import, in a database."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from pydantic import BaseModel, Field

from demur.errors import InvalidInputError, Problem, TooLargeError, UnknownProjectError, validated
from demur.formats.decoding import storable
from demur.formats.json_access import mapping
from demur.formats.json_records import Record
from demur.importing import history
from demur.importing.history import Digest, NewImport, Overlap
from demur.importing.identity import MOST_READINGS, SOURCE, without_source
from demur.importing.staging import BATCH_RUNS
from demur.runs.ingest import Batch, deduplicate, store_runs, stored_bodies
from demur.runs.lookup import count_matched
from demur.runs.preparation import PreparedRun, Preparer
from demur.settings import Settings
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables.imports import imported_runs


@dataclass(frozen=True)
class BatchResult:
    """`matched` counts the stored and the duplicate runs that have a golden item."""

    stored: int = 0
    duplicates: int = 0
    matched: int = 0
    problems: list[Problem] = field(default_factory=list)


class Source(BaseModel):
    """The row that a run came from, and the ways in which it may be stored already."""

    row: Digest | None = None
    # Whether a run that came from an equal row is this run.
    by_row: bool = False
    other_ids: list[str] = Field(default=[], max_length=MOST_READINGS)
    other_runs: list[dict[str, Any]] = Field(default=[], max_length=MOST_READINGS)


class Destination(Protocol):
    def overlap(self, rows: Sequence[str]) -> Overlap: ...

    def check(self, records: Sequence[Record]) -> BatchResult: ...

    def begin(self, new: NewImport) -> int: ...

    def store(self, records: Sequence[Record], import_id: int | None) -> BatchResult: ...


@dataclass(frozen=True)
class _Prepared:
    run: PreparedRun
    source: Source
    other_runs: list[PreparedRun]


@dataclass(frozen=True)
class Database:
    project: ProjectStore
    settings: Settings

    def overlap(self, rows: Sequence[str]) -> Overlap:
        try:
            with self.project.read() as tx:
                return history.find_overlap(tx, rows)
        except UnknownProjectError:
            return Overlap()

    def check(self, records: Sequence[Record]) -> BatchResult:
        prepared, problems = self._prepare(records)
        try:
            with self.project.read() as tx:
                unseen, seen = _split_off_imported(tx, prepared)
                new, ids, refused = _deduplicate(tx, unseen)
        except UnknownProjectError:
            return BatchResult(len(prepared), problems=problems)
        return BatchResult(len(new), len(seen) + len(ids) - len(new), problems=problems + refused)

    def begin(self, new: NewImport) -> int:
        return history.begin_import(self.project, new)

    def store(self, records: Sequence[Record], import_id: int | None) -> BatchResult:
        prepared, problems = self._prepare(records)
        with self.project.write(create=True) as tx:
            unseen, seen = _split_off_imported(tx, prepared)
            [stored] = store_runs(tx, Batch(unseen, problems, partial=True))
            if import_id is not None:
                history.find_import(tx, import_id)
                rows = {each.run.id: each.source.row for each in prepared}
                links = [
                    {"run_id": key, "import_id": import_id, "row_digest": rows[name]}
                    for name, key in stored.run_keys.items()
                ]
                tx.execute_many(imported_runs.insert(), links)
        receipt = stored.receipt(partial=True)
        with self.project.read() as tx:
            matched = count_matched(tx, [*receipt.ids, *seen])
        problems = [Problem(each.error, index=each.index) for each in receipt.rejected]
        return BatchResult(receipt.accepted, receipt.duplicates + len(seen), matched, problems)

    def _prepare(self, records: Sequence[Record]) -> tuple[list[_Prepared], list[Problem]]:
        if len(records) > BATCH_RUNS:
            raise TooLargeError(
                f"The batch has {len(records):,} runs, and the limit is {BATCH_RUNS}."
            )
        preparer = Preparer(self.project.settings(), self.settings.max_nesting)
        prepared, problems = [], []
        for record in records:
            try:
                source = validated(Source, mapping(mapping(record.value).get(SOURCE)))
            except InvalidInputError as error:
                problems += record.locate(error)
                continue
            found, wrong = preparer.all([replace(record, value=without_source(record.value))])
            others, _ = preparer.all([Record(run) for run in source.other_runs])
            source.other_ids = list(map(storable, source.other_ids))
            prepared += [_Prepared(run, source, others) for run in found]
            problems += wrong
        return prepared, problems


def _deduplicate(
    tx: Tx, runs: list[PreparedRun]
) -> tuple[list[PreparedRun], list[str], list[Problem]]:
    return deduplicate(tx, runs, stored_bodies(tx, [run.id for run in runs]))


def _split_off_imported(tx: Tx, prepared: list[_Prepared]) -> tuple[list[PreparedRun], list[str]]:
    """The runs whose rows are new, and the ids under which the others are stored."""
    sources = [each.source for each in prepared]
    by_row = history.runs_of_rows(tx, [s.row for s in sources if s.row and s.by_row])
    names = [name for source in sources for name in source.other_ids]
    stored = stored_bodies(tx, names + [run.id for each in prepared for run in each.other_runs])
    unseen, seen = [], []
    for each in prepared:
        found = (
            [by_row[each.source.row]] if each.source.by_row and each.source.row in by_row else []
        )
        found += [name for name in each.source.other_ids if name in stored]
        for other in each.other_runs:
            if not found and other.id in stored:
                found += deduplicate(tx, [other], stored)[1]
        if found:
            seen.append(found[0])
        else:
            unseen.append(each.run)
    return unseen, seen
