"""Computing a run's standing: its outcome, its verdict, and whether it is superseded."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, cast

import sqlalchemy as sa

from demur.grading import rechecks
from demur.grading.candidates import match_runs
from demur.grading.frozen import thaw
from demur.grading.judge_grades import standing_grades
from demur.grading.labelled_runs import matters_to_repeats, repeats_of
from demur.grading.matching import GoldenMatch
from demur.grading.rollups import recount
from demur.grading.rows import Reported, RunRow, Standing
from demur.grading.topic_days import recounting_topics
from demur.grading.verdicts import (
    Vote,
    contradicts,
    corrected_outcome,
    deciding_votes,
    is_lone_vote,
    judge_by_results,
    standing_judgement,
)
from demur.rules.vocabulary import REFUSALS, Outcome, OutcomeSource, Verdict
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import labels, retractions, runs, second_reviews
from demur.storage.tables.review import results

# Built once: every label and every batch of runs passes through these.
_IN_PROJECT = runs.c.project_id == sa.bindparam("project")
_RUNS = sa.select(runs).where(in_list_parameter(runs.c.id, "keys"))
_NAMED = sa.select(runs.c.id).where(_IN_PROJECT, in_list_parameter(runs.c.external_id, "names"))
_RETRIES = sa.select(runs.c.id, runs.c.retry_of, runs.c.outcome).where(
    _IN_PROJECT, in_list_parameter(runs.c.retry_of, "names")
)
_VOTES = (
    sa.select(labels)
    .outerjoin(retractions)
    .where(in_list_parameter(labels.c.run_id, "keys"), retractions.c.label_id.is_(None))
    .order_by(labels.c.id)
)
_RESULTS = sa.select(*results.c["run_id", "passed"]).where(
    in_list_parameter(results.c.run_id, "keys")
)
_SECOND_REVIEWS = sa.select(second_reviews.c.run_id).where(
    in_list_parameter(second_reviews.c.run_id, "keys")
)
_SAVE_SEAL = sa.update(second_reviews).where(second_reviews.c.run_id == sa.bindparam("key"))
_UPDATE_RUNS = sa.update(runs).where(in_list_parameter(runs.c.id, "keys"))
UPDATE_RUN = sa.update(runs).where(runs.c.id == sa.bindparam("key"))


def regrade_batch(tx: Tx, run_keys: Collection[int]) -> set[int]:
    """Bring these runs, and the rollups, up to date. Returns the repeats that must follow."""
    if not run_keys:
        return set()
    tx.session.flush()
    before = load_runs(tx, run_keys)
    bodies = load_bodies(tx, run_keys)
    votes = _seal_first_votes(tx, run_keys, _deciding_votes(tx, run_keys))
    outcomes = {
        run["id"]: corrected_outcome(Outcome(run["reported_outcome"]), votes.get(run["id"], ()))
        for run in before
    }
    dropped = {run["id"]: outcomes[run["id"]] for run in before if run["text_dropped_at"]}
    with_text = [run for run in before if run["id"] not in dropped]
    golden_matches = match_runs(tx, with_text, outcomes, bodies) | thaw(tx, dropped)
    retries = retries_of(tx, before)
    retried = {r.retry_of for r in retries if outcomes.get(r.id, r.outcome) != Outcome.ERROR}
    passed = _test_results(tx, run_keys)
    grades = standing_grades(tx, before, golden_matches)
    changed: list[tuple[RunRow, RunRow]] = []
    for run in before:
        key = run["id"]
        standing = compute_standing(
            run,
            outcomes[key],
            votes.get(key, ()),
            golden_matches[key],
            passed[key],
            grades.get(key),
            superseded=run["external_id"] in retried,
        )
        after: RunRow = {**run, **standing}
        if after != run:
            changed.append((run, after))
    _save(tx, changed)
    rechecks.after_regrading(tx, changed, bodies, are_retried=bool(retries))
    # A label can turn an error into a real attempt, which then supersedes the one before it.
    redefined = [old for old, new in changed if old["outcome"] != new["outcome"]]
    precedents = [run for pair in changed if matters_to_repeats(*pair) for run in pair]
    return regrade_batch(tx, predecessors(tx, redefined)) | repeats_of(tx, precedents)


def compute_standing(
    run: Reported,
    outcome: Outcome,
    votes: Sequence[Vote],
    golden_match: GoldenMatch,
    passed: Sequence[bool] = (),
    judges_grade: Verdict | None = None,
    *,
    superseded: bool = False,
) -> Standing:
    tested = judge_by_results(outcome, passed)
    judgement = standing_judgement(votes, golden_match.judgement, tested, judges_grade)
    by_people = judgement.verdict if votes else None
    as_reported = outcome == run["reported_outcome"]
    reason_code = judgement.reason_code or run["reported_reason_code"]
    return {
        "outcome": outcome,
        "outcome_source": run["reported_outcome_source"] if as_reported else OutcomeSource.REVIEWER,
        "verdict": judgement.verdict,
        "verdict_source": judgement.source,
        "reason_code": reason_code if as_reported or outcome in REFUSALS else None,
        "maybe_retrieval_miss": judgement.maybe_retrieval_miss,
        "disputed": judgement.disputed,
        "superseded": superseded,
        "golden_match": golden_match.match,
        "golden_item_id": golden_match.item.item_id if golden_match.item else None,
        "golden_set": golden_match.item.set_name if golden_match.item else None,
        "golden_verdict": golden_match.judgement.verdict,
        "contradicts_golden": contradicts(by_people, golden_match.judgement.verdict),
    }


def load_runs(tx: Tx, run_keys: Iterable[int]) -> list[RunRow]:
    names, rows = runs.c.keys(), tx.rows(_RUNS, keys=run_keys)
    return cast(list[RunRow], [dict(zip(names, row, strict=True)) for row in rows])


def predecessors(tx: Tx, run_rows: Iterable[RunRow]) -> list[int]:
    named = {run["retry_of"] for run in run_rows} - {None}
    return tx.values(_NAMED, project=tx.project.id, names=named) if named else []


def retries_of(tx: Tx, run_rows: Iterable[RunRow]) -> list[Any]:
    names = [run["external_id"] for run in run_rows]
    return tx.rows(_RETRIES, project=tx.project.id, names=names)


def _deciding_votes(tx: Tx, run_keys: Iterable[int]) -> dict[int, list[Vote]]:
    votes = defaultdict(list)
    for row in tx.rows(_VOTES, keys=run_keys):
        votes[row.run_id].append(Vote(row.reviewer, row.verdict, row.reason_code, row.adjudication))
    return {run_key: deciding_votes(its) for run_key, its in votes.items()}


def _test_results(tx: Tx, run_keys: Iterable[int]) -> defaultdict[int, list[bool]]:
    passed = defaultdict(list)
    for row in tx.rows(_RESULTS, keys=run_keys):
        passed[row.run_id].append(row.passed)
    return passed


def _seal_first_votes(
    tx: Tx, run_keys: Iterable[int], votes: dict[int, list[Vote]]
) -> dict[int, list[Vote]]:
    """Leave out a first vote that awaits a second, so that no list or figure reveals it."""
    chosen = tx.values(_SECOND_REVIEWS, keys=run_keys)
    sealed = {key for key in chosen if is_lone_vote(votes.get(key, ()))}
    tx.execute_many(
        _SAVE_SEAL,
        [
            {"key": key, "sealed": key in sealed, "blind": key in sealed or not votes.get(key)}
            for key in chosen
        ],
    )
    return {run_key: its for run_key, its in votes.items() if run_key not in sealed}


def _save(tx: Tx, changed: Sequence[tuple[RunRow, RunRow]]) -> None:
    # Set only the columns that differ, because setting a column rewrites its indexes.
    keys_by_change, updates = defaultdict(list), defaultdict(list)
    for old, new in changed:
        change = tuple([(name, value) for name, value in new.items() if old.get(name) != value])
        keys_by_change[change].append(old["id"])
    for change, keys in keys_by_change.items():
        columns = dict(change)
        updates[tuple(columns)].append({"keys": keys, **columns})
    recounted = [
        old["id"]
        for old, new in changed
        if old["topic_id"]
        and (old["outcome"], old["superseded"]) != (new["outcome"], new["superseded"])
    ]
    with recounting_topics(tx, recounted):
        for same_columns in updates.values():
            tx.execute_many(_UPDATE_RUNS, same_columns)
    recount(tx, removed=[old for old, _ in changed], added=[new for _, new in changed])
