"""Finding the golden items that could grade some runs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any

import sqlalchemy as sa

from demur.grading.labelled_runs import ItemQuestion, preview_precedents, read_precedents
from demur.grading.matching import Candidate, GoldenMatch, choose_match
from demur.grading.precedents import judge_by_precedent
from demur.grading.rows import RunRow
from demur.grading.verdicts import Expectation, Grader
from demur.rules.transcript import read_transcript
from demur.rules.vocabulary import BY_PEOPLE, Grading, Match, Outcome
from demur.storage import search
from demur.storage.bodies import Body, load_bodies, save_borrowed_inputs
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.search_terms import index_terms
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_sets, golden_versions, golden_wordings, runs

_Found = tuple[Match, list[Candidate]]

ACTIVE_VERSIONS = (
    sa.select(golden_versions, golden_items.c.external_id, golden_sets.c.name.label("set_name"))
    .select_from(golden_versions.join(golden_items).join(golden_sets))
    .where(golden_sets.c.project_id == sa.bindparam("project"), golden_versions.c.active)
)
# Each active version, once for each of its wordings.
ACTIVE_WORDINGS = ACTIVE_VERSIONS.join(
    golden_wordings,
    (golden_wordings.c.item_id == golden_items.c.id)
    & (
        sa.func.coalesce(golden_wordings.c.version_id, golden_versions.c.id) == golden_versions.c.id
    ),
)
_BY_WORDING = ACTIVE_WORDINGS.add_columns(golden_wordings.c.question_key.label("asked")).where(
    in_list_parameter(golden_wordings.c.question_key, "wanted")
)


@dataclass(frozen=True)
class Proposal:
    """An edit that is not stored yet."""

    replaced_items: set[int]
    # Each with the keys of its question and wordings.
    versions: list[tuple[Candidate, set[int]]]
    # Whether the labelled runs that ask these questions will be linked to the items.
    will_link: bool = False


def active_versions(tx: Tx) -> sa.Select[Any]:
    return ACTIVE_VERSIONS.params(project=tx.project.id)


def match_runs(
    tx: Tx,
    run_rows: Sequence[RunRow],
    outcomes: dict[int, Outcome],
    bodies: dict[int, Body] | None = None,
    *,
    fill_inputs: bool = True,
    proposal: Proposal | None = None,
) -> dict[int, GoldenMatch]:
    """Find each run's golden item. `bodies` are loaded unless the caller has them.

    With `fill_inputs`, a run with only a golden id gets the item's question as its input, to be
    shown and searched. Without it nothing is written, so the project's write lock is not needed.
    """
    found = _find_candidates(tx, run_rows, proposal)
    contenders = [run for run in run_rows if found[run["id"]][1]]
    bodies = bodies or load_bodies(tx, [run["id"] for run in contenders])
    later = later_turns(tx, contenders)
    golden_matches, grader = {}, Grader()
    for run in run_rows:
        run_key, (found_by, candidates) = run["id"], found[run["id"]]
        if not candidates:
            golden_matches[run_key] = GoldenMatch(
                Match.UNKNOWN_ID if found_by == Match.BY_ID else None
            )
            continue
        # Leave out `borrowed_input`: it came from an earlier match, and must not affect this one.
        transcript = read_transcript(bodies[run_key].posted)
        if found_by == Match.BY_QUESTION and (transcript.is_follow_up or run_key in later):
            golden_matches[run_key] = GoldenMatch(Match.FOLLOW_UP)
        else:
            outcome, redactor = outcomes[run_key], bodies[run_key].redactor
            golden_matches[run_key] = choose_match(
                found_by, candidates, outcome, transcript, run["started_at"], grader, redactor
            )
    golden_matches |= _follow_precedents(tx, contenders, golden_matches, outcomes, bodies, proposal)
    if fill_inputs:
        items = {
            run["id"]: golden_matches[run["id"]].item
            for run in contenders
            if run["question_key"] is None
        }
        fill_missing_inputs(tx, bodies, {key: item.question for key, item in items.items() if item})
    return golden_matches


def _follow_precedents(
    tx: Tx,
    run_rows: Sequence[RunRow],
    golden_matches: Mapping[int, GoldenMatch],
    outcomes: Mapping[int, Outcome],
    bodies: Mapping[int, Body],
    proposal: Proposal | None,
) -> dict[int, GoldenMatch]:
    """A labelled run keeps the item's own verdict, so that it shows where the item is wrong."""
    unlabelled = [
        (run["id"], item, (item.item_id, run["question_key"]))
        for run in run_rows
        if (item := golden_matches[run["id"]].item) and run["verdict_source"] not in BY_PEOPLE
    ]
    wanted: set[ItemQuestion] = {asked for _, _, asked in unlabelled}
    if proposal:
        kept = {(version.item_id, key) for version, keys in proposal.versions for key in keys}
        lost = {asked for asked in wanted - kept if asked[0] in proposal.replaced_items}
        precedents = preview_precedents(tx, wanted, lost, will_link=proposal.will_link)
    else:
        precedents = read_precedents(tx, wanted)
    followed = {}
    for key, item, asked in unlabelled:
        if its := [each for each in precedents.get(asked, ()) if item.in_effect(each.started_at)]:
            said, by_item = bodies[key].transcript, golden_matches[key].judgement
            judgement = judge_by_precedent(by_item, outcomes[key], said, item.expectation, its)
            followed[key] = replace(golden_matches[key], judgement=judgement)
    return followed


