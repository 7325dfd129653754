"""Renaming and deleting a project."""

import sqlalchemy as sa

from demur.errors import ConflictError
from demur.runs.ingest import delete_runs
from demur.storage.secure_delete import purge_deleted
from demur.storage.store import ProjectStore, Store, find_project
from demur.storage.tables import DEFAULT_PROJECT, api_keys, projects, runs

_RUNS_A_TRANSACTION = 200


def require_free_name(store: Store, name: str) -> None:
    with store.read() as session:
        if taken := find_project(session, name):
            raise _name_taken(taken.name)


def rename_project(project: ProjectStore, name: str) -> None:
    """Its keys and its people's roles stay with it."""
    with project.write() as tx:
        _refuse_default(tx.project.name, "renamed")
        if (taken := find_project(tx.session, name)) and taken.id != tx.project.id:
            raise _name_taken(taken.name)
        tx.project.name = name


def delete_project(project: ProjectStore) -> None:
    """Runs go in batches, so that other projects can write meanwhile."""
    with project.write() as tx:
        _refuse_default(tx.project.name, "deleted")
        # Keys go first, so that no more runs arrive.
        tx.session.execute(sa.delete(api_keys).where(api_keys.c.project_id == tx.project.id))
    while _delete_some(project):
        pass
    purge_deleted(project.store)


def _delete_some(project: ProjectStore) -> bool:
    """Whether there is more to delete."""
    with project.write() as tx:
        ours = sa.select(runs.c.id).where(runs.c.project_id == tx.project.id)
        if keys := tx.values(ours.limit(_RUNS_A_TRANSACTION)):
            delete_runs(tx, keys)
        else:
            tx.session.execute(sa.delete(projects).where(projects.c.id == tx.project.id))
        return bool(keys)


def _refuse_default(name: str, done: str) -> None:
    if name == DEFAULT_PROJECT:
        raise ConflictError(f"The default project cannot be {done}: runs that name none go to it.")


def _name_taken(name: str) -> ConflictError:
    return ConflictError(f"There is already a project named {name!r}.")
