"""Generating and hashing tokens and passwords."""

import hashlib
import secrets
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from demur.errors import InvalidInputError

SHORTEST_PASSWORD = 8
_LONGEST_PASSWORD = 1024

# OWASP's Argon2id setting. The library's default takes 64 MiB for every sign-in in flight.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def new_token() -> str:
    return secrets.token_urlsafe(32)


def digest(token: str) -> str:
    """A token is 256 random bits, so a fast hash is enough; only passwords need a slow one."""
    return hashlib.sha256(token.encode()).hexdigest()


def hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= _LONGEST_PASSWORD:
        cause = f"must have from {SHORTEST_PASSWORD} to {_LONGEST_PASSWORD:,} characters"
        raise InvalidInputError.because(cause, "password")
    return _hasher.hash(password)


def is_password(password: str, password_hash: str | None) -> bool:
    """Takes as long with no hash, so that timing does not tell which accounts exist."""
    try:
        return _hasher.verify(password_hash or _dummy_hash(), password)
    except VerifyMismatchError:
        return False


@cache
def _dummy_hash() -> str:
    return _hasher.hash(new_token())
