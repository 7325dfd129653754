"""Reading the stored vectors of runs' questions."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from demur.embeddings.encoders import Encoder, Vectors
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import runs
from demur.storage.tables.embeddings import run_vectors as stored

# Half precision halves the table, and moves a cosine by less than 0.001.
_STORED_AS = "<f2"
_BODIES_AT_ONCE = 200

IS_OF_RUN = (stored.c.run_id == runs.c.id) & (stored.c.question_key == runs.c.question_key)
_OF_RUNS = (
    sa.select(stored.c.run_id, stored.c.vector)
    .join(runs, IS_OF_RUN)
    .where(stored.c.model == sa.bindparam("model"), in_list_parameter(stored.c.run_id, "keys"))
)


def run_vectors(tx: Tx, encoder: Encoder, run_keys: Iterable[int]) -> tuple[list[int], Vectors]:
    """The keys that have a vector, in the order given, and a row for each.

    A model's vectors are made in the background, for refusals. Shared words need no storing.
    """
    keys = list(run_keys)
    if not encoder.is_model:
        questions = read_questions(tx, keys)
        return list(questions), encoder.embed(list(questions.values()))
    found = dict(tx.rows(_OF_RUNS, model=encoder.name, keys=keys))
    keys = [key for key in keys if key in found]
    return keys, unpack([found[key] for key in keys]) if keys else encoder.embed([])


def read_questions(tx: Tx, run_keys: Sequence[int]) -> dict[int, str]:
    """In the order given, without the runs that have no question."""
    questions: dict[int, str | None] = {}
    for at in range(0, len(run_keys), _BODIES_AT_ONCE):
        bodies = load_bodies(tx, run_keys[at : at + _BODIES_AT_ONCE])
        questions |= {key: body.transcript.input for key, body in bodies.items()}
    return {key: question for key in run_keys if (question := questions.get(key))}


def pack(vectors: Vectors) -> list[bytes]:
    return [row.tobytes() for row in vectors.astype(_STORED_AS)]


def unpack(packed: Sequence[bytes]) -> Vectors:
    import numpy as np

    return np.frombuffer(b"".join(packed), _STORED_AS).reshape(len(packed), -1).astype(np.float32)
