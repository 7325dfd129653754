"""The shared queue: a run is drawn at random and leased, then labelled or skipped."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from demur.metrics.summary import LABELS_FOR_A_FIGURE
from demur.queries.conditions import resolve_latest, run_conditions
from demur.review import daily, pools
from demur.review.pools import TIERS, Kind, Tier
from demur.review.random_draw import draw_run
from demur.review.sizes import read_sizes
from demur.review.undo import step_of
from demur.rules.filters import RunFilters
from demur.rules.instants import now
from demur.runs.lookup import find_run
from demur.storage.dialect import is_word
from demur.storage.store import Tx
from demur.storage.tables import Draw, DrawState, Pool, draws, runs

# Undo and the progress bar reach back over one working day, not over all of history.
_SESSION_LENGTH = timedelta(hours=12)
_SAMPLED = frozenset((Pool.UNJUDGED, Pool.UNJUDGED_ANSWERS))
# A run may be posted this long after it started, and still be drawn with the recent ones.
_OVERLAP = timedelta(days=2)


@dataclass(frozen=True)
class Lease:
    """The run that a reviewer holds, if any, and how many are left, including that run."""

    run_id: str | None
    remaining: int
    pool: Pool | None = None
    # What undo would take back.
    last_step: str | None = None


@dataclass(frozen=True)
class Progress:
    labelled: int
    skipped: int
    # The whole team's verdicts on refusals drawn at random, counted up to LABELS_FOR_A_FIGURE.
    sampled: int

    @property
    def needed(self) -> int:
        return LABELS_FOR_A_FIGURE - self.sampled


class Queue:
    """One reviewer's view of one kind of work, within one transaction."""

    def __init__(self, tx: Tx, reviewer: str, kind: Kind, filters: RunFilters) -> None:
        self._tx, self._reviewer, self._kind = tx, reviewer, kind
        self._filters = resolve_latest(tx, daily.recent(filters) if kind == Kind.DAILY else filters)
        self._passes = run_conditions(tx, self._filters)
        taken = (pools.seen_by(reviewer, kind), pools.held_by_another(reviewer))
        self._not_taken = [~condition for condition in taken]

    def next_turn(self, lease: timedelta, keep: str | None = None) -> Lease:
        """Asking again gives the same run, so that reloading cannot be used to pick and choose.

        If the reviewer holds the run `keep`, they get it, even if it is no longer waiting.
        """
        draw = (self._lease_on(keep) if keep else None) or self._held()
        order, allowance = self._plan(holds_one=bool(draw and draw.expires_at > now()))
        sizes, passed_over = read_sizes(self._tx, self._reviewer, self._kind, self._filters)
        first = next((tier for tier in order if any(sizes[pool] for pool in tier)), None)
        if draw is None and first and allowance != 0:
            draw = self._draw_recent(first) or self._draw(first, self._filters, sizes, passed_over)
        if draw is None:
            return Lease(None, 0, last_step=self._last_step(None))
        draw.expires_at = now() + lease
        self._tx.session.add(draw)
        name = self._tx.value(sa.select(runs.c.external_id).where(runs.c.id == draw.run_id))
        waiting = sum(sizes[pool] for tier in order for pool in tier)
        remaining = max(min(waiting, waiting if allowance is None else allowance), 1)
        return Lease(name, remaining, Pool(draw.pool), self._last_step(draw))

    def skip(self, run_id: str) -> None:
        """The run is not offered to this reviewer again until they bring it back."""
        this_run = draws.c.run_id == find_run(self._tx, run_id).id
        for draw in self._tx.values(self._draws(DrawState.LEASED).where(this_run)):
            draw.state, draw.closed_at = DrawState.SKIPPED, now()

    def bring_back_skipped(self) -> None:
        for draw in self._tx.values(self._draws(DrawState.SKIPPED)):
            draw.state, draw.closed_at, draw.expires_at = DrawState.LEASED, None, now()

    def held_by_others(self) -> list[Draw]:
        """Others' leases on runs that this reviewer could take, the first to run out first."""
        is_open = sa.exists().where(
            runs.c.id == draws.c.run_id,
            *self._passes,
            ~pools.seen_by(self._reviewer, self._kind),
            pools.waiting_in(self._kind),
        )
        theirs = (draws.c.reviewer != self._reviewer, is_word(draws.c.state, DrawState.LEASED))
        query = sa.select(Draw).where(*theirs, draws.c.expires_at > now(), is_open)
        return self._tx.values(query.order_by(draws.c.expires_at))

    def take_over(self, draw_key: int) -> None:
        """End another reviewer's lease. A label that they still give is saved."""
        for draw in self.held_by_others():
            if draw.id == draw_key:
                draw.expires_at = now()

    def progress(self) -> Progress:
        closed = self._recently_closed().subquery()
        by_state = sa.select(closed.c.state, sa.func.count()).group_by(closed.c.state)
        states = dict(self._tx.rows(by_state))
        skipped = sa.select(sa.func.count()).where(
            *self._passes,
            pools.skipped_by(self._reviewer, self._kind),
            pools.waiting_in(self._kind),
        )
        return Progress(states.get(DrawState.LABELLED, 0), self._tx.value(skipped), self._sampled())

    def _plan(self, holds_one: bool) -> tuple[list[Tier], int | None]:
        """The pools to try, in order, and how many runs may still be drawn, if that is limited."""
        if self._kind != Kind.DAILY:
            return TIERS[self._kind], None
        day = daily.DailyQuota.of(self._tx)
        return day.order(), day.left + holds_one

    def _sampled(self) -> int:
        passes = run_conditions(self._tx, self._filters.without_standing())
        judged = sa.select(draws.c.id).where(
            draws.c.project_id == self._tx.project.id,
            draws.c.state == DrawState.LABELLED.value,
            draws.c.pool == Pool.UNJUDGED.value,
            sa.exists().where(runs.c.id == draws.c.run_id, runs.c.verdict != "", *passes),
        )
        return len(self._tx.values(judged.limit(LABELS_FOR_A_FIGURE)))

    def _last_step(self, held: Draw | None) -> str | None:
        """The last thing that the reviewer did, under whatever filters."""
        if held and held.link_changes:
            return step_of(held)
        closed = self._tx.value(self._closed().order_by(draws.c.closed_at.desc()).limit(1))
        return step_of(closed) if closed else None

    def _lease_on(self, run_id: str) -> Draw | None:
        is_it = sa.exists().where(runs.c.id == draws.c.run_id, runs.c.external_id == run_id)
        query = self._draws(DrawState.LEASED).where(is_it).order_by(draws.c.id.desc())
        return self._tx.session.scalar(query.limit(1))

    def _held(self) -> Draw | None:
        """Of the runs that the reviewer still holds, the one that they saw last."""
        waiting = sa.and_(*self._passes, pools.waiting_in(self._kind))
        # A link gives the run a verdict, but the reviewer has yet to confirm it.
        passes = run_conditions(self._tx, self._filters.without_standing())
        linked = sa.and_(*passes, draws.c.link_changes.is_not(None))
        still_wanted = sa.exists().where(
            runs.c.id == draws.c.run_id,
            waiting | linked,
            ~pools.seen_by(self._reviewer, self._kind),
            # After an undo, a second reviewer may hold the same run.
            (draws.c.expires_at > now()) | ~pools.held_by_another(self._reviewer),
        )
        query = self._draws(DrawState.LEASED).where(still_wanted)
        order = (draws.c.expires_at.desc(), draws.c.id)
        return self._tx.session.scalar(query.order_by(*order).limit(1))

    def _draw_recent(self, tier: Tier) -> Draw | None:
        """Draw from runs since the last session, or a growing backlog would take most labels."""
        if self._filters.start or self._filters.end or _SAMPLED.isdisjoint(tier):
            return None
        passes = run_conditions(self._tx, self._filters.without_standing())
        earlier = sa.select(draws.c.drawn_at).where(
            draws.c.project_id == self._tx.project.id,
            draws.c.pool.in_(map(str, tier)),
            draws.c.state == DrawState.LABELLED.value,
            draws.c.drawn_at < now() - _SESSION_LENGTH,
            sa.exists().where(runs.c.id == draws.c.run_id, *passes),
        )
        if (last := self._tx.value(earlier.order_by(draws.c.id.desc()).limit(1))) is None:
            return None
        recent = self._filters.replace(start=daily.midnight(last) - _OVERLAP)
        sizes, passed_over = read_sizes(self._tx, self._reviewer, self._kind, recent)
        has_runs = any(sizes[pool] for pool in tier)
        return self._draw(tier, recent, sizes, passed_over) if has_runs else None

    def _draw(
        self, tier: Tier, filters: RunFilters, sizes: Counter[Pool], passed_over: Counter[Pool]
    ) -> Draw:
        [pool] = random.choices(tier, [sizes[pool] for pool in tier])
        is_open = [*run_conditions(self._tx, filters), *self._not_taken]
        key, last_key = draw_run(self._tx, pool, sizes[pool], filters, is_open)
        return Draw(
            project_id=self._tx.project.id,
            run_id=key,
            reviewer=self._reviewer,
            pool=pool,
            filters=filters.given(),
            pool_size=sizes[pool],
            passed_over=passed_over[pool],
            last_run_id=last_key,
            expires_at=now(),
        )

    def _recently_closed(self) -> sa.Select[Draw]:
        # A label changes a run's verdict, so filters on verdicts would hide what was just done.
        passes = run_conditions(self._tx, self._filters.without_standing())
        return self._closed().where(sa.exists().where(runs.c.id == draws.c.run_id, *passes))

    def _closed(self) -> sa.Select[Draw]:
        closed = self._draws(DrawState.LABELLED, DrawState.SKIPPED)
        return closed.where(draws.c.closed_at > now() - _SESSION_LENGTH)

    def _draws(self, *states: DrawState) -> sa.Select[Draw]:
        return sa.select(Draw).where(
            draws.c.project_id == self._tx.project.id,
            draws.c.reviewer == self._reviewer,
            draws.c.state.in_([str(state) for state in states]),
            pools.drawn_for(self._kind),
        )
