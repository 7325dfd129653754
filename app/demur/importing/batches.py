"""Checking or storing one batch of an import, in a database."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from demur.errors import Problem, TooLargeError, UnknownProjectError
from demur.formats.json_records import Record
from demur.importing.staging import BATCH_RUNS
from demur.runs.ingest import deduplicate, ingest, stored_bodies
from demur.runs.lookup import count_matched
from demur.runs.preparation import Preparer
from demur.settings import Settings
from demur.storage.store import ProjectStore


@dataclass(frozen=True)
class BatchResult:
    """`matched` counts the stored and the duplicate runs that have a golden item."""

    stored: int = 0
    duplicates: int = 0
    matched: int = 0
    problems: list[Problem] = field(default_factory=list)


# Takes a batch, and whether only to check it.
Destination = Callable[[Sequence[Record], bool], BatchResult]


def take_batch(
    project: ProjectStore, settings: Settings, records: Sequence[Record], dry_run: bool
) -> BatchResult:
    if len(records) > BATCH_RUNS:
        raise TooLargeError(f"The batch has {len(records):,} runs, and the limit is {BATCH_RUNS}.")
    settings = settings.model_copy(update={"max_runs_per_request": BATCH_RUNS})
    return _check(project, settings, records) if dry_run else _store(project, settings, records)


def _check(project: ProjectStore, settings: Settings, records: Sequence[Record]) -> BatchResult:
    prepared_runs, problems = Preparer(project.settings(), settings.max_nesting).all(records)
    try:
        with project.read() as tx:
            existing = stored_bodies(tx, [run.id for run in prepared_runs])
            new, ids, refused = deduplicate(tx, prepared_runs, existing)
    except UnknownProjectError:
        return BatchResult(len(prepared_runs), problems=problems)
    return BatchResult(len(new), len(ids) - len(new), problems=problems + refused)


def _store(project: ProjectStore, settings: Settings, records: Sequence[Record]) -> BatchResult:
    receipt = ingest(project, records, settings, partial=True)
    with project.read() as tx:
        matched = count_matched(tx, receipt.ids)
    problems = [Problem(rejection.error, index=rejection.index) for rejection in receipt.rejected]
    return BatchResult(receipt.accepted, receipt.duplicates, matched, problems)
