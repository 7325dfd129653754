"""Putting a database back as it was when new."""

import sqlalchemy as sa

from demur.storage.dialect import is_postgres, lock_until_commit
from demur.storage.tables import DEFAULT_PROJECT, Project, metadata


def wipe(store):
    with store.write() as session:
        # The background checks may be writing.
        for key in session.scalars(sa.select(Project.id)).all():
            lock_until_commit(session.connection(), key)
        for table in reversed(metadata.sorted_tables):
            session.execute(sa.delete(table))
        forget_all = "INSERT INTO run_search (run_search) VALUES ('delete-all')"
        session.execute(sa.text("DELETE FROM run_search" if is_postgres(session) else forget_all))
        session.add(Project(name=DEFAULT_PROJECT))
