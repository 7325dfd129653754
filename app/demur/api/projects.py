"""Routes for projects."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body

from demur.privacy.erasure import Erased, Subject, erase
from demur.projects import manage
from demur.rules.fields import Named
from demur.web.access import OWNER_ONLY, CurrentCaller, ProjectToAdminister, ProjectToRead
from demur.web.dependencies import CurrentStore
from demur.web.request_body import JsonRoute

router = APIRouter(tags=["Projects"], route_class=JsonRoute)


@dataclass(frozen=True)
class ProjectList:
    items: list[manage.ProjectView]


@router.get("/projects")
def list_projects(project: ProjectToRead, caller: CurrentCaller) -> ProjectList:
    """The projects that the caller may read."""
    return ProjectList(manage.list_projects(project.store, caller))


@router.post("/projects", dependencies=[OWNER_ONLY])
def create_project(
    store: CurrentStore, new: Annotated[Named, Body(examples=[{"name": "checkout"}])]
) -> manage.ProjectView:
    """Create a project. Harmless if it exists."""
    return manage.create_project(store, new.name)


@router.get("/settings")
def read_settings(project: ProjectToRead) -> manage.ProjectView:
    """The project's settings."""
    with project.read() as tx:
        return manage.ProjectView.model_validate(tx.project)


@router.patch("/settings")
def change_settings(
    project: ProjectToAdminister,
    changes: Annotated[manage.ProjectSettings, Body(examples=[{"healthy_from": 0.9}])],
) -> manage.ProjectView:
    """Change some of the project's settings."""
    return manage.configure(project, changes)


@router.post("/erasures")
def erase_personal_data(
    project: ProjectToAdminister,
    subject: Annotated[Subject, Body(examples=[{"user_id": "u-1"}])],
) -> Erased:
    """Erase the runs of an end user or a conversation, and every copy of their words."""
    return erase(project, subject)
