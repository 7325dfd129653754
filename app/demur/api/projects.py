"""Routes for projects."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body

from demur.projects import manage
from demur.rules.fields import Named
from demur.web.bodies import JsonRoute
from demur.web.dependencies import CurrentProject, CurrentStore

router = APIRouter(tags=["Projects"], route_class=JsonRoute)


@dataclass(frozen=True)
class ProjectList:
    items: list[manage.ProjectView]


@router.get("/projects")
def list_projects(store: CurrentStore) -> ProjectList:
    """Every project."""
    return ProjectList(manage.list_projects(store))


@router.post("/projects")
def create_project(
    store: CurrentStore, new: Annotated[Named, Body(examples=[{"name": "checkout"}])]
) -> manage.ProjectView:
    """Create a project. Harmless if it exists."""
    return manage.create_project(store, new.name)


@router.get("/settings")
def read_settings(project: CurrentProject) -> manage.ProjectView:
    """The project's settings."""
    with project.read() as tx:
        return manage.ProjectView.model_validate(tx.project)


@router.patch("/settings")
def change_settings(
    project: CurrentProject,
    changes: Annotated[manage.ProjectSettings, Body(examples=[{"healthy_from": 0.9}])],
) -> manage.ProjectView:
    """Change some of the project's settings."""
    with project.write() as tx:
        return manage.change_project(tx, changes)
