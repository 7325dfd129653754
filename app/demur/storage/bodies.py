"""Reading what was posted."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from demur.rules.transcript import Transcript, read_transcript
from demur.storage.dialect import among
from demur.storage.store import Tx
from demur.storage.tables import run_bodies


@dataclass(frozen=True)
class Body:
    posted: dict[str, Any]
    borrowed_input: str | None

    @property
    def transcript(self) -> Transcript:
        return read_transcript(self.posted, self.borrowed_input)


def load_bodies(tx: Tx, run_ids: Iterable[int]) -> dict[int, Body]:
    query = sa.select(run_bodies).where(among(tx.session, run_bodies.c.run_id, run_ids))
    return {row.run_id: Body(json.loads(row.posted), row.borrowed_input) for row in tx.rows(query)}
