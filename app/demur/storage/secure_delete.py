"""Making sure that deleted text is also gone from the database's files."""

import time
from collections.abc import Iterator

import sqlalchemy as sa

from demur.storage import reindexing
from demur.storage.dialect import is_postgres
from demur.storage.store import Store

_PAGES_PER_STEP = 200
# Writers wait for as long as a checkpoint waits for readers, so it tries briefly and often.
_CHECKPOINT_TRIES, _CHECKPOINT_MILLISECONDS = 60, 250


def purge_deleted(store: Store) -> None:
    for _ in purge_deleted_in_steps(store):
        pass


def purge_deleted_in_steps(store: Store) -> Iterator[None]:
    """On Postgres that is left to autovacuum, and to the operator's retention of its log."""
    if is_postgres(store.engine):
        return
    # `secure_delete` has zeroed the rows. The search index and the log still hold old copies.
    yield from reindexing.finish_in_steps(store)
    # A negative number starts a merge of the whole index, and a positive one carries it on.
    pages = -_PAGES_PER_STEP
    while _merge_index(store, pages):
        pages = _PAGES_PER_STEP
        yield
    for _ in range(_CHECKPOINT_TRIES):
        if _empty_log(store):
            return
        time.sleep(_CHECKPOINT_MILLISECONDS / 1000)
        yield


def _merge_index(store: Store, pages: int) -> bool:
    """Whether there was anything to merge."""
    merge = sa.text("INSERT INTO run_search (run_search, rank) VALUES ('merge', :pages)")
    changes = sa.select(sa.func.total_changes())
    with store.write() as session:
        before: int = session.execute(changes).scalar_one()
        session.execute(merge, {"pages": pages})
        after: int = session.execute(changes).scalar_one()
    # The command itself counts as one change.
    return after - before > 1


def _empty_log(store: Store) -> bool:
    with store.engine.connect() as connection:
        cursor = connection.connection.cursor()
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout={_CHECKPOINT_MILLISECONDS}")
        try:
            blocked, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")
    return not blocked
