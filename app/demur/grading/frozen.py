"""Golden verdicts that outlive the text from which they were worked out."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from demur.grading.candidates import pair_runs
from demur.grading.judge_grades import forget_grades, forget_outdated
from demur.grading.matching import Candidate, Pairing
from demur.grading.rollups import RunRow
from demur.grading.verdicts import Expectation, Judgement, judge_by_golden
from demur.rules.transcript import Transcript
from demur.rules.vocabulary import REFUSALS, Outcome, VerdictSource
from demur.storage.dialect import among
from demur.storage.store import Tx
from demur.storage.tables import golden_items, golden_sets
from demur.storage.tables.frozen import TakenAs, frozen_pairings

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
    """Record what golden items make of runs whose text is about to go. Returns those recorded."""
    keys = [run["id"] for run in run_rows]
    pairings = {
        taken_as: pair_runs(tx, run_rows, dict.fromkeys(keys, outcome))
        for taken_as, outcome in _OUTCOMES.items()
    }
    # An item may have been edited, with its re-grading still queued. Later, nothing could tell.
    forget_outdated(tx, run_rows, pairings[TakenAs.ANSWER])
    rows = list(_rows(pairings, drafts))
    tx.execute_many(sa.insert(frozen_pairings), rows)
    return {row["run_id"] for row in rows}


def thaw(tx: Tx, outcomes: Mapping[int, Outcome]) -> dict[int, Pairing]:
    """The pairing that was frozen for each of these runs, at the outcome that it now has."""
    pairings = dict.fromkeys(outcomes, Pairing())
    if outcomes:
        chosen = among(tx.session, frozen_pairings.c.run_id, outcomes)
        for row in tx.rows(FROZEN_WITH_ITEMS.where(chosen)):
            if row.taken_as == _taken_as(outcomes[row.run_id]):
                pairings[row.run_id] = _pairing(row)
    return pairings


def forget_items(tx: Tx, item_ids: Collection[int]) -> None:
    """Items that are erased take their verdicts with them. A draft stays a draft."""
    theirs = among(tx.session, frozen_pairings.c.item_id, item_ids)
    forget_grades(tx, tx.values(sa.select(frozen_pairings.c.run_id).where(theirs)))
    nothing = _row(Pairing())
    tx.session.execute(sa.update(frozen_pairings).where(theirs).values(nothing))


def _rows(
    pairings: Mapping[TakenAs, Mapping[int, Pairing]], drafts: Mapping[int, str]
) -> Iterator[dict[str, Any]]:
    for taken_as, of_runs in pairings.items():
        for key, pairing in of_runs.items():
            if pairing.match:
                yield {"run_id": key, "taken_as": taken_as, **_row(pairing)}
            if taken_as == TakenAs.REFUSAL and key in drafts:
                sent = _had_it_been_sent(drafts[key], pairing)
                yield {"run_id": key, "taken_as": TakenAs.DRAFT, **_row(sent)}


def _had_it_been_sent(draft: str, refusal: Pairing) -> Pairing:
    if refusal.item is None:
        return Pairing()
    sent = judge_by_golden(Outcome.ANSWERED, Transcript(output=draft), refusal.item.expectation)
    return Pairing(refusal.match, refusal.item, sent)


def _taken_as(outcome: Outcome) -> TakenAs:
    if outcome in REFUSALS:
        return TakenAs.REFUSAL
    return TakenAs.ANSWER if outcome == Outcome.ANSWERED else TakenAs.UNRATED


def _row(pairing: Pairing) -> dict[str, Any]:
    return {
        "match": pairing.match,
        "item_id": pairing.item.item_id if pairing.item else None,
        "verdict": pairing.judgement.verdict,
        "reason_code": pairing.judgement.reason_code,
        "maybe_retrieval_miss": pairing.judgement.maybe_retrieval_miss,
    }


def _pairing(row: sa.Row[Any]) -> Pairing:
    if row.item_id is None:
        return Pairing(row.match)
    # A standing reads only the item's identity, so what it says today is not loaded.
    item = Candidate(row.item_id, row.golden_set, row.golden_id, "", None, Expectation(True))
    source = VerdictSource.GOLDEN if row.verdict else None
    judgement = Judgement(row.verdict, source, row.reason_code, row.maybe_retrieval_miss)
    return Pairing(row.match, item, judgement)
