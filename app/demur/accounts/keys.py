"""API keys: each has one role in one project."""

from itertools import count

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy.orm import Session

from demur.accounts.secrets import digest, new_token
from demur.accounts.switch import require_sign_in
from demur.errors import NotFoundError
from demur.rules.fields import Identifier
from demur.rules.instants import now
from demur.rules.roles import Caller, Role
from demur.storage.store import Tx
from demur.storage.tables import ApiKey, api_keys, projects

# Lets secret scanners, and demur's own redaction, recognise a key that has leaked.
_PREFIX = "demur_"


class NewKey(BaseModel):
    name: Identifier
    role: Role


def create_key(tx: Tx, new: NewKey) -> str:
    """The key itself, which cannot be shown again."""
    key = _PREFIX + new_token()
    # Labels carry the name, so two keys that shared one would be a single reviewer.
    taken = {each.name for each in list_keys(tx)}
    names = (f"{new.name} ({n})" if n > 1 else new.name for n in count(1))
    name = next(name for name in names if name not in taken)
    tx.session.add(
        ApiKey(
            project_id=tx.project.id, name=name, role=new.role, digest=digest(key), hint=key[-4:]
        )
    )
    require_sign_in(tx.session)
    return key


def list_keys(tx: Tx) -> list[ApiKey]:
    in_use = (api_keys.c.project_id == tx.project.id, api_keys.c.revoked_at.is_(None))
    return tx.values(sa.select(ApiKey).where(*in_use).order_by(api_keys.c.id))


def revoke_key(tx: Tx, key_id: int) -> None:
    key = next((key for key in list_keys(tx) if key.id == key_id), None)
    if key is None:
        raise NotFoundError(f"The project {tx.project.name!r} has no key {key_id}.")
    key.revoked_at = now()


def key_caller(session: Session, key: str) -> Caller | None:
    query = sa.select(api_keys.c.name, api_keys.c.role, projects.c.name).join(projects)
    valid = (api_keys.c.digest == digest(key), api_keys.c.revoked_at.is_(None))
    if (found := session.execute(query.where(*valid)).first()) is None:
        return None
    name, role, project = found
    return Caller(name, {project: Role(role)})
