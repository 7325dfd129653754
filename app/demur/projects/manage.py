"""Listing, creating and configuring projects."""

from typing import Annotated

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from demur.errors import InvalidInputError
from demur.storage.store import Store, Tx
from demur.storage.tables import Project

_Share = Annotated[float, Field(ge=0, le=1)]


class ProjectView(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    name: str
    healthy_from: float
    too_aggressive_under: float


class ProjectChanges(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    healthy_from: _Share | None = None
    too_aggressive_under: _Share | None = None


def list_projects(store: Store) -> list[ProjectView]:
    with store.read() as session:
        found = [ProjectView.model_validate(each) for each in session.scalars(sa.select(Project))]
    return sorted(found, key=lambda project: project.name)


def create_project(store: Store, name: str) -> ProjectView:
    """Harmless if it exists."""
    with store.project(name).write(create=True) as tx:
        return ProjectView.model_validate(tx.project)


def change_project(tx: Tx, changes: ProjectChanges) -> ProjectView:
    tx.project.sqlmodel_update(changes.model_dump(exclude_none=True))
    if tx.project.too_aggressive_under > tx.project.healthy_from:
        raise InvalidInputError.because("must not be above `healthy_from`", "too_aggressive_under")
    return ProjectView.model_validate(tx.project)
