"""Claiming one row of the work that is due, so that no other process takes it too."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session

from demur.storage.store import Store

Row = TypeVar("Row")


@contextmanager
def claim_next(store: Store, due: sa.Select[Row]) -> Iterator[tuple[Session, Row] | None]:
    """The first row that nobody else holds, locked in a write transaction, or None.

    Before the block ends, delete the row or postpone it. Otherwise it is due again at once.
    """
    first = due.limit(1)
    # An idle worker should not take SQLite's write lock just to look.
    with store.read() as session:
        is_any_due = session.scalar(first) is not None
    if not is_any_due:
        yield None
        return
    with store.write() as session:
        row = session.scalar(first.with_for_update(skip_locked=True))
        yield None if row is None else (session, row)
