"""Pruning: each project's retention, then the leftovers, on command or in the background."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import sqlalchemy as sa

from demur import grading
from demur.errors import UnknownProjectError
from demur.rules.instants import now
from demur.storage.secure_delete import purge_deleted_in_steps
from demur.storage.store import Store
from demur.storage.tables import Project, projects
from demur.upkeep import leftovers
from demur.upkeep.expiry import Expiry

# Longer than a process that waits for SQLite's lock sleeps between its tries.
_LONGEST_PAUSE_SECONDS = 0.12


@dataclass
class Pruned:
    """What was removed, or would be in a dry run, for each project and for the leftovers."""

    dry_run: bool
    projects: dict[str, dict[str, int]] = field(default_factory=dict)
    leftovers: dict[str, int] = field(default_factory=dict)


class Pruning:
    """Each step commits, so a pass can be left at any point, and the next does the rest."""

    def __init__(
        self,
        store: Store,
        project: str | None = None,
        overrides: Mapping[str, int] = {},
        *,
        dry_run: bool = False,
    ) -> None:
        self._store, self._only, self._overrides, self._at = store, project, overrides, now()
        self.pruned = Pruned(dry_run)

    def finish(self) -> Pruned:
        for _ in self.steps():
            pass
        return self.pruned

    def steps(self) -> Iterator[None]:
        """Pauses after each step, so that writers in other processes can take the lock."""
        began = time.monotonic()
        for _ in self._work():
            time.sleep(min(time.monotonic() - began, _LONGEST_PAUSE_SECONDS))
            yield
            began = time.monotonic()

    def _work(self) -> Iterator[None]:
        has_retention = False
        for project in self._projects():
            expiry = Expiry(self._store.project(project.name), self._at, self._overrides)
            has_retention |= any(expiry.cutoffs(project))
            yield from self._prune_project(project, expiry)
        if self._only is None:
            for name, rows in leftovers.of_no_project(self._at).items():
                yield from _add_up(self.pruned.leftovers, name, self._sweep(rows))
        # Even if nothing was due, since the pass before may have been interrupted just here.
        if has_retention and not self.pruned.dry_run:
            yield from purge_deleted_in_steps(self._store)

    def _prune_project(self, project: Project, expiry: Expiry) -> Iterator[None]:
        counts = self.pruned.projects[project.name] = {}
        if self.pruned.dry_run:
            counts["runs_deleted"] = expiry.count(expiry.to_delete)
            counts["texts_dropped"] = expiry.count(expiry.to_drop)
        else:
            yield from _add_up(counts, "runs_deleted", expiry.delete())
            if expiry.cutoff(project, "drop_text_after_days"):
                grading.finish_upgrade(expiry.project)  # A verdict is frozen when its text goes.
            yield from _add_up(counts, "texts_dropped", expiry.drop())
        spans = leftovers.stray_spans(project.id, self._at, *expiry.cutoffs(project))
        yield from _add_up(counts, "stray_spans", self._sweep(spans))

    def _sweep(self, rows: leftovers.Leftovers) -> Iterator[int]:
        if due := rows.count(self._store):
            yield from [due] if self.pruned.dry_run else rows.delete(self._store)

    def _projects(self) -> list[Project]:
        chosen = sa.true() if self._only is None else projects.c.name == self._only
        with self._store.read() as session:
            found = list(session.scalars(sa.select(Project).where(chosen).order_by(projects.c.id)))
        if self._only is not None and not found:
            raise UnknownProjectError(self._only)
        return found


def _add_up(counts: dict[str, int], name: str, steps: Iterator[int]) -> Iterator[None]:
    counts[name] = 0
    for done in steps:
        counts[name] += done
        yield


_FIRST_AFTER_SECONDS = 60
# A pass rewrites SQLite's search index, and retention is counted in days.
_EVERY_SECONDS = 6 * 3600
_RETRY_AFTER_SECONDS = 300


class PruningTask:
    """A `Task` that takes one step of a pass at each call."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.monotonic) -> None:
        self._store, self._clock = store, clock
        self._due = clock() + _FIRST_AFTER_SECONDS
        self._steps: Iterator[None] | None = None

    def __call__(self) -> bool:
        if self._steps is None and self._clock() < self._due:
            return False
        # Assume failure first, so that a step that raises ends the pass and is soon retried.
        steps, self._steps = self._steps or Pruning(self._store).steps(), None
        self._due = self._clock() + _RETRY_AFTER_SECONDS
        for _ in steps:
            self._steps = steps
            return True
        self._due = self._clock() + _EVERY_SECONDS
        return False
