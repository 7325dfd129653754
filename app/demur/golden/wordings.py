"""An item's other wordings: those written in a version, and those remembered from linked runs.

A remembered wording is a user's words. It is never copied into a version, so that it leaves no
trace in the item's history when its run goes.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.grading.wordings import runs_asking
from demur.rules.text import fold, question_key
from demur.storage.dialect import in_list
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import golden_versions, golden_wordings, runs


def wording_columns(question: str) -> dict[str, Any]:
    return {
        "question": question,
        "question_key": question_key(question),
        "folded_question": fold(question),
    }


def remembered_wordings(tx: Tx, item_keys: Collection[int]) -> defaultdict[int, list[str]]:
    """By item, oldest first. Runs that share a wording each have an entry."""
    query = sa.select(*golden_wordings.c["item_id", "question"]).where(
        in_list(tx.session, golden_wordings.c.item_id, item_keys),
        golden_wordings.c.run_id.is_not(None),
    )
    found = defaultdict(list)
    for key, question in tx.rows(query.order_by(golden_wordings.c.id)):
        found[key].append(question)
    return found


def list_remembered(tx: Tx, item_key: int) -> list[sa.Row[Any]]:
    """Each wording once, with the id of the first run that it was remembered from."""
    query = sa.select(golden_wordings, runs.c.external_id.label("source")).join(runs)
    query = query.where(golden_wordings.c.item_id == item_key).order_by(golden_wordings.c.id)
    first: dict[int, sa.Row[Any]] = {}
    for row in tx.rows(query):
        first.setdefault(row.question_key, row)
    return list(first.values())


def forget_remembered(project: ProjectStore, item_key: int, asked: int) -> None:
    """The runs that it came from stay linked."""
    with project.write() as tx:
        its = sa.delete(golden_wordings).filter_by(item_id=item_key, question_key=asked)
        tx.session.execute(its.where(golden_wordings.c.run_id.is_not(None)))
        grading.queue_regrade(tx, runs_asking(tx, [asked]))
    grading.catch_up(project)


def index_wordings(tx: Tx, item_keys: Collection[int]) -> None:
    """Give the wordings of these items' new versions the rows by which runs find them."""
    indexed = sa.exists().where(golden_wordings.c.version_id == golden_versions.c.id)
    new = sa.select(*golden_versions.c["id", "item_id", "wordings"]).where(
        in_list(tx.session, golden_versions.c.item_id, item_keys),
        golden_versions.c.active,
        ~indexed,
    )
    rows = [
        wording_columns(wording) | {"item_id": version.item_id, "version_id": version.id}
        for version in tx.rows(new)
        for wording in version.wordings
    ]
    tx.execute_many(sa.insert(golden_wordings), rows)
