"""People, keys and sign-ins. No secret is stored: only its digest."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import Instant, created_now, key, owner, word


class Account(SQLModel, table=True):
    id: int = key()
    email: str = Field(unique=True)
    # None until an invitation is taken up.
    password_hash: str | None = None
    is_owner: bool = False
    created_at: datetime = created_now()


class Membership(SQLModel, table=True):
    account_id: int = owner("account.id", primary_key=True)
    project_id: int = owner("project.id", primary_key=True)
    role: str = word()


class ApiKey(SQLModel, table=True):
    __tablename__ = "api_key"

    id: int = key()
    project_id: int = owner("project.id")
    name: str
    role: str = word()
    digest: str = Field(unique=True)
    # Enough of the key's end to tell which one a deployment holds.
    hint: str
    created_at: datetime = created_now()
    revoked_at: datetime | None = Field(default=None, sa_type=Instant)


class SignIn(SQLModel, table=True):
    __tablename__ = "sign_in"

    id: int = key()
    account_id: int = owner("account.id", index=True)
    digest: str = Field(unique=True)
    browser: str
    created_at: datetime = created_now()
    expires_at: datetime = Field(sa_type=Instant)


class JoinLink(SQLModel, table=True):
    """A one-time link that sets a password. With no account, it makes the first owner."""

    __tablename__ = "join_link"

    digest: str = Field(primary_key=True)
    account_id: int | None = owner("account.id", default=None)
    expires_at: datetime = Field(sa_type=Instant)


class SignInAttempt(SQLModel, table=True):
    __tablename__ = "sign_in_attempt"

    id: int = key()
    # A digest: people type their password into the email box.
    email_digest: str
    address: str
    created_at: datetime = created_now()
