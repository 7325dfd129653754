"""Wordings that were remembered from runs. Each lasts only as long as its run's link and text."""

from collections.abc import Collection

import sqlalchemy as sa

from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import golden_wordings, runs


def runs_asking(tx: Tx, question_keys: Collection[int]) -> set[int]:
    if not question_keys:
        return set()
    asking = in_list(tx.session, runs.c.question_key, question_keys)
    return set(tx.values(sa.select(runs.c.id).where(runs.c.project_id == tx.project.id, asking)))


def forget_wordings(tx: Tx, run_keys: Collection[int]) -> set[int]:
    """Take back these runs' wordings. Returns the runs that must then be re-graded."""
    theirs = in_list(tx.session, golden_wordings.c.run_id, run_keys)
    forget = sa.delete(golden_wordings).where(theirs).returning(golden_wordings.c.question_key)
    return runs_asking(tx, tx.values(forget))
