"""How many of the verdicts in a figure are a judge model's."""

import sqlalchemy as sa

from demur.queries.conditions import run_conditions
from demur.rules.filters import RunFilters
from demur.rules.vocabulary import VerdictSource
from demur.storage.store import Tx
from demur.storage.tables import runs


def count_judge_graded(tx: Tx, filters: RunFilters) -> int:
    if tx.project.grading_model is None:
        return 0
    by_judge = (
        runs.c.golden_item_id.is_not(None),
        runs.c.verdict_source == VerdictSource.JUDGE.value,
    )
    return int(tx.value(sa.select(sa.func.count()).where(*run_conditions(tx, filters), *by_judge)))
