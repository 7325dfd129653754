"""The daily target: a fixed number of labels, shared out over recent runs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

import sqlalchemy as sa

from demur.review.pools import Tier
from demur.rules.filters import RunFilters
from demur.rules.instants import now
from demur.storage.store import Tx
from demur.storage.tables import DrawState, Pool, draws

RECENT_DAYS = 7

_REFUSALS = ((Pool.SECOND_REVIEW,), (Pool.UNJUDGED,))
_ANSWERS = ((Pool.SECOND_REVIEW_OF_ANSWERS,), (Pool.UNJUDGED_ANSWERS,))
# Ungraded answers go here, or a nightly test would use up the few labels on live answers.
_GOLDEN = (
    (Pool.MAYBE_RETRIEVAL_MISS,),
    (Pool.GOLDEN, Pool.UNGRADED_ANSWERS, Pool.GRADED_BY_JUDGE),
)


@dataclass(frozen=True)
class DailyQuota:
    """What the whole team has taken on today, in UTC."""

    target: int
    shares: Mapping[tuple[Tier, ...], float]
    taken: Counter[str]

    @classmethod
    def of(cls, tx: Tx) -> Self:
        held = (draws.c.state == DrawState.LEASED.value) & (draws.c.expires_at > now())
        done = (draws.c.state == DrawState.LABELLED.value) & (draws.c.closed_at >= midnight(now()))
        query = sa.select(draws.c.pool, sa.func.count()).group_by(draws.c.pool)
        taken = tx.rows(query.where(draws.c.project_id == tx.project.id, held | done))
        answers, golden = tx.project.answers_share, tx.project.golden_share
        shares: dict[tuple[Tier, ...], float] = {
            _REFUSALS: 1 - answers - golden,
            _ANSWERS: answers,
            _GOLDEN: golden,
        }
        return cls(tx.project.daily_target, shares, Counter(dict(taken)))

    @property
    def left(self) -> int:
        return max(self.target - sum(map(self._taken_from, self.shares)), 0)

    def order(self) -> list[Tier]:
        """The pools in order, starting with those furthest behind their share of the target."""
        upcoming = self.target - self.left + 1
        behind = {
            p: share * upcoming - self._taken_from(p)
            for p, share in self.shares.items()
            if share > 0
        }
        return [tier for tiers in sorted(behind, key=lambda p: -behind[p]) for tier in tiers]

    def _taken_from(self, tiers: tuple[Tier, ...]) -> int:
        return sum(self.taken[pool] for tier in tiers for pool in tier)


def recent(filters: RunFilters) -> RunFilters:
    if filters.start or filters.end:
        return filters
    return filters.replace(start=midnight(now()) - timedelta(days=RECENT_DAYS))


def midnight(day: datetime) -> datetime:
    return day.replace(hour=0, minute=0, second=0, microsecond=0)
