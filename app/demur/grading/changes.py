"""Re-grade the affected runs when a run is added, revised or deleted, or an item is edited."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import cache
from operator import itemgetter
from typing import Any, cast

import sqlalchemy as sa

from demur.grading import rechecks
from demur.grading.candidates import ACTIVE_VERSIONS, ACTIVE_WORDINGS
from demur.grading.labelled_runs import repeats_of
from demur.grading.matching import GoldenMatch
from demur.grading.regrade import UPDATE_RUN, compute_standing, load_runs, predecessors, retries_of
from demur.grading.regrade_jobs import queue_regrade, regrade_in_turns
from demur.grading.rollups import batched_updates, recount
from demur.grading.rows import Reported, RunRow
from demur.grading.topic_days import recounting_topics
from demur.grading.wordings import forget_wordings
from demur.rules.vocabulary import Outcome
from demur.storage.bulk import insert_rows, reserve_keys
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_versions, golden_wordings, runs

_reported = itemgetter("reported_outcome", "reported_outcome_source", "reported_reason_code")
_KNOWN_QUESTIONS = sa.union_all(
    *(
        query.with_only_columns(key).where(in_list_parameter(key, "asked"))
        for query, key in (
            (ACTIVE_VERSIONS, golden_versions.c.question_key),
            (ACTIVE_WORDINGS, golden_wordings.c.question_key),
        )
    )
)


def insert_runs(tx: Tx, new_columns: Sequence[Mapping[str, Any]]) -> list[RunRow]:
    """Insert ungraded rows. Store their bodies next, and then call `grade_new_runs`."""
    keys, project_id = reserve_keys(tx, runs, len(new_columns)), tx.project.id
    rows = [
        {**columns, **_initial_columns(*_reported(columns)), "id": key, "project_id": project_id}
        for columns, key in zip(new_columns, keys, strict=True)
    ]
    insert_rows(tx, runs, rows)
    return cast(list[RunRow], rows)


def grade_new_runs(tx: Tx, new_runs: Sequence[RunRow]) -> None:
    """Count the runs, and grade those that need it. Most match no item and retry nothing."""
    keys = {run["external_id"]: run["id"] for run in new_runs}
    retried = {keys[retry.retry_of] for retry in retries_of(tx, new_runs)}
    rechecks.after_arrival(tx, new_runs, are_retried=bool(retried))
    with batched_updates(tx):
        recount(tx, added=new_runs)
        regrade_in_turns(tx, retried | _with_candidates(tx, new_runs) | _neighbours(tx, new_runs))


@cache
def _initial_columns(outcome: Outcome, source: str | None, reason: str | None) -> dict[str, Any]:
    reported = Reported(
        reported_outcome=outcome, reported_outcome_source=source, reported_reason_code=reason
    )
    standing = compute_standing(reported, outcome, (), GoldenMatch())
    unset = dict.fromkeys(("linked_item_id", "topic_id", "text_dropped_at"))
    return {**standing, "revision": 1, **unset}


def revise(tx: Tx, new_columns: Mapping[int, Mapping[str, Any]]) -> None:
    """Update the rows of runs whose bodies were just replaced, and grade them again."""
    before = load_runs(tx, new_columns)
    changes = [
        {
            **new_columns[run["id"]],
            "key": run["id"],
            "revision": run["revision"] + 1,
            "checked": False,
        }
        for run in before
    ]
    with recounting_topics(tx, [run["id"] for run in before if run["topic_id"]]):
        tx.execute_many(UPDATE_RUN, changes)
    after = load_runs(tx, new_columns)
    recount(tx, removed=before, added=after)
    rechecks.after_arrival(tx, [*before, *after])
    asked = {run["id"]: run["question_key"] for run in before if run["linked_item_id"]}
    reworded = [r["id"] for r in after if r["id"] in asked and asked[r["id"]] != r["question_key"]]
    twins = forget_wordings(tx, reworded) if reworded else set()
    regrade_in_turns(tx, new_columns.keys() | twins | _neighbours(tx, [*before, *after]))


def note_dropped_text(tx: Tx, dropped_at: Mapping[int, datetime]) -> None:
    """Such runs still count in every figure, but leave the review pools."""
    before = load_runs(tx, dropped_at)
    after: list[RunRow] = [{**run, "text_dropped_at": dropped_at[run["id"]]} for run in before]
    changes = [{"key": key, "text_dropped_at": at} for key, at in dropped_at.items()]
    tx.execute_many(UPDATE_RUN, changes)
    recount(tx, removed=before, added=after)
    regrade_in_turns(tx, forget_wordings(tx, dropped_at) | repeats_of(tx, after))


def delete_runs(tx: Tx, run_keys: Collection[int]) -> None:
    """Delete runs, and re-grade their earlier attempts and the rest of their conversations."""
    leaving = load_runs(tx, run_keys)
    recount(tx, removed=leaving)
    rechecks.before_deletion(tx, leaving)
    twins = forget_wordings(tx, run_keys) - set(run_keys)
    with recounting_topics(tx, [run["id"] for run in leaving if run["topic_id"]]):
        tx.session.execute(sa.delete(runs).where(in_list(tx.session, runs.c.id, run_keys)))
    regrade_in_turns(tx, twins | _neighbours(tx, leaving))


def regrade_later(tx: Tx, item_ids: Collection[int]) -> None:
    """Queue the re-grading of every run that these golden items could grade, or once did."""
    queue_regrade(tx, runs_touched_by(tx, item_ids))


def runs_touched_by(tx: Tx, item_ids: Collection[int]) -> list[int]:
    edited = in_list(tx.session, golden_items.c.id, item_ids)
    names = sa.select(golden_items.c.external_id).where(edited)
    questions = sa.select(golden_versions.c.question_key).join(golden_items).where(edited)
    wordings = sa.select(golden_wordings.c.question_key).join(golden_items).where(edited)
    in_project = sa.select(runs.c.id).where(runs.c.project_id == tx.project.id)
    touched = sa.union(
        in_project.where(runs.c.golden_ref.in_(names)),
        in_project.where(runs.c.question_key.in_(questions)),
        in_project.where(runs.c.question_key.in_(wordings)),
        sa.select(runs.c.id).where(in_list(tx.session, runs.c.linked_item_id, item_ids)),
    )
    return tx.values(touched)


def _with_candidates(tx: Tx, new_runs: Sequence[RunRow]) -> set[int]:
    asked = {run["question_key"] for run in new_runs} - {None}
    known = set(tx.values(_KNOWN_QUESTIONS, project=tx.project.id, asked=asked))
    return {run["id"] for run in new_runs if run["golden_ref"] or run["question_key"] in known}


def _neighbours(tx: Tx, run_rows: Sequence[RunRow]) -> set[int]:
    """Earlier attempts, repeats, and turns that may have become or ceased to be follow-ups."""
    neighbours = set(predecessors(tx, run_rows)) | repeats_of(tx, run_rows)
    if conversations := {run["conversation_id"] for run in run_rows} - {None}:
        turns = sa.select(runs.c.id).where(
            runs.c.project_id == tx.project.id,
            in_list(tx.session, runs.c.conversation_id, conversations),
            runs.c.golden_match.is_not(None),
        )
        neighbours.update(tx.values(turns))
    return neighbours
