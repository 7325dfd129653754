"""Group commit: posts that are waiting at the same time share one transaction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from anyio import to_thread

from demur.formats.decoding import decode
from demur.formats.json_records import Record, read_records
from demur.runs.ingest import Batch, Receipt, StoredBatch, check_count, store_runs
from demur.runs.preparation import Preparer
from demur.settings import Settings
from demur.storage.batching import Batcher
from demur.storage.store import ProjectStore, Tx

# Large enough to share the cost of a commit, and small enough that a label never waits long.
_RUNS_PER_COMMIT = 1000
# A body up to this size is parsed in the event loop, which costs less than using a thread.
_SMALL_BYTES = 32 * 1024


@dataclass
class _Post:
    records: Sequence[Record]
    partial: bool
    preparer: Preparer | None = None
    batch: Batch = field(init=False)

    def prepare(self, preparer: Preparer) -> None:
        self.preparer = preparer
        self.batch = Batch(*preparer.all(self.records), self.partial)


class GroupCommit:
    """Each post has the result that `ingest` would give it, whatever happens to the others."""

    def __init__(self, settings: Settings) -> None:
        self._writer_for = lru_cache(maxsize=256)(lambda project: _ProjectWriter(project, settings))
        self._settings = settings

    async def post(
        self, project: ProjectStore, body: bytes, *, by_line: bool = False, partial: bool = False
    ) -> Receipt:
        """Returns after the commit."""
        writer: _ProjectWriter = self._writer_for(project)
        if len(body) <= _SMALL_BYTES:
            post = self._parse(body, by_line, partial)
        else:
            # Prepared now, while earlier posts are being written.
            post = await to_thread.run_sync(
                lambda: writer.prepare(self._parse(body, by_line, partial))
            )
        stored = await writer.commits.submit(post, len(post.records))
        return stored.receipt(partial=partial)

    def _parse(self, body: bytes, by_line: bool, partial: bool) -> _Post:
        records = read_records(decode(body), self._settings.max_nesting, by_line=by_line)
        check_count(records, self._settings)
        return _Post(records, partial)


class _ProjectWriter:
    def __init__(self, project: ProjectStore, settings: Settings) -> None:
        self._project, self._max_nesting = project, settings.max_nesting
        self._preparer: Preparer | None = None
        self.commits = Batcher(self._write, _RUNS_PER_COMMIT)

    def prepare(self, post: _Post) -> _Post:
        """Runs outside the write lock, so it uses the project's last known settings."""
        if post.preparer is None:
            self._preparer = self._preparer or Preparer(self._project.settings(), self._max_nesting)
            post.prepare(self._preparer)
        return post

    def _write(self, posts: list[_Post]) -> list[StoredBatch]:
        posts = [self.prepare(post) for post in posts]
        with self._project.write(create=True) as tx:
            self._prepare_again_if_settings_changed(tx, posts)
            groups = _independent_groups([post.batch for post in posts])
            results = [stored for group in groups for stored in store_runs(tx, *group)]
            if all(s.problems and not post.partial for s, post in zip(results, posts, strict=True)):
                tx.session.rollback()  # A rejected post must not create a project.
        return results

    def _prepare_again_if_settings_changed(self, tx: Tx, posts: list[_Post]) -> None:
        preparer = self._preparer
        if not (preparer and preparer.is_for(tx.project)):
            preparer = self._preparer = Preparer(tx.project, self._max_nesting)
        for post in posts:
            if not (post.preparer and post.preparer.is_for(tx.project)):
                post.prepare(preparer)


def _independent_groups(batches: list[Batch]) -> Iterator[list[Batch]]:
    """A batch that repeats or may retry an earlier batch's run starts a new group."""
    group: list[Batch] = []
    ids: set[str] = set()
    for batch in batches:
        if group and any(run.id in ids or run.row["retry_of"] for run in batch.runs):
            yield group
            group, ids = [], set()
        group.append(batch)
        ids.update([run.id for run in batch.runs])
    yield group
