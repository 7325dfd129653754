"""The system prompts that compressed bodies share. Each is kept for as long as a body uses it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from demur.storage.bulk import insert_values
from demur.storage.compression import EncodedPrompt
from demur.storage.dialect import in_list, in_list_parameter
from demur.storage.store import Tx
from demur.storage.tables import prompts, run_bodies

_KEYS = sa.select(*prompts.c["digest", "id"]).where(
    prompts.c.project_id == sa.bindparam("project"), in_list_parameter(prompts.c.digest, "digests")
)


def save_prompts(tx: Tx, used: Collection[EncodedPrompt]) -> dict[str, int]:
    """Store those that are new. Returns the keys of all, by digest."""
    if not used:
        return {}
    project = tx.project.id
    keys = dict(tx.rows(_KEYS, project=project, digests=[prompt.digest for prompt in used]))
    if new := {prompt.digest: prompt.compressed for prompt in used if prompt.digest not in keys}:
        rows = [(project, digest, compressed) for digest, compressed in new.items()]
        insert_values(tx, prompts.name, ("project_id", "digest", "compressed"), rows)
        keys.update(tx.rows(_KEYS, project=project, digests=list(new)))
    return keys


@contextmanager
def releasing_prompts(tx: Tx, run_keys: Collection[int]) -> Iterator[None]:
    """Wraps the deletion or replacement of these runs' bodies, and deletes what is left unused."""
    theirs = sa.select(run_bodies.c.prompt_id).distinct()
    held = set(tx.values(theirs.where(in_list(tx.session, run_bodies.c.run_id, run_keys)))) - {None}
    yield
    if held:
        is_used = sa.exists().where(run_bodies.c.prompt_id == prompts.c.id)
        unused = sa.delete(prompts).where(in_list(tx.session, prompts.c.id, held), ~is_used)
        tx.session.execute(unused)
