"""Building the word index again after an upgrade, newest runs first, while it stays in use."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from demur.storage import jobs, search
from demur.storage.bodies import load_bodies, next_keys
from demur.storage.search_terms import index_text
from demur.storage.store import Store, Tx, lock_project
from demur.storage.tables import Project, projects

_UNFINISHED = sa.select(Project).where(projects.c.reindex_through.is_not(None)).limit(1)


def finish_in_steps(store: Store) -> Iterator[None]:
    """Do now what is left of every project's job."""
    while True:
        with store.write() as session:
            if (project := session.scalar(_UNFINISHED)) is None:
                search.drop_old_index(session)  # Its last project may have been deleted.
                return
            _reindex(lock_project(session, project), {})
        yield


def _reindex(tx: Tx, _payload: dict[str, Any]) -> dict[str, Any] | None:
    through = tx.project.reindex_through
    keys = [] if through is None else next_keys(tx, through)
    tx.project.reindex_through = keys[-1] - 1 if keys else None
    bodies = load_bodies(tx, keys)
    search.add(tx, {key: [index_text(body.transcript)] for key, body in bodies.items()})
    if tx.value(_UNFINISHED) is None:
        search.drop_old_index(tx.session)
    return {"through": tx.project.reindex_through} if keys else None


JOB_HANDLERS: jobs.Handlers = {"reindex": _reindex}
