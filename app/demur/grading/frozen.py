"""Saved golden verdicts, for runs whose text is dropped and so cannot be graded again."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from demur.grading.candidates import match_runs
from demur.grading.judge_grades import forget_grades, forget_outdated
from demur.grading.matching import Candidate, GoldenMatch
from demur.grading.rows import RunRow
from demur.grading.verdicts import Expectation, Judgement, judge_by_golden
from demur.rules.transcript import Transcript
from demur.rules.vocabulary import REFUSALS, Outcome, VerdictSource
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_sets
from demur.storage.tables.golden import TakenAs, frozen_pairings

_OUTCOMES = {
    TakenAs.REFUSAL: Outcome.REFUSED,
    TakenAs.ANSWER: Outcome.ANSWERED,
    TakenAs.UNRATED: Outcome.ERROR,
}

FROZEN_WITH_ITEMS = sa.select(
    frozen_pairings,
    golden_items.c.external_id.label("golden_id"),
    golden_sets.c.name.label("golden_set"),
).select_from(frozen_pairings.outerjoin(golden_items).outerjoin(golden_sets))


def freeze(tx: Tx, run_rows: Sequence[RunRow], drafts: Mapping[int, str]) -> set[int]:
    """Save the runs' golden verdicts for each possible outcome. Returns the saved runs' keys."""
    keys = [run["id"] for run in run_rows]
    golden_matches = {
        taken_as: match_runs(tx, run_rows, dict.fromkeys(keys, outcome))
        for taken_as, outcome in _OUTCOMES.items()
    }
    # An item's re-grading may still be queued. Without the text, an outdated grade cannot be seen.
    forget_outdated(tx, run_rows, golden_matches[TakenAs.ANSWER])
    rows = list(_rows(golden_matches, drafts))
    tx.execute_many(sa.insert(frozen_pairings), rows)
    return {row["run_id"] for row in rows}


def thaw(tx: Tx, outcomes: Mapping[int, Outcome]) -> dict[int, GoldenMatch]:
    """Each run's saved golden match, for the outcome that it now has."""
    golden_matches = dict.fromkeys(outcomes, GoldenMatch())
    if outcomes:
        chosen = in_list(tx.session, frozen_pairings.c.run_id, outcomes)
        for row in tx.rows(FROZEN_WITH_ITEMS.where(chosen)):
            if row.taken_as == _taken_as(outcomes[row.run_id]):
                golden_matches[row.run_id] = _golden_match(row)
    return golden_matches


def forget_items(tx: Tx, item_ids: Collection[int]) -> None:
    """Clear the saved verdicts of erased items. The rows stay, to record that a run had a draft."""
    theirs = in_list(tx.session, frozen_pairings.c.item_id, item_ids)
    forget_grades(tx, tx.values(sa.select(frozen_pairings.c.run_id).where(theirs)))
    nothing = _row(GoldenMatch())
    tx.session.execute(sa.update(frozen_pairings).where(theirs).values(nothing))


def _rows(
    golden_matches: Mapping[TakenAs, Mapping[int, GoldenMatch]], drafts: Mapping[int, str]
) -> Iterator[dict[str, Any]]:
    for taken_as, of_runs in golden_matches.items():
        for key, golden_match in of_runs.items():
            if golden_match.match:
                yield {"run_id": key, "taken_as": taken_as, **_row(golden_match)}
            if taken_as == TakenAs.REFUSAL and key in drafts:
                sent = _grade_draft(drafts[key], golden_match)
                yield {"run_id": key, "taken_as": TakenAs.DRAFT, **_row(sent)}


def _grade_draft(draft: str, refusal: GoldenMatch) -> GoldenMatch:
    if refusal.item is None:
        return GoldenMatch()
    sent = judge_by_golden(Outcome.ANSWERED, Transcript(output=draft), refusal.item.expectation)
    return GoldenMatch(refusal.match, refusal.item, sent)


def _taken_as(outcome: Outcome) -> TakenAs:
    if outcome in REFUSALS:
        return TakenAs.REFUSAL
    return TakenAs.ANSWER if outcome == Outcome.ANSWERED else TakenAs.UNRATED


def _row(golden_match: GoldenMatch) -> dict[str, Any]:
    return {
        "match": golden_match.match,
        "item_id": golden_match.item.item_id if golden_match.item else None,
        "verdict": golden_match.judgement.verdict,
        "reason_code": golden_match.judgement.reason_code,
        "maybe_retrieval_miss": golden_match.judgement.maybe_retrieval_miss,
    }


def _golden_match(row: sa.Row[Any]) -> GoldenMatch:
    if row.item_id is None:
        return GoldenMatch(row.match)
    # Grading needs only the item's identity here, so its current content is not loaded.
    item = Candidate(row.item_id, row.golden_set, row.golden_id, "", None, Expectation(True))
    source = VerdictSource.GOLDEN if row.verdict else None
    judgement = Judgement(row.verdict, source, row.reason_code, row.maybe_retrieval_miss)
    return GoldenMatch(row.match, item, judgement)
