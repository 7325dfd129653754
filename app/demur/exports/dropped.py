"""Export and restore runs whose text was dropped, with the values derived from that text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.exports.lines import Dropped, Frozen, RunLine
from demur.formats.json_records import Record
from demur.golden.sets import look_up_set
from demur.grading.frozen import FROZEN_WITH_ITEMS
from demur.privacy.text_removal import strip
from demur.rules.retention import DROPPED, without_text
from demur.runs.ingest import stored_bodies
from demur.runs.preparation import PreparedRun, Preparer
from demur.storage.dialect import insert_unless_present
from demur.storage.store import Tx
from demur.storage.tables import GoldenSet, golden_items
from demur.storage.tables.golden import frozen_pairings


def dropped_fields(tx: Tx, run: Any) -> dict[str, Any]:
    """The `text_dropped` field of a run's line."""
    query = FROZEN_WITH_ITEMS.where(frozen_pairings.c.run_id == run.id)
    # Most runs match no golden item, and have no rows here.
    rows = tx.rows(query.order_by(frozen_pairings.c.taken_as)) if run.is_frozen else []
    return {
        "at": run.text_dropped_at,
        "question_key": None if run.question_key is None else str(run.question_key),
        "prompt_digest": run.prompt_digest,
        "model": run.model,
        "pairings": {
            row.taken_as: {name: getattr(row, name) for name in Frozen.model_fields} for row in rows
        },
    }


def dropped_arrival(
    record: Record, line: RunLine, dropped: Dropped, preparer: Preparer
) -> PreparedRun:
    # A posted run needs an input, so it is validated with a placeholder that is then removed.
    posted = without_text(line.posted) | {"input": DROPPED}
    prepared = preparer.one(replace(record, value=posted), line.received_at)
    remembered = dropped.model_dump(include={"question_key", "prompt_digest", "model"})
    if line.derived:
        remembered |= line.derived.model_dump()
    return replace(
        prepared,
        body=without_text(prepared.body),
        row=prepared.row | remembered,
        terms=[],
        prompt=None,
    )


def as_stored(tx: Tx, prepared_runs: Sequence[PreparedRun]) -> list[PreparedRun]:
    """A run whose text was dropped from the export is a duplicate of one here that still has it."""
    bare = {run.id for run in prepared_runs if run.body == without_text(run.body)}
    stored = {name: body for name, (body, *_) in stored_bodies(tx, list(bare)).items()}
    return [
        replace(run, body=stored[run.id])
        if run.id in stored and without_text(stored[run.id]) == run.body
        else run
        for run in prepared_runs
    ]


def restore_dropped(tx: Tx, new: Mapping[int, RunLine]) -> None:
    """Mark the new runs whose text was dropped, and restore their saved golden matches."""
    dropped_at: dict[int, datetime] = {}
    rows = []
    for key, line in new.items():
        if line.text_dropped:
            dropped_at[key] = line.text_dropped.at
            rows += [
                frozen.model_dump(exclude={"golden_set", "golden_id"})
                | {"run_id": key, "taken_as": taken_as, "item_id": _item_key(tx, frozen)}
                for taken_as, frozen in line.text_dropped.pairings.items()
            ]
    if dropped_at:
        tx.execute_many(sa.insert(frozen_pairings), rows)
        strip(tx, dropped_at)
        grading.regrade(tx, dropped_at)


def _item_key(tx: Tx, frozen: Frozen) -> int | None:
    """A deleted item is not in the export, so it is restored with only its id."""
    if frozen.golden_set is None or frozen.golden_id is None:
        return None
    its_set = look_up_set(tx, frozen.golden_set)
    if its_set is None:
        its_set = GoldenSet(project_id=tx.project.id, name=frozen.golden_set, deleted=True)
        tx.session.add(its_set)
        tx.session.flush()
    name = {"set_id": its_set.id, "external_id": frozen.golden_id}
    query = sa.select(golden_items.c.id).filter_by(**name)
    if tx.value(query) is None:
        insert_unless_present(tx.session, golden_items, name)
    return int(tx.value(query))
