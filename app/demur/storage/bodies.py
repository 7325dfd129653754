"""Reading the stored bodies of runs."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from demur.rules.redaction import Redactor
from demur.rules.transcript import Transcript, read_transcript
from demur.storage.dialect import in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import run_bodies

_BODIES = sa.select(run_bodies).where(in_list_parameter(run_bodies.c.run_id, "keys"))


@dataclass(frozen=True)
class Body:
    posted: dict[str, Any]
    borrowed_input: str | None
    redaction: str | None = None

    @property
    def redactor(self) -> Redactor:
        return stored_redactor(self.redaction)

    @property
    def transcript(self) -> Transcript:
        return read_transcript(self.posted, self.borrowed_input)


@lru_cache(maxsize=64)
def stored_redactor(redaction: str | None) -> Redactor:
    return Redactor(**json.loads(redaction or "{}"))


def load_bodies(tx: Tx, run_keys: Iterable[int]) -> dict[int, Body]:
    keys = list(run_keys)
    rows = tx.rows(_BODIES, keys=keys) if keys else []
    return {key: Body(json.loads(posted), *rest) for key, posted, *rest in rows}
