"""Recording, in the background, what the most similar golden item would say of each refusal.

Estimates use these opinions as strata, so none may have seen its run's label. Reviewers' links and
edits follow from what they read. A run's opinion therefore rests only on what the golden set held
before the first label or link since the run arrived, on whichever run that was.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from demur.embeddings.backlog import waiting_items
from demur.embeddings.encoders import Encoder
from demur.embeddings.vectors import IS_OF_RUN, unpack
from demur.golden.items import stored_item, versions
from demur.golden.sets import IS_CURRENT
from demur.review.suggested_items import suggest
from demur.rules.instants import END_OF_TIME, EPOCH
from demur.rules.vocabulary import REFUSALS, Outcome, Verdict
from demur.storage.bodies import Body, load_bodies
from demur.storage.dialect import in_list
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import golden_versions, golden_wordings, labels, runs
from demur.storage.tables.embeddings import ItemOpinion, run_vectors

_AT_ONCE, _FORGOTTEN_AT_ONCE = 200, 5000
_BATCHES_A_PASS = 25
# Higher than Review's, since nobody checks that the two ask the same thing.
_LEAST_COSINE = 0.6


class OpinionWriter:
    """Run by the embedding task, after it has embedded a project's questions."""

    def __init__(self) -> None:
        # By project, the last golden edit that has been seen. This only saves a search.
        self._last_edits: dict[int, int] = {}

    def __call__(self, project: ProjectStore, encoder: Encoder) -> Iterator[bool]:
        for _ in range(_BATCHES_A_PASS):
            with project.read() as tx:
                if (last_edit := _last_edit(tx)) is None:
                    return
                is_edited = self._last_edits.get(tx.project.id) != last_edit
                outdated = _outdated(tx, last_edit) if is_edited else []
                found = [] if outdated else _next_opinions(tx, encoder)
            for at in range(0, len(outdated), _FORGOTTEN_AT_ONCE):
                with project.write() as tx:
                    _forget(tx, outdated[at : at + _FORGOTTEN_AT_ONCE])
            self._last_edits[tx.project.id] = last_edit
            if found:
                with project.write() as tx:
                    _save(tx, encoder, found, last_edit)
            elif not outdated:
                return
            yield True


def _last_edit(tx: Tx) -> int | None:
    key: int | None = tx.value(versions(tx).with_only_columns(sa.func.max(golden_versions.c.id)))
    return key


def _outdated(tx: Tx, last_edit: int) -> list[int]:
    """The opinions of runs that arrived before a review stay as they are."""
    last_review = max((at for at, _ in _reviews(tx)), default=EPOCH)
    return tx.values(
        sa.select(runs.c.id)
        .join_from(run_vectors, runs, IS_OF_RUN)
        .where(runs.c.project_id == tx.project.id, runs.c.received_at > last_review)
        .where(run_vectors.c.last_edit < last_edit)
    )


def _forget(tx: Tx, run_keys: list[int]) -> None:
    theirs = sa.update(run_vectors).where(in_list(tx.session, run_vectors.c.run_id, run_keys))
    tx.session.execute(theirs.values(opinion=None, last_edit=None))


def _save(tx: Tx, encoder: Encoder, found: list[dict[str, Any]], last_edit: int) -> None:
    of_run = sa.update(run_vectors).where(
        run_vectors.c.run_id == sa.bindparam("key"),
        run_vectors.c.question_key == sa.bindparam("asked"),
        run_vectors.c.model == encoder.name,
    )
    tx.execute_many(of_run, [each | {"last_edit": last_edit} for each in found])


def _next_opinions(tx: Tx, encoder: Encoder) -> list[dict[str, Any]]:
    columns = runs.c["id", "question_key", "started_at", "received_at", "reported_outcome"]
    waiting = tx.rows(
        sa.select(*columns, run_vectors.c.vector)
        .join_from(run_vectors, runs, IS_OF_RUN)
        .where(run_vectors.c.last_edit.is_(None), run_vectors.c.model == encoder.name)
        .where(runs.c.project_id == tx.project.id)
        .order_by(run_vectors.c.run_id)
        .limit(_AT_ONCE)
    )
    if not waiting or tx.rows(waiting_items(tx, encoder.name).limit(1)):
        return []
    nearest = _nearest_items(tx, encoder, waiting)
    chosen = in_list(tx.session, golden_versions.c.item_id, set(nearest.values()))
    items = {row.item_id: row for row in tx.rows(versions(tx).where(chosen, IS_CURRENT))}
    bodies = load_bodies(tx, nearest)
    return [
        {
            "key": run.id,
            "asked": run.question_key,
            "opinion": _opinion(tx, run, items.get(nearest.get(run.id)), bodies.get(run.id)),
        }
        for run in waiting
    ]


