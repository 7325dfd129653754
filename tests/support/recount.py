"""Checks that what is stored equals what a recount from scratch would give."""

from collections import Counter

import sqlalchemy as sa

from demur import grading
from demur.storage.tables import rollups, runs

_FACETS = [column.name for column in rollups.primary_key][3:]


def assert_consistent(store, project="default"):
    with store.project(project).write() as tx:
        every_run = sa.select(runs).where(runs.c.project_id == tx.project.id).order_by(runs.c.id)
        stored = tx.rows(every_run)
        assert _stored_rollups(tx) == _recounted(stored)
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


def _facets(row):
    return [getattr(row, name) for name in _FACETS]
