"""Finding the labelled runs that are precedents, and the runs that depend on them.

Labels are precedents only where a reviewer linked the question to the item, as making an item from
runs does. Elsewhere the item is someone's own statement, and a label changes no other run.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from demur.grading.precedents import Precedent
from demur.grading.rows import RunRow
from demur.rules.vocabulary import BY_PEOPLE, Match, Outcome, OutcomeSource, ReasonCode, Verdict
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import runs

# A golden item's key, and a question's.
ItemQuestion = tuple[int | None, int | None]

# All that a run tells its repeats, beside its text.
_WATCHED = (
    *("golden_item_id", "golden_match", "verdict_source", "verdict"),
    *("reason_code", "contradicts_golden"),
)
_ITEM_AND_QUESTION = runs.c["golden_item_id", "question_key"]
_ASKING = (
    runs.c.project_id == sa.bindparam("project"),
    in_list_parameter(runs.c.question_key, "asked"),
)
_LINKED = (
    sa.select(*_ITEM_AND_QUESTION)
    .where(in_list_parameter(runs.c.linked_item_id, "items"), runs.c.linked_item_id.is_not(None))
    .where(runs.c.golden_match == Match.LINKED.value, runs.c.question_key.is_not(None))
)
_LABELLED = (
    sa.select(runs)
    .where(*_ASKING, runs.c.verdict_source.in_(list(map(str, BY_PEOPLE))))
    .order_by(runs.c.id)
)
_MATCHED = sa.select(runs.c.id, *_ITEM_AND_QUESTION).where(*_ASKING)


def read_precedents(tx: Tx, wanted: set[ItemQuestion]) -> dict[ItemQuestion, list[Precedent]]:
    """Only where a label overrules the item: labels that all agree with it would change nothing."""
    labelled = _labelled(tx, _linked(tx, wanted))
    return _load(tx, {key: its for key, its in labelled.items() if any(map(_overrules, its))})


def preview_precedents(
    tx: Tx, wanted: set[ItemQuestion], lost: set[ItemQuestion], *, will_link: bool
) -> dict[ItemQuestion, list[Precedent]]:
    """As they would be after an edit, which takes the `lost` wordings from their items.

    With `will_link`, they are for new items made from labelled runs.
    """
    if not will_link:
        labelled = _labelled(tx, _linked(tx, wanted))
        for key in lost & labelled.keys():
            labelled[key] = [r for r in labelled[key] if r["golden_match"] != Match.BY_QUESTION]
        return _load(tx, labelled)
    found = _load(tx, _labelled(tx, {(None, asked) for _, asked in wanted}))
    return {(item, asked): found.get((None, asked), []) for item, asked in wanted}


def matters_to_repeats(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    return any(old[name] != new[name] for name in _WATCHED)


def repeats_of(tx: Tx, run_rows: Iterable[RunRow]) -> set[int]:
    """The runs whose verdicts may depend on these, as they are now or were before a change."""
    matched = [run for run in run_rows if run["golden_item_id"] and run["question_key"] is not None]
    linked = {_key(run) for run in matched if run["golden_match"] == Match.LINKED}
    labelled = [run for run in matched if run["verdict_source"] in BY_PEOPLE]
    linked |= _linked(tx, set(map(_key, labelled)))
    labelled += [run for its in _labelled(tx, linked).values() for run in its]
    if not (overruled := linked & {_key(run) for run in labelled if _overrules(run)}):
        return set()
    rows = tx.rows(_MATCHED, project=tx.project.id, asked={asked for _, asked in overruled})
    return {key for key, item, asked in rows if (item, asked) in overruled}


def _key(run: RunRow) -> ItemQuestion:
    return run["golden_item_id"], run["question_key"]


def _overrules(run: RunRow) -> bool:
    return run["contradicts_golden"] or run["outcome_source"] == OutcomeSource.REVIEWER


def _linked(tx: Tx, wanted: set[ItemQuestion]) -> set[ItemQuestion]:
    rows = tx.rows(_LINKED, items={item for item, _ in wanted}) if wanted else []
    return wanted & {(item, asked) for item, asked in rows}


def _labelled(tx: Tx, wanted: set[ItemQuestion]) -> dict[ItemQuestion, list[RunRow]]:
    questions = {asked for _, asked in wanted} - {None}
    found = defaultdict(list)
    for row in tx.rows(_LABELLED, project=tx.project.id, asked=questions) if questions else ():
        if _key(run := row._asdict()) in wanted:
            found[_key(run)].append(run)
    return found


def _load(
    tx: Tx, labelled: Mapping[ItemQuestion, list[RunRow]]
) -> dict[ItemQuestion, list[Precedent]]:
    bodies = load_bodies(tx, [run["id"] for its in labelled.values() for run in its])

    def precedent(run: RunRow) -> Precedent:
        reason = run["reason_code"]
        return Precedent(
            bodies[run["id"]].transcript,
            run["started_at"],
            Outcome(run["reported_outcome"]),
            Verdict(str(run["verdict"])),
            ReasonCode(reason) if reason else None,
        )

    return {key: list(map(precedent, its)) for key, its in labelled.items()}
