"""Making sure that deleted words have left the database's files too."""

import sqlalchemy as sa

from demur.storage.dialect import is_postgres
from demur.storage.store import Store


def shred(store: Store) -> None:
    """On Postgres that is left to autovacuum, and to the operator's retention of its log."""
    if is_postgres(store.engine):
        return
    # `secure_delete` has zeroed the rows. The search index and the log still hold old copies.
    with store.write() as session:
        session.execute(sa.text("INSERT INTO run_search (run_search) VALUES ('optimize')"))
    with store.engine.connect() as connection:
        connection.connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
