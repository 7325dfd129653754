"""Posts from many clients at once. Those that wait together are committed together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from anyio import to_thread

from demur.errors import InvalidInputError, Problem
from demur.formats.decoding import decode
from demur.formats.json_records import Record, read_records
from demur.runs.ingest import (
    Receipt,
    check_count,
    deduplicate,
    rejections,
    store_runs,
    stored_bodies,
)
from demur.runs.preparation import PreparedRun, Preparer
from demur.settings import Settings
from demur.storage.batching import Batcher
from demur.storage.store import ProjectStore, Tx

# Enough to share out the cost of a commit, and few enough that a label never waits long.
_RUNS_A_COMMIT = 1000
# Handing a body this small to a thread of its own would cost more than reading it.
_SMALL_BYTES = 32 * 1024


@dataclass
class _Post:
    records: Sequence[Record]
    partial: bool
    preparer: Preparer | None = None
    prepared_runs: list[PreparedRun] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def prepare(self, preparer: Preparer) -> None:
        self.preparer = preparer
        self.prepared_runs, self.problems = preparer.all(self.records)


class GroupCommit:
    """As `ingest`: each post is stored whole or not at all, whatever becomes of the others."""

    def __init__(self, settings: Settings) -> None:
        self._lane = lru_cache(maxsize=256)(lambda project: _Lane(project, settings))
        self._settings = settings

    async def post(
        self, project: ProjectStore, body: bytes, *, by_line: bool = False, partial: bool = False
    ) -> Receipt:
        """Returns after the commit."""
        lane = self._lane(project)
        if len(body) <= _SMALL_BYTES:
            post = self._read(body, by_line, partial)
        else:
            # While the posts before it are being written.
            post = await to_thread.run_sync(
                lambda: lane.prepared(self._read(body, by_line, partial))
            )
        return await lane.commits.submit(post, len(post.records))

    def _read(self, body: bytes, by_line: bool, partial: bool) -> _Post:
        records = read_records(decode(body), self._settings.max_nesting, by_line=by_line)
        check_count(records, self._settings)
        return _Post(records, partial)


class _Lane:
    def __init__(self, project: ProjectStore, settings: Settings) -> None:
        self._project, self._max_nesting = project, settings.max_nesting
        self._preparer: Preparer | None = None
        self.commits = Batcher(self._write, _RUNS_A_COMMIT)

    def prepared(self, post: _Post) -> _Post:
        """With no lock held, and so under the settings last seen."""
        if post.preparer is None:
            self._preparer = self._preparer or Preparer(self._project.settings(), self._max_nesting)
            post.prepare(self._preparer)
        return post

    def _write(self, posts: list[_Post]) -> list[Receipt | Exception]:
        posts = [self.prepared(post) for post in posts]
        with self._project.write(create=True) as tx:
            self._catch_up(tx, posts)
            results = [result for some in _unrelated(posts) for result in _store(tx, some)]
            if all(isinstance(result, Exception) for result in results):
                tx.session.rollback()  # A refused post creates no project.
        return results

    def _catch_up(self, tx: Tx, posts: list[_Post]) -> None:
        """The project's settings may have changed since a post was prepared."""
        preparer = self._preparer
        if not (preparer and preparer.is_for(tx.project)):
            preparer = self._preparer = Preparer(tx.project, self._max_nesting)
        for post in posts:
            if not (post.preparer and post.preparer.is_for(tx.project)):
                post.prepare(preparer)


def _unrelated(posts: list[_Post]) -> Iterator[list[_Post]]:
    """A post that repeats or may retry a run of an earlier one has to see that stored first."""
    some: list[_Post] = []
    ids: set[str] = set()
    for post in posts:
        if some and any(run.id in ids or run.row["retry_of"] for run in post.prepared_runs):
            yield some
            some, ids = [], set()
        some.append(post)
        ids.update([run.id for run in post.prepared_runs])
    yield some


def _store(tx: Tx, posts: list[_Post]) -> list[Receipt | Exception]:
    stored = stored_bodies(tx, [run.id for post in posts for run in post.prepared_runs])
    results: list[Receipt | Exception] = []
    accepted = []
    for post in posts:
        new, ids, refused = deduplicate(tx, post.prepared_runs, stored)
        try:
            rejected = rejections(post.problems + refused, partial=post.partial)
        except InvalidInputError as error:
            results.append(error)
        else:
            accepted += new
            results.append(Receipt(len(new), len(ids) - len(new), rejected, ids))
    store_runs(tx, accepted)
    return results