def _opinion(tx: Tx, run: Any, version: Any, body: Body | None) -> ItemOpinion | None:
    if run.reported_outcome not in REFUSALS:
        return None  # It has a vector only because a label made it a refusal.
    if version is None or body is None or body.transcript.is_follow_up:
        return ItemOpinion.NO_ITEM
    implied = suggest(tx, stored_item(version), Outcome.REFUSED, body, run.started_at).implied
    if implied is None:
        return ItemOpinion.NO_ITEM
    if implied.verdict == Verdict.TRUE_REFUSAL:
        return ItemOpinion.TRUE_REFUSAL
    is_a_guess = implied.maybe_retrieval_miss or body.transcript.context is None
    return ItemOpinion.MAYBE_FALSE_REFUSAL if is_a_guess else ItemOpinion.FALSE_REFUSAL


def _nearest_items(tx: Tx, encoder: Encoder, waiting: Sequence[Any]) -> dict[int, int]:
    """By run: the nearest item, going by the questions and wordings that the run may see."""
    from demur.embeddings.item_index import read_index

    index, vectors = read_index(tx, encoder), unpack([run.vector for run in waiting])
    near = [index.within(vector, _LEAST_COSINE) for vector in vectors]
    edited, remembered = _change_times(tx, {item for its in near for item, _ in its})
    nearest = {}
    for run, deadline, its in zip(waiting, _deadlines(tx, waiting), near, strict=True):
        for item, asked in its:
            changed = max(edited.get(item, END_OF_TIME), remembered.get((item, asked), EPOCH))
            # An item in the run's own words may have been made from it.
            if changed < deadline and asked != run.question_key:
                nearest[run.id] = item
                break
    return nearest


def _deadlines(tx: Tx, waiting: Sequence[Any]) -> list[datetime]:
    """For each run, the time of the first review since it arrived."""
    reviews = sorted(_reviews(tx))
    times = [*(at for at, _ in reviews), END_OF_TIME]
    # An imported run's own label can be older than its arrival.
    own = {key: at for at, key in reversed(reviews)}
    return [
        min(times[bisect_left(times, run.received_at)], own.get(run.id, END_OF_TIME))
        for run in waiting
    ]


def _reviews(tx: Tx) -> list[tuple[datetime, int]]:
    """The time and the run of each label and link."""
    labelled = sa.select(*labels.c["created_at", "run_id"]).filter_by(project_id=tx.project.id)
    linked = sa.select(*runs.c["linked_at", "id"]).where(
        runs.c.project_id == tx.project.id,
        runs.c.linked_item_id.is_not(None),
        runs.c.linked_at.is_not(None),
    )
    return [(at, key) for at, key in tx.rows(labelled.union_all(linked))]


def _change_times(
    tx: Tx, item_keys: set[int]
) -> tuple[dict[int, datetime], dict[tuple[int, int], datetime]]:
    """When each item was last edited, and when each of its wordings was first remembered."""
    edits = sa.select(golden_versions.c.item_id, sa.func.max(golden_versions.c.created_at))
    edits = edits.where(in_list(tx.session, golden_versions.c.item_id, item_keys))
    wording = golden_wordings.c["item_id", "question_key"]
    links = sa.select(*wording, sa.func.min(runs.c.linked_at)).join_from(golden_wordings, runs)
    links = links.where(in_list(tx.session, golden_wordings.c.item_id, item_keys))
    return (
        dict(tx.rows(edits.group_by(golden_versions.c.item_id))),
        {(item, asked): at or EPOCH for item, asked, at in tx.rows(links.group_by(*wording))},
    )
