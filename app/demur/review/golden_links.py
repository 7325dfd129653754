"""Linking runs to a golden item: an existing one, or a new one made from the runs."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.golden.edits import preview_import, save_new_item
from demur.golden.items import find_item, item_key
from demur.golden.wordings import wording_columns
from demur.grading.candidates import items_asking, later_turns
from demur.grading.regrade import load_runs
from demur.grading.rows import RunRow
from demur.grading.wordings import forget_wordings, runs_asking
from demur.rules.golden_item import Item
from demur.rules.instants import now
from demur.rules.transcript import read_transcript
from demur.runs.lookup import find_run
from demur.runs.ownership import owner_of
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import golden_items, golden_wordings, runs


class Wording(StrEnum):
    """What became of a linked run's question."""

    REMEMBERED = "remembered"
    ONLY_THIS_RUN = "only_this_run"
    NO_QUESTION = "no_question"
    FOLLOW_UP = "follow_up"
    # The item was written with these words.
    KNOWN = "known"
    # Another item has these words. A second claim could cost that item's runs their verdicts.
    TAKEN = "taken"


@dataclass(frozen=True)
class Linked:
    wordings: list[Wording]
    # The other runs that the item now grades because of the link.
    twins: int
    # Whether there were too many to grade before the commit, so that it may grade more.
    may_be_more: bool


def link(tx: Tx, run_id: str, set_name: str, item_id: str, *, remember: bool = False) -> Linked:
    """With `remember`, the run's question becomes a wording of the item."""
    return link_all(tx, [run_id], set_name, item_id, remember=remember)


def link_all(
    tx: Tx, run_ids: Sequence[str], set_name: str, item_id: str, *, remember: bool = False
) -> Linked:
    find_item(tx, set_name, item_id)
    item, keys = item_key(tx, set_name, item_id), _run_keys(tx, run_ids)
    touched = _set_links(tx, keys, item)
    wordings = dict.fromkeys(keys, Wording.ONLY_THIS_RUN)
    if remember:
        linked = load_runs(tx, keys)
        wordings |= _remember(tx, linked, item)
        new = (run for run in linked if wordings[run["id"]] == Wording.REMEMBERED)
        touched |= runs_asking(tx, {run["question_key"] or 0 for run in new})
    graded = sa.select(sa.func.count()).where(
        in_list(tx.session, runs.c.id, touched - set(keys)), runs.c.golden_item_id == item
    )
    before = tx.value(graded)
    grading.regrade_in_turns(tx, keys)
    any_left = grading.regrade_in_turns(tx, touched - set(keys))
    return Linked(list(wordings.values()), max(0, tx.value(graded) - before), any_left)


def unlink(tx: Tx, run_id: str) -> None:
    """Also takes back the wording that the link left."""
    unlink_all(tx, [run_id])


def unlink_all(tx: Tx, run_ids: Sequence[str]) -> None:
    keys = _run_keys(tx, run_ids)
    twins = _set_links(tx, keys, None) - set(keys)
    grading.regrade_in_turns(tx, keys)
    grading.regrade_in_turns(tx, twins)


def add_to_golden_set(
    project: ProjectStore, run_id: str, set_name: str, item: Item, author: str
) -> None:
    with project.write() as tx:
        make_item(tx, [run_id], set_name, item, author)
    grading.catch_up(project)


def make_item(tx: Tx, run_ids: Sequence[str], set_name: str, item: Item, author: str) -> str:
    """Add an item, link the runs to it, and remember their questions. Returns its id.

    Erasure takes the item's own question for the first run's words. Call `grading.catch_up` after
    the commit.
    """
    if preview_import(tx, set_name, [item]).created:
        # Reviving a deleted item with the same words would mix two people's history in one.
        item = item.model_copy(update={"id": f"r-{uuid.uuid4().hex[:12]}"})
    summary = save_new_item(tx, set_name, item, author)
    item_id = summary.ids[0]
    if summary.created:
        made = sa.update(golden_items).where(golden_items.c.id == item_key(tx, set_name, item_id))
        owner = owner_of(tx, find_run(tx, run_ids[0]))
        whose = {"source_user_id": owner.user_id, "source_conversation_id": owner.conversation_id}
        tx.session.execute(made.values(whose))
    link_all(tx, run_ids, set_name, item_id, remember=True)
    return item_id


def _run_keys(tx: Tx, run_ids: Sequence[str]) -> list[int]:
    return [find_run(tx, run_id).id for run_id in run_ids]


def _set_links(tx: Tx, keys: Sequence[int], item: int | None) -> set[int]:
    """Returns the runs to re-grade."""
    chosen = in_list(tx.session, runs.c.id, keys)
    link = {"linked_item_id": item, "linked_at": None if item is None else now()}
    tx.session.execute(sa.update(runs).where(chosen).values(link))
    return {*keys, *forget_wordings(tx, keys)}


def _remember(tx: Tx, linked: Sequence[RunRow], item: int) -> dict[int, Wording]:
    bodies, later = load_bodies(tx, [run["id"] for run in linked]), later_turns(tx, linked)
    holders = items_asking(tx, {run["question_key"] for run in linked})
    outcomes: dict[int, Wording] = {}
    rows: list[dict[str, Any]] = []
    for run in linked:
        key, asked = run["id"], run["question_key"]
        transcript = read_transcript(bodies[key].posted)
        if asked is None or run["text_dropped_at"] or not transcript.input:
            outcomes[key] = Wording.NO_QUESTION
        elif transcript.is_follow_up or key in later:
            outcomes[key] = Wording.FOLLOW_UP
        elif any(its.item_id == item and its.has_words(transcript.input) for its in holders[asked]):
            outcomes[key] = Wording.KNOWN
        elif any(its.item_id != item for its in holders[asked]):
            outcomes[key] = Wording.TAKEN
        else:
            outcomes[key] = Wording.REMEMBERED
            place = {"item_id": item, "run_id": key, "question_key": asked}
            rows.append(wording_columns(transcript.input) | place)
    tx.execute_many(sa.insert(golden_wordings), rows)
    return outcomes
