"""Reading and writing the stored bodies of runs."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, Literal

import sqlalchemy as sa

from demur.rules.redaction import Redactor
from demur.rules.transcript import Transcript, read_transcript
from demur.storage.bulk import insert_values
from demur.storage.compression import EncodedBody, decode_body
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.prompts import releasing_prompts, save_prompts
from demur.storage.store import Tx
from demur.storage.tables import prompts, run_bodies, runs

_PROMPT = sa.select(prompts.c.compressed).where(prompts.c.id == run_bodies.c.prompt_id)
# What to select for `decode_body`.
ENCODED_BODY = (*run_bodies.c["posted", "compressed"], _PROMPT.scalar_subquery().label("prompt"))
BODY_SIZE = sa.func.coalesce(run_bodies.c.size, sa.func.length(run_bodies.c.posted))

_BODIES = sa.select(*run_bodies.c["run_id", "borrowed_input", "redaction"], *ENCODED_BODY).where(
    in_list_parameter(run_bodies.c.run_id, "keys")
)
_AS_TEXT = ("run_id", "redaction", "posted")
_AS_COMPRESSED = (*_AS_TEXT, "prompt_id", "size", "has_draft", "has_context", "compressed")
# As much as a job can read and write again without holding up other writers.
_RUNS_A_STEP, _CHARACTERS_A_STEP = 200, 2_000_000


@dataclass(frozen=True)
class Body:
    posted: dict[str, Any]
    borrowed_input: str | None
    redaction: str | None = None

    @property
    def redactor(self) -> Redactor:
        return stored_redactor(self.redaction)

    @cached_property
    def transcript(self) -> Transcript:
        return read_transcript(self.posted, self.borrowed_input)


@lru_cache(maxsize=64)
def stored_redactor(redaction: str | None) -> Redactor:
    return Redactor(**json.loads(redaction or "{}"))


def load_bodies(tx: Tx, run_keys: Iterable[int]) -> dict[int, Body]:
    keys = list(run_keys)
    rows = tx.rows(_BODIES, keys=keys) if keys else []
    return {row.run_id: Body(decode_body(row), row.borrowed_input, row.redaction) for row in rows}


def may_have(field: Literal["draft", "context"]) -> sa.ColumnElement[bool]:
    """A prefilter on runs. In a body held as text, it also matches the word in the metadata."""
    known, is_named = run_bodies.c[f"has_{field}"], run_bodies.c.posted.contains(f'"{field}"')
    return sa.exists().where(run_bodies.c.run_id == runs.c.id, sa.func.coalesce(known, is_named))


def next_keys(tx: Tx, through: int | None) -> list[int]:
    """One step of a job that reads every body: the highest keys up to `through`, highest first."""
    # Adding 0 makes SQLite use the primary key, not an index over the whole project.
    ours = sa.select(runs.c.id).where(runs.c.project_id + 0 == tx.project.id)
    if through is not None:
        ours = ours.where(runs.c.id <= through)
    keys = tx.values(ours.order_by(runs.c.id.desc()).limit(_RUNS_A_STEP))
    sizes = sa.select(BODY_SIZE).where(in_list(tx.session, run_bodies.c.run_id, keys))
    totals = accumulate(tx.values(sizes.order_by(run_bodies.c.run_id.desc())))
    return keys[: max(sum(total <= _CHARACTERS_A_STEP for total in totals), 1)]


def insert_bodies(
    tx: Tx, bodies: Mapping[int, EncodedBody], redactions: Mapping[int, str | None]
) -> None:
    prompt_keys = save_prompts(tx, {body.prompt for body in bodies.values() if body.prompt})
    texts, compressed = [], []
    for key, body in bodies.items():
        if body.compressed is None:
            texts.append((key, redactions.get(key), body.text))
        else:
            prompt = prompt_keys[body.prompt.digest] if body.prompt else None
            facts = (len(body.text), body.has_draft, body.has_context)
            compressed.append((key, redactions.get(key), "", prompt, *facts, body.compressed))
    insert_values(tx, run_bodies.name, _AS_TEXT, texts)
    insert_values(tx, run_bodies.name, _AS_COMPRESSED, compressed)


def replace_bodies(
    tx: Tx, bodies: Mapping[int, EncodedBody], redactions: Mapping[int, str | None]
) -> None:
    """The new bodies have no borrowed input."""
    # A row that shrank in place would leave SQLite's page half empty.
    with releasing_prompts(tx, bodies):
        chosen = in_list(tx.session, run_bodies.c.run_id, bodies)
        tx.session.execute(sa.delete(run_bodies).where(chosen))
        insert_bodies(tx, bodies, redactions)


def save_borrowed_inputs(tx: Tx, questions: Mapping[int, str | None]) -> None:
    tx.execute_many(
        sa.update(run_bodies).where(run_bodies.c.run_id == sa.bindparam("key")),
        [{"key": key, "borrowed_input": question} for key, question in questions.items()],
    )
