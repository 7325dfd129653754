"""Posts from many clients at once. Those that wait together are committed together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from demur.errors import InvalidInputError, Problem
from demur.formats.json_records import Record
from demur.runs.arrivals import Arrival, Preparer
from demur.runs.ingest import Receipt, check_count, rejections, sort_out, store_runs, stored_bodies
from demur.settings import Settings
from demur.storage.grouping import GroupCommit
from demur.storage.store import ProjectStore, Tx

# Enough to share out the cost of a commit, and few enough that a label never waits long.
_RUNS_A_COMMIT = 1000


@dataclass
class _Post:
    records: Sequence[Record]
    partial: bool
    preparer: Preparer
    arrivals: list[Arrival]
    problems: list[Problem]


class Intake:
    """As `ingest`: each post is stored whole or not at all, whatever becomes of the others."""

    def __init__(self, settings: Settings) -> None:
        self._lane = lru_cache(maxsize=256)(lambda project: _Lane(project, settings))
        self._settings = settings

    def post(self, project: ProjectStore, records: Sequence[Record], *, partial: bool) -> Receipt:
        check_count(records, self._settings)
        return self._lane(project).post(records, partial)


class _Lane:
    def __init__(self, project: ProjectStore, settings: Settings) -> None:
        self._project, self._max_nesting = project, settings.max_nesting
        self._preparer = Preparer(project.settings(), settings.max_nesting)
        self._commits = GroupCommit(self._write, _RUNS_A_COMMIT)

    def post(self, records: Sequence[Record], partial: bool) -> Receipt:
        preparer = self._preparer
        post = _Post(records, partial, preparer, *preparer.all(records))
        return self._commits.submit(post, len(records))

    def _write(self, posts: list[_Post]) -> list[Receipt | Exception]:
        with self._project.write(create=True) as tx:
            self._catch_up(tx, posts)
            results = [result for some in _unrelated(posts) for result in _store(tx, some)]
            if all(isinstance(result, Exception) for result in results):
                tx.session.rollback()  # A refused post creates no project.
        return results

    def _catch_up(self, tx: Tx, posts: list[_Post]) -> None:
        """Posts are prepared under the settings last seen, which may since have been changed."""
        if not self._preparer.is_for(tx.project):
            self._preparer = Preparer(tx.project, self._max_nesting)
        for post in posts:
            if not post.preparer.is_for(tx.project):
                post.arrivals, post.problems = self._preparer.all(post.records)


def _unrelated(posts: list[_Post]) -> Iterator[list[_Post]]:
    """A post that repeats or may retry a run of an earlier one has to see that stored first."""
    some: list[_Post] = []
    ids: set[str] = set()
    for post in posts:
        if some and any(run.id in ids or run.row["retry_of"] for run in post.arrivals):
            yield some
            some, ids = [], set()
        some.append(post)
        ids.update([run.id for run in post.arrivals])
    yield some


def _store(tx: Tx, posts: list[_Post]) -> list[Receipt | Exception]:
    stored = stored_bodies(tx, [run.id for post in posts for run in post.arrivals])
    results: list[Receipt | Exception] = []
    accepted = []
    for post in posts:
        new, ids, refused = sort_out(tx, post.arrivals, stored)
        try:
            rejected = rejections(post.problems + refused, partial=post.partial)
        except InvalidInputError as error:
            results.append(error)
        else:
            accepted += new
            results.append(Receipt(len(new), len(ids) - len(new), rejected, ids))
    store_runs(tx, accepted)
    return results
