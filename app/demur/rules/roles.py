"""Who may do what."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Role(StrEnum):
    INGEST = "ingest"
    VIEWER = "viewer"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class Action(StrEnum):
    POST_RUNS = "post runs"
    READ = "read"
    REVIEW = "review"
    ADMINISTER = "administer"


PEOPLES_ROLES = (Role.VIEWER, Role.REVIEWER, Role.ADMIN)
_ALLOWED = {
    Role.INGEST: {Action.POST_RUNS},
    Role.VIEWER: {Action.READ},
    Role.REVIEWER: {Action.READ, Action.REVIEW},
    Role.ADMIN: set(Action),
}


@dataclass(frozen=True)
class Caller:
    """A person who is signed in, an API key, or whoever is at the machine in solo mode."""

    name: str
    roles: Mapping[str, Role] = field(default_factory=dict)
    is_owner: bool = False
    is_solo: bool = False
    account_id: int | None = None
    sign_in_id: int | None = None

    def role_in(self, project: str) -> Role | None:
        return Role.ADMIN if self.is_owner else self.roles.get(project)

    def may(self, action: str, project: str) -> bool:
        role = self.role_in(project)
        return role is not None and action in _ALLOWED[role]

    def acting_as(self, reviewer: str | None, project: str) -> str:
        """Solo mode and an admin's key may label under another name. A signed-in person may not."""
        trusted = self.account_id is None and self.may(Action.ADMINISTER, project)
        return reviewer if reviewer and trusted else self.name


SOLO = Caller("local", is_owner=True, is_solo=True)
