"""Roles, as dependencies. A route gets its project only by declaring the action it needs."""

from typing import Annotated, Any

from fastapi import Depends, Query, Request

from demur.errors import ForbiddenError
from demur.rules.fields import Slug
from demur.rules.roles import Action, Caller
from demur.storage.store import ProjectStore
from demur.storage.tables import DEFAULT_PROJECT
from demur.web.dependencies import CurrentStore


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope["demur.caller"]
    return caller


CurrentCaller = Annotated[Caller, Depends(_caller)]


async def _asked_project(
    store: CurrentStore,
    caller: CurrentCaller,
    project: Annotated[Slug | None, Query(description="Default: the key's, or `default`.")] = None,
) -> ProjectStore:
    use_default = caller.role_in(DEFAULT_PROJECT) or not caller.roles
    return store.project(project or (DEFAULT_PROJECT if use_default else min(caller.roles)))


UncheckedProject = Annotated[ProjectStore, Depends(_asked_project)]


def require(caller: Caller, action: Action, project: ProjectStore) -> None:
    """The error is the same whether or not the project exists."""
    if not caller.may(action, project.name):
        role = caller.role_in(project.name)
        held = f"has the role {role}" if role else "has no role"
        raise ForbiddenError(
            f"{caller.name} {held} in {project.name!r}, so may not {action} there."
        )


def _project_to(action: Action) -> Any:
    async def checked(caller: CurrentCaller, project: UncheckedProject) -> ProjectStore:
        require(caller, action, project)
        return project

    return Depends(checked)


ProjectToRead = Annotated[ProjectStore, _project_to(Action.READ)]
ProjectToPostTo = Annotated[ProjectStore, _project_to(Action.POST_RUNS)]
ProjectToReview = Annotated[ProjectStore, _project_to(Action.REVIEW)]
ProjectToAdminister = Annotated[ProjectStore, _project_to(Action.ADMINISTER)]


async def _owner(caller: CurrentCaller) -> Caller:
    if not caller.is_owner:
        raise ForbiddenError("Only an owner may manage people and projects.")
    return caller


OWNER_ONLY = Depends(_owner)


async def _caller_name(caller: CurrentCaller) -> str:
    return caller.name


CallerName = Annotated[str, Depends(_caller_name)]
