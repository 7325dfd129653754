"""Removing runs from everywhere that they are kept."""

from collections.abc import Collection

from demur import grading
from demur.runs.lookup import find_run
from demur.storage import search
from demur.storage.bodies import load_bodies
from demur.storage.store import Tx


def delete_run(tx: Tx, run_id: str) -> None:
    delete_runs(tx, [find_run(tx, run_id).id])


def delete_runs(tx: Tx, keys: Collection[int]) -> None:
    """Bodies, tags, labels and draws go with their run, by foreign key."""
    search.remove(tx, {key: body.transcript for key, body in load_bodies(tx, keys).items()})
    grading.delete_runs(tx, keys)
