"""One-way switches for the whole installation."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from demur.storage.dialect import insert_unless_present
from demur.storage.tables import Flag, flags

DEMO = "demo"

_NAMED = sa.select(flags.c.name).where(flags.c.name == sa.bindparam("flag"))


def is_set(session: Session, name: str) -> bool:
    return session.scalar(_NAMED, {"flag": name}) is not None


def set_flag(session: Session, name: str) -> None:
    insert_unless_present(session, flags, Flag(name=name).model_dump())
