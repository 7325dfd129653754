"""The review queue: a run is drawn at random and leased, then labelled or skipped."""

import random
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from demur.review import pools
from demur.review.labels import retract
from demur.review.pools import MEMBERS, Kind, Pool
from demur.rules.filters import RunFilters
from demur.rules.instants import now
from demur.runs.reading import find_run
from demur.storage.selection import Condition, resolve_latest, run_conditions
from demur.storage.store import Tx
from demur.storage.tables import Draw, DrawState, Label, draws, labels, runs

# Undo and the progress bar reach back over one working day, not over all of history.
_SITTING = timedelta(hours=12)


@dataclass(frozen=True)
class Turn:
    """The run that is before a reviewer, if any, and how much is left, that run included."""

    run_id: str | None
    waiting: dict[Pool, int]

    @property
    def remaining(self) -> int:
        return sum(self.waiting.values())


@dataclass(frozen=True)
class Progress:
    labelled: int
    skipped: int
    can_undo: bool


def next_turn(tx: Tx, reviewer: str, filters: RunFilters, lease: timedelta) -> Turn:
    """Asking again gives the same run, so that reloading cannot be used to pick and choose."""
    filters = resolve_latest(tx, filters)
    eligible = [*run_conditions(tx, filters), pools.open_to(reviewer)]
    counts = (sa.func.count().filter(member) for member in MEMBERS.values())
    sizes = tx.rows(sa.select(*counts).where(*eligible, sa.or_(*MEMBERS.values())))[0]
    waiting = dict(zip(MEMBERS, sizes, strict=True))
    draw = _held(tx, reviewer, eligible) or _draw(tx, reviewer, filters, eligible, waiting)
    if draw is None:
        return Turn(None, waiting)
    draw.expires_at = now() + lease
    tx.session.add(draw)
    return Turn(tx.value(sa.select(runs.c.external_id).where(runs.c.id == draw.run_id)), waiting)


def _held(tx: Tx, reviewer: str, eligible: list[Condition]) -> Draw | None:
    return tx.session.scalar(
        _draws_of(tx, reviewer, DrawState.LEASED)
        .join(runs, runs.c.id == draws.c.run_id)
        .where(*eligible, sa.or_(*MEMBERS.values()))
        .order_by(draws.c.id)
        .limit(1)
    )


def _draw(
    tx: Tx, reviewer: str, filters: RunFilters, eligible: list[Condition], waiting: dict[Pool, int]
) -> Draw | None:
    pool = next((pool for pool, size in waiting.items() if size), None)
    if pool is None:
        return None
    members = sa.select(runs.c.id).where(*eligible, MEMBERS[pool])
    return Draw(
        project_id=tx.project.id,
        run_id=tx.value(members.offset(random.randrange(waiting[pool])).limit(1)),
        reviewer=reviewer,
        kind=Kind.REFUSALS,
        pool=pool,
        filters=filters.given(),
        pool_size=waiting[pool],
        last_run_id=tx.value(sa.select(sa.func.max(runs.c.id))),
        expires_at=now(),
    )


def skip(tx: Tx, reviewer: str, run_id: str) -> None:
    """The run is not offered to this reviewer again until they bring it back."""
    this_run = draws.c.run_id == find_run(tx, run_id).id
    for draw in tx.values(_draws_of(tx, reviewer, DrawState.LEASED).where(this_run)):
        draw.state, draw.closed_at = DrawState.SKIPPED, now()


def bring_back_skipped(tx: Tx, reviewer: str) -> None:
    for draw in tx.values(_draws_of(tx, reviewer, DrawState.SKIPPED)):
        draw.state, draw.closed_at, draw.expires_at = DrawState.LEASED, None, now()


def undo(tx: Tx, reviewer: str, filters: RunFilters) -> bool:
    """Take back the last label or skip, and put that run before the reviewer again."""
    draw = tx.session.scalar(_recently_closed(tx, reviewer, filters).limit(1))
    if draw is None:
        return False
    for label in tx.values(sa.select(Label).where(labels.c.draw_id == draw.id)):
        retract(tx, label, reviewer)
    draw.state, draw.closed_at = DrawState.LEASED, None
    return True


def progress(tx: Tx, reviewer: str, filters: RunFilters) -> Progress:
    closed = _recently_closed(tx, reviewer, filters).subquery()
    states = dict(tx.rows(sa.select(closed.c.state, sa.func.count()).group_by(closed.c.state)))
    skipped = sa.select(sa.func.count()).where(
        *run_conditions(tx, filters), pools.skipped_by(reviewer), sa.or_(*MEMBERS.values())
    )
    return Progress(states.get(DrawState.LABELLED, 0), tx.value(skipped), can_undo=bool(states))


def _recently_closed(tx: Tx, reviewer: str, filters: RunFilters) -> sa.Select[Draw]:
    # A label changes a run's standing, so filters on the standing would hide what was just done.
    fixed = filters.replace(
        outcome=[], verdict=[], reason_code=[], maybe_retrieval_miss=None, disputed=None
    )
    return (
        _draws_of(tx, reviewer, DrawState.LABELLED, DrawState.SKIPPED)
        .join(runs, runs.c.id == draws.c.run_id)
        .where(*run_conditions(tx, fixed), draws.c.closed_at > now() - _SITTING)
        .order_by(draws.c.closed_at.desc())
    )


def _draws_of(tx: Tx, reviewer: str, *states: DrawState) -> sa.Select[Draw]:
    return sa.select(Draw).where(
        draws.c.project_id == tx.project.id,
        draws.c.reviewer == reviewer,
        draws.c.state.in_([str(state) for state in states]),
    )
