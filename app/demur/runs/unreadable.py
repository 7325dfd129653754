"""Whether a project's replies are in a language in which no refusal can be detected."""

from dataclasses import dataclass

import sqlalchemy as sa

from demur.detection.languages import is_readable
from demur.detection.sentences import reply_in
from demur.rules.instants import MOST_AHEAD, now
from demur.rules.vocabulary import Outcome, OutcomeSource
from demur.storage.bodies import load_bodies
from demur.storage.store import Tx
from demur.storage.tables import runs

_LATEST_RUNS = 40
_FEWEST, _LEAST_SHARE = 5, 0.2


@dataclass(frozen=True)
class Unreadable:
    """Of the latest `replies` that were taken for answers, `count` could not be read."""

    count: int
    replies: int


def find_unreadable(tx: Tx) -> Unreadable | None:
    """None unless they are many."""
    latest = (
        sa.select(runs.c.id, runs.c.reported_outcome, runs.c.reported_outcome_source)
        .where(runs.c.project_id == tx.project.id, runs.c.started_at <= now() + MOST_AHEAD)
        .order_by(runs.c.started_at.desc(), runs.c.id.desc())
        .limit(_LATEST_RUNS)
    )
    detected = (Outcome.ANSWERED, OutcomeSource.TEXT)
    run_keys = [key for key, *reported in tx.rows(latest) if tuple(reported) == detected]
    outputs = [body.transcript.output or "" for body in load_bodies(tx, run_keys).values()]
    count = sum(is_readable(reply_in(output)) is False for output in outputs)
    is_many = count >= max(_FEWEST, _LEAST_SHARE * len(outputs))
    return Unreadable(count, len(outputs)) if is_many else None
