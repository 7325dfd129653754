"""Storing posted runs: all of a batch or none of it, and each id once."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.errors import InvalidInputError, Problem, TooLargeError
from demur.formats.json_records import Record
from demur.rules.retention import without_text
from demur.runs.preparation import PreparedRun, Preparer
from demur.runs.retries import closing_a_cycle
from demur.settings import Settings
from demur.storage import search
from demur.storage.bodies import load_bodies
from demur.storage.bulk import insert_values
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import run_bodies, run_tags, runs

# What was posted, and whether its text has since been dropped.
StoredBody = tuple[dict[str, Any], bool]

_STORED = (
    sa.select(runs.c.external_id, run_bodies.c.posted, runs.c.text_dropped_at)
    .join(run_bodies)
    .where(
        runs.c.project_id == sa.bindparam("project"), in_list_parameter(runs.c.external_id, "names")
    )
)


@dataclass(frozen=True)
class Rejection:
    index: int | None
    error: str


@dataclass
class Receipt:
    """`ids` are those of the accepted and the duplicate runs, in the order posted."""

    accepted: int = 0
    duplicates: int = 0
    rejected: list[Rejection] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)


def ingest(
    project: ProjectStore, records: Sequence[Record], settings: Settings, *, partial: bool = False
) -> Receipt:
    """Any invalid run fails the whole batch, unless `partial`. Returns after the commit."""
    check_count(records, settings)
    prepared_runs, problems = Preparer(project.settings(), settings.max_nesting).all(records)
    with project.write(create=True) as tx:
        new, ids, refused = deduplicate(tx, prepared_runs)
        rejected = rejections(problems + refused, partial=partial)
        store_runs(tx, new)
    return Receipt(len(new), len(ids) - len(new), rejected, ids)


def check_count(records: Sequence[Record], settings: Settings) -> None:
    if len(records) > settings.max_runs_per_request:
        raise TooLargeError(
            f"The request has {len(records):,} runs, and the limit is "
            f"{settings.max_runs_per_request:,}. Send them in parts, or raise "
            "DEMUR_MAX_RUNS_PER_REQUEST."
        )


def rejections(problems: list[Problem], *, partial: bool) -> list[Rejection]:
    """One for each record that has problems. Unless `partial`, any problem is an error."""
    problems = sorted(problems, key=lambda problem: problem.index or 0)
    if problems and not partial:
        raise InvalidInputError(*problems)
    return [
        Rejection(index, "; ".join(str(problem.at(None, problem.line)) for problem in its))
        for index, its in groupby(problems, key=lambda problem: problem.index)
    ]


def deduplicate(
    tx: Tx, prepared_runs: list[PreparedRun], stored: Mapping[str, StoredBody] | None = None
) -> tuple[list[PreparedRun], list[str], list[Problem]]:
    """The runs to store, the ids to acknowledge, and the problems with the rest."""
    if stored is None:
        stored = stored_bodies(tx, [prepared.id for prepared in prepared_runs])
    new = {run.id: run for run in reversed(prepared_runs) if run.id not in stored}
    cyclic = closing_a_cycle(tx, {name: run.row["retry_of"] for name, run in new.items()})
    accepted, ids, problems = [], [], []
    for prepared in prepared_runs:
        first = new.get(prepared.id)
        earlier = (first.body, False) if first else stored[prepared.id]
        if first is not prepared and (fields := _differences(tx, earlier, prepared)):
            cause = f"{prepared.id!r} is already the id of a run with another {', '.join(fields)}"
            problems.append(prepared.problem(cause, "id"))
        elif prepared.id in cyclic:
            problems.append(
                prepared.problem("makes a cycle: it leads back to this run", "retry_of")
            )
        else:
            ids.append(prepared.id)
            if first is prepared:
                accepted.append(prepared)
    return accepted, ids, problems


def stored_bodies(tx: Tx, names: list[str]) -> dict[str, StoredBody]:
    rows = tx.rows(_STORED, project=tx.project.id, names=names)
    return {name: (json.loads(posted), bool(dropped_at)) for name, posted, dropped_at in rows}


def _differences(tx: Tx, earlier: StoredBody, prepared: PreparedRun) -> list[str]:
    stored, is_dropped = earlier
    posted = without_text(prepared.body) if is_dropped else prepared.body
    # Redaction may have been turned on since the run was first posted.
    if stored == posted or tx.project.redactor().run(stored) == posted:
        return []
    return [name for name in stored | posted if stored.get(name) != posted.get(name)]


def store_runs(tx: Tx, prepared_runs: Sequence[PreparedRun]) -> dict[str, int]:
    """Store runs whose ids are new, with keys that grow in the order given. Returns the keys."""
    if not prepared_runs:
        return {}
    rows = [prepared.row.copy() for prepared in prepared_runs]
    with grading.admit(tx, rows):
        keyed = {row["id"]: prepared for row, prepared in zip(rows, prepared_runs, strict=True)}
        _attach(tx, keyed)
    return {prepared.id: key for key, prepared in keyed.items()}


def revise_runs(tx: Tx, keyed: Mapping[int, PreparedRun]) -> None:
    """Give stored runs the bodies that their traces have grown into, where those differ."""
    before = load_bodies(tx, keyed)
    keyed = {key: run for key, run in keyed.items() if run.body != before[key].posted}
    if not keyed:
        return
    search.remove(tx, {key: before[key].transcript for key in keyed})
    for table in (run_bodies, run_tags):
        tx.session.execute(sa.delete(table).where(in_list(tx.session, table.c.run_id, keyed)))
    _attach(tx, keyed)
    grading.revise(tx, {key: run.row for key, run in keyed.items()})


def _attach(tx: Tx, keyed: Mapping[int, PreparedRun]) -> None:
    bodies = [(key, compact_json(run.body)) for key, run in keyed.items()]
    insert_values(tx, run_bodies.name, ("run_id", "posted"), bodies)
    tagged = [(key, run.body["tags"]) for key, run in keyed.items() if "tags" in run.body]
    tags = [(key, tag) for key, its in tagged for tag in set(its)]
    insert_values(tx, run_tags.name, ("run_id", "tag"), tags)
    search.add(tx, {key: run.terms for key, run in keyed.items()})


compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