def _find_candidates(
    tx: Tx, run_rows: Sequence[RunRow], proposal: Proposal | None
) -> dict[int, _Found]:
    linked = _index(tx, golden_versions.c.item_id, {run["linked_item_id"] for run in run_rows})
    by_id = _index(tx, golden_items.c.external_id, {run["golden_ref"] for run in run_rows})
    by_question = items_asking(tx, {run["question_key"] for run in run_rows})
    if proposal:
        for found in (*linked.values(), *by_id.values(), *by_question.values()):
            found[:] = [each for each in found if each.item_id not in proposal.replaced_items]
        for version, question_keys in proposal.versions:
            linked[version.item_id].append(version)
            by_id[version.external_id].append(version)
            for key in question_keys:
                by_question[key].append(version)

    def find(run: RunRow) -> _Found:
        if linked[run["linked_item_id"]]:
            return Match.LINKED, linked[run["linked_item_id"]]
        if run["golden_ref"] is not None:
            found_by, candidates = Match.BY_ID, by_id[run["golden_ref"]]
        else:
            found_by, candidates = Match.BY_QUESTION, by_question[run["question_key"]]
        if (set_name := run["golden_set_ref"]) is not None:
            candidates = [each for each in candidates if each.set_name == set_name]
        return found_by, candidates

    return {run["id"]: find(run) for run in run_rows}


def items_asking(tx: Tx, question_keys: set[int | None]) -> defaultdict[Any, list[Candidate]]:
    """The active versions that have each question, as their own or as a wording."""
    index = _index(tx, golden_versions.c.question_key, question_keys)
    if wanted := question_keys - {None}:
        rows = tx.rows(_BY_WORDING, project=tx.project.id, wanted=wanted)
        for row in {(row.asked, row.id): row for row in rows}.values():
            if row.asked != row.question_key:
                index[row.asked].append(_candidate(row))
    return index


def _index(
    tx: Tx, column: sa.ColumnElement[Any], values: set[Any]
) -> defaultdict[Any, list[Candidate]]:
    index: defaultdict[Any, list[Candidate]] = defaultdict(list)
    if wanted := values - {None}:
        for row in tx.rows(_versions_by(column), project=tx.project.id, wanted=wanted):
            index[row._mapping[column]].append(_candidate(row))
    return index


@cache
def _versions_by(column: sa.ColumnElement[Any]) -> sa.Select[Any]:
    return ACTIVE_VERSIONS.where(in_list_parameter(column, "wanted"))


def _candidate(row: sa.Row[Any]) -> Candidate:
    return Candidate(
        item_id=row.item_id,
        set_name=row.set_name,
        external_id=row.external_id,
        question=row.question,
        context=row.context,
        expectation=Expectation(
            row.answerable, row.answers, row.evidence, Grading(row.grading), row.question
        ),
        effective_from=row.effective_from,
        effective_to=row.effective_to,
        wordings=row.wordings,
    )


def later_turns(tx: Tx, run_rows: Sequence[RunRow]) -> set[int]:
    """The runs whose conversation already held another question. A repeat is not a follow-up."""
    conversations = {run["conversation_id"] for run in run_rows} - {None}
    if not conversations:
        return set()
    first_asked: defaultdict[str | None, list[tuple[datetime, int]]] = defaultdict(list)
    for conversation, key, at in tx.rows(
        sa.select(runs.c.conversation_id, runs.c.question_key, sa.func.min(runs.c.started_at))
        .where(runs.c.project_id == tx.project.id)
        .where(in_list(tx.session, runs.c.conversation_id, conversations))
        .group_by(runs.c.conversation_id, runs.c.question_key)
        .order_by(sa.func.min(runs.c.started_at))
    ):
        first_asked[conversation].append((at, key))
    return {
        run["id"]
        for run in run_rows
        # Of the two oldest questions, at least one is not this run's own.
        for at, key in first_asked[run["conversation_id"]][:2]
        if at < run["started_at"] and key != run["question_key"]
    }


def fill_missing_inputs(
    tx: Tx, bodies: dict[int, Body], questions: Mapping[int, str | None]
) -> None:
    filled = {
        run_key: replace(bodies[run_key], borrowed_input=question)
        for run_key, question in questions.items()
        if question != bodies[run_key].borrowed_input
    }
    if not filled:
        return
    search.remove(tx, {run_key: bodies[run_key].transcript for run_key in filled})
    search.add(tx, {run_key: index_terms(body.transcript) for run_key, body in filled.items()})
    save_borrowed_inputs(tx, {run_key: body.borrowed_input for run_key, body in filled.items()})
