"""Signing in and out. Sign-ins and failed attempts are rows, so every replica sees them."""

from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from demur.accounts.people import look_up_account, roles_of
from demur.accounts.secrets import digest, is_password, new_token
from demur.accounts.switch import changing_accounts
from demur.errors import ThrottledError, UnauthenticatedError
from demur.rules.instants import now
from demur.rules.roles import Caller
from demur.storage.store import Store
from demur.storage.tables import Account, SignIn, SignInAttempt, sign_in_attempts, sign_ins

LIFETIME = timedelta(days=30)

_WINDOW = timedelta(minutes=15)
# The tightest limit is per email and address, so a stranger cannot easily lock someone out.
_MOST_FOR_PAIR, _MOST_FOR_EMAIL, _MOST_FOR_ADDRESS = 5, 25, 100
_WRONG = "The email or the password is wrong."


def check_password(store: Store, email: str, password: str, address: str) -> Account:
    """The attempt is recorded before it is checked, so parallel guesses count too."""
    same_email = sign_in_attempts.c.email_digest == digest(email.strip().lower())
    same_address = sign_in_attempts.c.address == address
    with changing_accounts(store) as session:
        _throttle(session, same_email, same_address)
        session.add(SignInAttempt(email_digest=digest(email.strip().lower()), address=address))
        account = look_up_account(session, email)
    if not is_password(password, account.password_hash if account else None) or account is None:
        raise UnauthenticatedError(_WRONG)
    with changing_accounts(store) as session:
        session.execute(sa.delete(sign_in_attempts).where(same_email, same_address))
    return account


def _throttle(
    session: Session, same_email: sa.ColumnElement[bool], same_address: sa.ColumnElement[bool]
) -> None:
    session.execute(
        sa.delete(sign_in_attempts).where(sign_in_attempts.c.created_at < now() - _WINDOW)
    )
    for which, most in (
        (same_email & same_address, _MOST_FOR_PAIR),
        (same_email, _MOST_FOR_EMAIL),
        (same_address, _MOST_FOR_ADDRESS),
    ):
        if (session.scalar(sa.select(sa.func.count()).where(which)) or 0) >= most:
            raise ThrottledError("Too many failed attempts. Try again in 15 minutes.", _WINDOW)


def start_sign_in(session: Session, account: Account, browser: str) -> str:
    """The token for the cookie."""
    stored = session.get(Account, account.id)
    # The password was checked outside this transaction, and may have been reset meanwhile.
    if stored is None or stored.password_hash != account.password_hash:
        raise UnauthenticatedError(_WRONG)
    session.execute(sa.delete(sign_ins).where(sign_ins.c.expires_at < now()))
    token, expiry = new_token(), now() + LIFETIME
    session.add(
        SignIn(
            account_id=account.id, digest=digest(token), browser=browser[:300], expires_at=expiry
        )
    )
    return token


def signed_in_caller(session: Session, token: str) -> Caller | None:
    query = sa.select(sign_ins.c.id, Account).join(Account)
    current = (sign_ins.c.digest == digest(token), sign_ins.c.expires_at > now())
    if (found := session.execute(query.where(*current)).first()) is None:
        return None
    sign_in_id, account = found
    roles = roles_of(session, account.id)
    return Caller(
        account.email, roles, account.is_owner, account_id=account.id, sign_in_id=sign_in_id
    )


def list_sign_ins(session: Session, account_id: int) -> list[SignIn]:
    current = (sign_ins.c.account_id == account_id, sign_ins.c.expires_at > now())
    return list(session.scalars(sa.select(SignIn).where(*current).order_by(sign_ins.c.id.desc())))


def end_sign_ins(session: Session, account_id: int, only: int | None = None) -> None:
    which = sa.true() if only is None else sign_ins.c.id == only
    session.execute(sa.delete(sign_ins).where(sign_ins.c.account_id == account_id, which))
