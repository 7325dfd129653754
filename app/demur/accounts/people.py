"""Accounts, and their roles in projects."""

import re
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import Session

from demur.accounts.switch import require_sign_in
from demur.errors import ConflictError, InvalidInputError, NotFoundError, UnknownProjectError
from demur.rules.roles import Role
from demur.storage.store import find_project
from demur.storage.tables import (
    Account,
    Membership,
    accounts,
    join_links,
    memberships,
    projects,
    sign_ins,
)

_EMAIL = re.compile(r"[^\s@]{1,64}@[^\s@]{1,189}")


@dataclass(frozen=True)
class Person:
    id: int
    email: str
    is_owner: bool
    has_joined: bool
    roles: dict[str, Role]


def list_people(session: Session) -> list[Person]:
    return [
        Person(
            account.id,
            account.email,
            account.is_owner,
            account.password_hash is not None,
            roles_of(session, account.id),
        )
        for account in session.scalars(sa.select(Account).order_by(accounts.c.email))
    ]


def roles_of(session: Session, account_id: int) -> dict[str, Role]:
    query = sa.select(projects.c.name, memberships.c.role).join(memberships)
    rows = session.execute(query.where(memberships.c.account_id == account_id))
    return {name: Role(role) for name, role in rows}


def has_owner(session: Session) -> bool:
    """Counts only owners who can sign in, not those who have only been invited."""
    able = sa.exists().where(accounts.c.is_owner, accounts.c.password_hash.is_not(None))
    return bool(session.scalar(sa.select(able)))


def look_up_account(session: Session, email: str) -> Account | None:
    return session.scalar(sa.select(Account).where(accounts.c.email == email.strip().lower()))


def find_account(session: Session, email: str) -> Account:
    if (account := look_up_account(session, email)) is None:
        raise NotFoundError(f"There is no account for {email!r}.")
    return account


def add_account(session: Session, email: str) -> Account:
    email = email.strip().lower()
    if not (_EMAIL.fullmatch(email) and email.isprintable()):
        raise InvalidInputError.because("must be an email address", "email")
    if look_up_account(session, email):
        raise ConflictError(f"{email} already has an account.")
    session.add(account := Account(email=email))
    session.flush()
    require_sign_in(session)
    return account


def set_password(session: Session, account: Account, password_hash: str) -> None:
    """Also ends the account's sign-ins and cancels its links."""
    account.password_hash = password_hash
    for table in (sign_ins, join_links):
        session.execute(sa.delete(table).where(table.c.account_id == account.id))


def set_role(session: Session, account: Account, project: str, role: Role | None) -> None:
    if (found := find_project(session, project)) is None:
        raise UnknownProjectError(project)
    project_id = found.id
    held = (memberships.c.account_id == account.id, memberships.c.project_id == project_id)
    session.execute(sa.delete(memberships).where(*held))
    if role:
        session.add(Membership(account_id=account.id, project_id=project_id, role=role))


def set_owner(session: Session, account: Account, is_owner: bool) -> None:
    had_owner = has_owner(session)
    account.is_owner = is_owner
    if had_owner and not has_owner(session):
        raise ConflictError(f"{account.email} is the only owner. Make someone else one first.")


def remove_account(session: Session, account: Account) -> None:
    """Their labels stay, under their name."""
    set_owner(session, account, False)
    session.delete(account)
