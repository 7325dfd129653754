"""An export of demur's own, held on disk between reading it and restoring it."""

import json
from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile
from typing import Protocol

from demur.errors import InvalidInputError, Problem
from demur.exports.lines import read_line
from demur.exports.restore import Restored
from demur.formats.json_records import Record
from demur.importing.batches import BatchResult
from demur.importing.staging import BATCH_BYTES, BATCH_RUNS


class Restorer(Protocol):
    def __call__(self, records: Sequence[Record], *, dry_run: bool) -> Restored:
        """Takes a batch of an export's lines, and stores those that it can."""


class HeldExport:
    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 (it lives until `close`)

    def close(self) -> None:
        self._file.close()

    def hold(self, records: Iterator[Record], max_nesting: int) -> list[Problem]:
        """Keeps the readable lines, and gives what is wrong with the others."""
        problems = []
        for record in records:
            try:
                read_line(record, max_nesting)
                self._file.write(json.dumps([record.line, record.value]).encode() + b"\n")
            except InvalidInputError as error:
                problems += record.locate(error)
        return problems

    def restore(self, restorer: Restorer, *, dry_run: bool) -> Iterator[tuple[BatchResult, int]]:
        """Each batch's result, with how many things beside runs it adds."""
        for batch in self._batches():
            records = [Record(record.value, n) for n, record in enumerate(batch)]
            done = restorer(records, dry_run=dry_run)
            problems = [Problem(r.error, line=batch[r.index or 0].line) for r in done.rejected]
            additions = done.golden_items + done.draws + done.labels + done.updates
            yield BatchResult(done.accepted, done.duplicates, done.matched, problems), additions

    def _batches(self) -> Iterator[list[Record]]:
        self._file.seek(0)
        batch: list[Record] = []
        size = 0
        for stored in self._file:
            if batch and (len(batch) == BATCH_RUNS or size + len(stored) > BATCH_BYTES):
                yield batch
                batch, size = [], 0
            line, value = json.loads(stored)
            batch.append(Record(value, line=line))
            size += len(stored)
        if batch:
            yield batch
