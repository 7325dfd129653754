"""Checks that what is stored equals what a recount from scratch would give."""

from collections import Counter, defaultdict

import sqlalchemy as sa

from demur import grading
from demur.queries.repeats import mark, unpack
from demur.storage.tables import feedback, rollups, runs, subtotals, topic_days

_FACETS = [column.name for column in rollups.primary_key][3:]


def assert_consistent(store, project="default"):
    with store.project(project).write() as tx:
        every_run = sa.select(runs).where(runs.c.project_id == tx.project.id).order_by(runs.c.id)
        stored = tx.rows(every_run)
        assert _stored_rollups(tx) == _recounted(stored)
        assert _stored_subtotals(tx) == _subtotalled(stored)
        assert _stored_topic_days(tx) == _counted_by_topic(tx, stored)
        grading.regrade(tx, [run.id for run in stored])
        assert tx.rows(every_run) == stored, "a run's standing was out of date"


def _stored_rollups(tx):
    rows = tx.rows(sa.select(rollups).where(rollups.c.project_id == tx.project.id))
    return {(row.hours, int(row.started_at.timestamp()), *_facets(row)): row.runs for row in rows}


def _recounted(stored):
    return dict(
        Counter(
            (hours, int(run.started_at.timestamp()) // (hours * 3600) * hours * 3600, *_facets(run))
            for run in stored
            for hours in (1, 24)
            if not run.superseded
        )
    )


def _stored_subtotals(tx):
    stored = {}
    for row in tx.rows(sa.select(subtotals).where(subtotals.c.project_id == tx.project.id)):
        counts = {c.name: row._mapping[c] for c in subtotals.c if not c.primary_key}
        marks = unpack(counts.pop("marks"))
        key = (row.hours, int(row.started_at.timestamp()), *_facets(row, 5))
        stored[key] = +Counter(counts) + Counter(marks)
        assert min(counts.values()) >= 0
    return stored


def _subtotalled(stored):
    totals = defaultdict(Counter)
    for run in (run for run in stored if not run.superseded):
        refused = run.outcome in ("refused", "partial")
        waits = not run.disputed and not run.text_dropped_at
        by_golden = waits and refused and run.verdict_source == "golden"
        counted = {
            "runs": True,
            run.outcome: True,
            run.verdict: run.verdict,
            "maybe_retrieval_miss": run.maybe_retrieval_miss,
            "disputed": run.disputed,
            "pool_unjudged": waits and refused and not run.verdict,
            "pool_unjudged_answers": waits and run.outcome == "answered" and not run.verdict,
            "retrieval_miss": (run.verdict, run.reason_code) == ("true_refusal", "retrieval_miss"),
            "pool_ungraded_answers": waits
            and (run.verdict, run.verdict_source) == ("ungraded_answer", "golden"),
            "pool_graded_by_judge": waits and run.verdict_source == "judge",
            "pool_golden": by_golden and not run.maybe_retrieval_miss,
            "pool_maybe_retrieval_miss": by_golden and run.maybe_retrieval_miss,
        }
        if run.golden_item_id and (refused or run.outcome == "answered"):
            counted[mark(run.golden_item_id, run.outcome, run.verdict, run.reason_code)] = True
        for hours in (1, 24):
            start = int(run.started_at.timestamp()) // (hours * 3600) * hours * 3600
            totals[hours, start, *_facets(run, 5)].update(filter(counted.get, counted))
    return totals


def _stored_topic_days(tx):
    rows = tx.rows(sa.select(topic_days).where(topic_days.c.project_id == tx.project.id))
    names = ("runs", "anonymous", "users", "thumbs_down")
    return {(row.topic_id, row.day): Counter({n: getattr(row, n) for n in names}) for row in rows}


def _counted_by_topic(tx, stored):
    down = set(tx.values(sa.select(feedback.c.run_id).where(feedback.c.rating == "down")))
    days, seen = defaultdict(Counter), set()
    for run in sorted(stored, key=lambda run: run.started_at, reverse=True):
        is_live_refusal = run.outcome in ("refused", "partial") and not run.eval_id
        if run.topic_id and is_live_refusal and not run.superseded:
            days[run.topic_id, int(run.started_at.timestamp()) // 86400].update(
                runs=1,
                anonymous=int(run.user_id is None),
                users=int(run.user_id is not None and (run.topic_id, run.user_id) not in seen),
                thumbs_down=int(run.id in down),
            )
            seen.add((run.topic_id, run.user_id))
    return days


def _facets(row, count=None):
    return [getattr(row, name) for name in _FACETS[:count]]
