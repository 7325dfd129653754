"""Re-grading more runs than one transaction has time for. The rest wait as jobs."""

import math
from collections.abc import Collection
from time import monotonic
from typing import Any

from demur.grading.regrade import regrade_batch
from demur.grading.rereading import reread
from demur.grading.rollups import batched_updates
from demur.storage import jobs
from demur.storage.bodies import next_keys
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import Job

_REGRADE = "regrade"
# Queued by migrations. They are separate kinds, so that an edit to an item does not wait for them.
_AFTER_UPGRADE, _REREAD = "regrade_after_upgrade", "reread"
_RUNS_PER_JOB = 1000
# A run takes from 0.1 to 10 ms to grade, so a transaction is limited by time. Its batches double
# in size, and none starts after this long.
_FIRST_BATCH, _SECONDS_A_TRANSACTION = 50, 0.25
_DEADLINE = "regrading deadline"


def regrade(tx: Tx, run_keys: Collection[int]) -> None:
    """Bring these runs up to date now, and their repeats in turns. Harmless if they already are."""
    if repeats := regrade_batch(tx, run_keys):
        regrade_in_turns(tx, repeats)


def regrade_in_turns(tx: Tx, run_keys: Collection[int]) -> bool:
    """Re-grade for a moment now, and the rest after the commit. Returns whether any was left."""
    if rest := _regrade_until_deadline(tx, sorted(run_keys)):
        jobs.finish_after_commit(tx, JOB_HANDLERS, queue_regrade(tx, rest))
    return bool(rest)


def queue_regrade(tx: Tx, run_keys: Collection[int]) -> list[Job]:
    keys = sorted(run_keys)
    chunks = (keys[at : at + _RUNS_PER_JOB] for at in range(0, len(keys), _RUNS_PER_JOB))
    return jobs.enqueue(tx, _REGRADE, ({"run_ids": chunk} for chunk in chunks))


def catch_up(project: ProjectStore, on_progress: jobs.Progress | None = None) -> None:
    """Return once the re-grading that edits have queued for the project is done."""
    jobs.finish(project, {_REGRADE: _regrade_listed}, on_progress)


def finish_upgrade(project: ProjectStore, on_progress: jobs.Progress | None = None) -> None:
    """Return once no verdict in the project comes from the rules of an earlier release."""
    jobs.finish(project, {_AFTER_UPGRADE: _regrade_listed, _REREAD: _reread}, on_progress)


def _regrade_listed(tx: Tx, payload: dict[str, Any]) -> dict[str, Any] | None:
    rest = _regrade_until_deadline(tx, payload["run_ids"])
    return {"run_ids": rest} if rest else None


def _reread(tx: Tx, payload: dict[str, Any]) -> dict[str, Any] | None:
    if not (keys := next_keys(tx, payload["through"])):
        return None
    regrade_in_turns(tx, reread(tx, keys, payload["redact_patterns"]))
    return payload | {"through": keys[-1] - 1}


JOB_HANDLERS: jobs.Handlers = {
    _REGRADE: _regrade_listed,
    _AFTER_UPGRADE: _regrade_listed,
    _REREAD: _reread,
}


def _regrade_until_deadline(tx: Tx, keys: list[int]) -> list[int]:
    """Returns the keys that are left. A transaction always has time for its first batch."""
    size = _FIRST_BATCH
    with batched_updates(tx):
        while keys and monotonic() < tx.session.info.get(_DEADLINE, math.inf):
            tx.session.info.setdefault(_DEADLINE, monotonic() + _SECONDS_A_TRANSACTION)
            repeats = regrade_batch(tx, keys[:size])
            keys, size = list(dict.fromkeys([*keys[size:], *sorted(repeats)])), 2 * size
    return keys
