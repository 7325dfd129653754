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
from demur.runs.arrivals import Arrival, Preparer
from demur.runs.retries import closing_a_cycle
from demur.settings import Settings
from demur.storage import search
from demur.storage.bodies import load_bodies
from demur.storage.dialect import among
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import run_bodies, run_tags, runs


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
    arrivals, problems = Preparer(project.settings(), settings.max_nesting).all(records)
    with project.write(create=True) as tx:
        new, ids, refused = sort_out(tx, arrivals)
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


def sort_out(tx: Tx, arrivals: list[Arrival]) -> tuple[list[Arrival], list[str], list[Problem]]:
    """The runs to store, the ids to acknowledge, and the problems with the rest."""
    known = _stored_bodies(tx, [arrival.id for arrival in arrivals])
    new = {}
    for arrival in arrivals:
        if arrival.id not in known:
            known[arrival.id], new[arrival.id] = arrival.body, arrival
    cyclic = closing_a_cycle(tx, {name: run.row["retry_of"] for name, run in new.items()})
    ids, problems = [], []
    redactor = tx.project.redactor()
    for arrival in arrivals:
        stored = known[arrival.id]
        # Redaction may have been turned on since the run was first posted.
        if stored != arrival.body and redactor.run(stored) != arrival.body:
            fields = [f for f in stored | arrival.body if stored.get(f) != arrival.body.get(f)]
            cause = f"{arrival.id!r} is already the id of a run with another {', '.join(fields)}"
            problems.append(arrival.problem(cause, "id"))
        elif arrival.id in cyclic:
            problems.append(arrival.problem("makes a cycle: it leads back to this run", "retry_of"))
        else:
            ids.append(arrival.id)
    return [arrival for name, arrival in new.items() if name not in cyclic], ids, problems


def _stored_bodies(tx: Tx, names: list[str]) -> dict[str, dict[str, Any]]:
    query = (
        sa.select(runs.c.external_id, run_bodies.c.posted)
        .join(run_bodies)
        .where(runs.c.project_id == tx.project.id, among(tx.session, runs.c.external_id, names))
    )
    return {name: json.loads(posted) for name, posted in tx.rows(query)}


def store_runs(tx: Tx, arrivals: Sequence[Arrival]) -> dict[str, int]:
    """Store runs whose ids are new, with keys that grow in the order given. Returns the keys."""
    if not arrivals:
        return {}
    rows = [arrival.row | {"project_id": tx.project.id} for arrival in arrivals]
    with grading.admit(tx, rows):
        keyed = {row["id"]: arrival for row, arrival in zip(rows, arrivals, strict=True)}
        _attach(tx, keyed)
    return {arrival.id: key for key, arrival in keyed.items()}


def revise_runs(tx: Tx, keyed: Mapping[int, Arrival]) -> None:
    """Give stored runs the bodies that their traces have grown into, where those differ."""
    before = load_bodies(tx, keyed)
    keyed = {key: run for key, run in keyed.items() if run.body != before[key].posted}
    if not keyed:
        return
    search.remove(tx, {key: before[key].transcript for key in keyed})
    for table in (run_bodies, run_tags):
        tx.session.execute(sa.delete(table).where(among(tx.session, table.c.run_id, keyed)))
    _attach(tx, keyed)
    grading.revise(tx, {key: run.row for key, run in keyed.items()})


def _attach(tx: Tx, keyed: Mapping[int, Arrival]) -> None:
    tx.execute_many(
        sa.insert(run_bodies),
        [{"run_id": key, "posted": compact_json(run.body)} for key, run in keyed.items()],
    )
    tx.execute_many(
        sa.insert(run_tags),
        [
            {"run_id": key, "tag": tag}
            for key, run in keyed.items()
            for tag in set(run.body.get("tags", ()))
        ],
    )
    search.add(tx, {key: run.terms for key, run in keyed.items()})


compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
