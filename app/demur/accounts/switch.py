"""The one-way switch from solo mode to sign-in."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.orm import Session

from demur.storage import flags
from demur.storage.dialect import lock_until_commit
from demur.storage.store import Store

_SIGN_IN = "sign_in"
# An advisory lock key. Projects use their own ids as keys, and migrations use 0.
_ACCOUNTS_LOCK = -1


def is_sign_in_required(store: Store) -> bool:
    with store.read() as session:
        return flags.is_set(session, _SIGN_IN)


def require_sign_in(session: Session) -> None:
    flags.set_flag(session, _SIGN_IN)


@contextmanager
def changing_accounts(store: Store) -> Iterator[Session]:
    """Changes run one at a time, so that a link is used once and the last owner always stays."""
    with store.write() as session:
        lock_until_commit(session.connection(), _ACCOUNTS_LOCK)
        yield session
