"""How a run's verification went, across its attempts: declared, tried, wall, repair, fallback."""

from dataclasses import dataclass

import sqlalchemy as sa

from demur.checks.steps.degradation import find_degradation
from demur.checks.steps.events import Event, EventKind, read_events
from demur.checks.steps.strength import Strength
from demur.findings.attempts import COLUMNS, earlier_attempts
from demur.storage.bodies import load_bodies
from demur.storage.store import Tx
from demur.storage.tables import runs


@dataclass(frozen=True)
class Entry:
    run_id: str
    event: Event
    is_fallback: bool


def read_timeline(tx: Tx, run_id: str) -> list[Entry]:
    """Empty where nothing got in the way. Of the smoke checks, only the fallback is kept."""
    this = (runs.c.project_id == tx.project.id) & (runs.c.external_id == run_id)
    (run,) = tx.rows(sa.select(*COLUMNS).where(this))
    attempts = [*earlier_attempts(tx, run), run]
    bodies = load_bodies(tx, [attempt.id for attempt in attempts])
    stories = [read_events(bodies[attempt.id].posted) for attempt in attempts]
    degradation = find_degradation(stories)
    if not degradation and not any(event.wall for story in stories for event in story):
        return []
    fallback = degradation.fallback if degradation else None
    return [
        Entry(attempt.external_id, event, event is fallback)
        for attempt, story in zip(attempts, stories, strict=True)
        for event in story
        if event is fallback or event.what != EventKind.RAN or event.strength > Strength.SMOKE
    ]
