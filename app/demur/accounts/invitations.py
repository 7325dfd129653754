"""One-time links: to set demur up, to take up an invitation, or to reset a password."""

from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from demur.accounts import people
from demur.accounts.secrets import digest, new_token
from demur.accounts.switch import changing_accounts
from demur.errors import ConflictError, NotFoundError
from demur.rules.instants import now
from demur.storage.store import Store
from demur.storage.tables import Account, JoinLink, join_links

LINK_DAYS = 3


def new_link(session: Session, account: Account | None) -> str:
    """The link's path. It replaces any earlier link for the same account."""
    replaced = join_links.c.account_id == account.id if account else sa.false()
    session.execute(sa.delete(join_links).where(replaced | (join_links.c.expires_at < now())))
    token = new_token()
    expiry = now() + timedelta(days=LINK_DAYS)
    session.add(
        JoinLink(
            digest=digest(token), account_id=account.id if account else None, expires_at=expiry
        )
    )
    return f"/join/{token}"


def set_up_link(store: Store) -> str | None:
    """A link that makes the first owner, unless there is one."""
    with changing_accounts(store) as session:
        return None if people.has_owner(session) else new_link(session, None)


def set_up_notice(url: str) -> str:
    return f"Sign-in is on, and there is no owner yet. Become the owner, once, at {url}"


def invited_account(session: Session, token: str) -> Account | None:
    """The link's account, or None for a set-up link. An invalid or expired link is "not found"."""
    link = session.get(JoinLink, digest(token))
    if not link or link.expires_at < now() or (not link.account_id and people.has_owner(session)):
        raise NotFoundError("This link has been used or has expired. Ask for a new one.")
    return session.get(Account, link.account_id) if link.account_id else None


def redeem(session: Session, token: str, email: str, password_hash: str) -> Account:
    if account := invited_account(session, token):
        people.set_password(session, account, password_hash)
        return account
    return make_first_owner(session, email, password_hash)


def make_first_owner(session: Session, email: str, password_hash: str) -> Account:
    if people.has_owner(session):
        raise ConflictError("demur already has an owner.")
    account = people.look_up_account(session, email) or people.add_account(session, email)
    account.is_owner = True
    people.set_password(session, account, password_hash)
    session.execute(sa.delete(join_links).where(join_links.c.account_id.is_(None)))
    return account
