"""Applying a project's retention to its runs, a short transaction at a time."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from demur.privacy.text_removal import drop_text
from demur.queries.conditions import TIME_IS_DOUBTFUL, TRUSTED_TIME, Condition
from demur.rules.instants import EPOCH
from demur.runs.ingest import delete_runs
from demur.storage.dialect import in_list
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import Project, runs

_RUNS_A_TRANSACTION = 200
# Most old runs have already lost their text, and one query over them all would be slow.
_RUNS_A_QUERY = 20_000
_ORDER = (runs.c.started_at, runs.c.id)


@dataclass(frozen=True)
class Expiry:
    """A project's retention as of one moment. `overrides` stand in for its settings."""

    project: ProjectStore
    at: datetime
    overrides: Mapping[str, int]

    def cutoff(self, settings: Project, name: str) -> datetime | None:
        days = self.overrides.get(name, getattr(settings, name))
        return self.at - timedelta(days=days) if days else None

    def cutoffs(self, settings: Project) -> list[datetime | None]:
        return [self.cutoff(settings, n) for n in ("drop_text_after_days", "delete_after_days")]

    def to_delete(self, settings: Project) -> Condition:
        return _before(self.cutoff(settings, "delete_after_days"))

    def to_drop(self, settings: Project) -> Condition:
        old = _before(self.cutoff(settings, "drop_text_after_days"))
        return sa.and_(old, ~self.to_delete(settings), runs.c.text_dropped_at.is_(None))

    def count(self, due: Callable[[Project], Condition]) -> int:
        with self.project.read() as tx:
            ours = runs.c.project_id == tx.project.id
            return int(tx.value(sa.select(sa.func.count()).where(ours, due(tx.project))))

    def delete(self) -> Iterator[int]:
        """Yields after each transaction how many runs it deleted."""
        return self._apply("delete_after_days", self.to_delete, delete_runs)

    def drop(self) -> Iterator[int]:
        """Yields after each transaction how many runs lost their text."""
        return self._apply(
            "drop_text_after_days", self.to_drop, lambda tx, keys: drop_text(tx, keys, self.at)
        )

    def _apply(
        self,
        setting: str,
        due: Callable[[Project], Condition],
        act: Callable[[Tx, list[int]], object],
    ) -> Iterator[int]:
        for found in self._batches(setting, due):
            yield 0
            for start in range(0, len(found), _RUNS_A_TRANSACTION):
                with self.project.write() as tx:
                    # Check again: another replica may have done it, or the setting has changed.
                    batch = in_list(
                        tx.session, runs.c.id, found[start : start + _RUNS_A_TRANSACTION]
                    )
                    if keys := tx.values(sa.select(runs.c.id).where(batch, due(tx.project))):
                        act(tx, keys)
                yield len(keys)

    def _batches(self, setting: str, due: Callable[[Project], Condition]) -> Iterator[list[int]]:
        """The runs that are due, in batches: first any with a doubtful time, then the oldest."""
        with self.project.read() as tx:
            doubtful = sa.select(runs.c.id).where(runs.c.project_id == tx.project.id)
            found = tx.values(doubtful.where(TIME_IS_DOUBTFUL, due(tx.project)))
        if found:
            yield found
        place = sa.tuple_(*_ORDER)
        edge: tuple[datetime, int] | None = (EPOCH, 0)
        while edge:
            with self.project.read() as tx:
                if (cutoff := self.cutoff(tx.project, setting)) is None:
                    return
                ahead = sa.select(*_ORDER).where(runs.c.project_id == tx.project.id, place > edge)
                ahead = ahead.where(runs.c.started_at < cutoff).order_by(*_ORDER)
                last = tx.rows(ahead.offset(_RUNS_A_QUERY).limit(1))
                edge = tuple(last[0]) if last else None
                stretch = ahead.where(place <= edge) if edge else ahead
                found = tx.values(stretch.with_only_columns(runs.c.id).where(due(tx.project)))
            yield found


def _before(cutoff: datetime | None) -> Condition:
    return cutoff > TRUSTED_TIME if cutoff else sa.false()
