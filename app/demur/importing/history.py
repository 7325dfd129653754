"""Past imports: which rows they read, how their columns were mapped, and undoing them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

import sqlalchemy as sa
from pydantic import BaseModel, Field

from demur import grading
from demur.errors import NotFoundError
from demur.formats.cells import DateOrder
from demur.importing.staging import BATCH_RUNS
from demur.runs.ingest import delete_runs
from demur.storage.dialect import in_list
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import labels, retractions, runs
from demur.storage.tables.imports import PastImport, imported_runs, past_imports

Digest = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]

_IMPORTS_LISTED = 50
_IN_IMPORT = imported_runs.c.import_id == past_imports.c.id
_IS_LABELLED = sa.exists().where(
    labels.c.run_id == imported_runs.c.run_id,
    ~sa.exists().where(retractions.c.label_id == labels.c.id),
)


class NewImport(BaseModel):
    name: str = Field(max_length=300)
    headers: Digest
    overrides: dict[str, str] = Field(default={}, max_length=100)
    date_order: DateOrder | None = None


@dataclass(frozen=True)
class Overlap:
    """How many of some rows were imported before: in all, and by each import, with its size."""

    rows: int = 0
    by_import: dict[int, int] = field(default_factory=dict)
    sizes: dict[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class ListedImport:
    id: int
    name: str
    created_at: datetime
    runs: int
    labelled: int


@dataclass(frozen=True)
class Undone:
    deleted: int
    kept: int


def begin_import(project: ProjectStore, new: NewImport) -> int:
    with project.write(create=True) as tx:
        tx.session.add(row := PastImport(project_id=tx.project.id, **new.model_dump(mode="json")))
        tx.session.flush()
        return row.id


def find_import(tx: Tx, import_id: int) -> PastImport:
    found = tx.session.get(PastImport, import_id) if 0 < import_id < 2**63 else None
    if found is None or found.project_id != tx.project.id:
        raise NotFoundError("There is no such import. It may have been undone already.")
    return found


def last_with_headers(tx: Tx, headers: str) -> PastImport | None:
    same = (past_imports.c.project_id == tx.project.id) & (past_imports.c.headers == headers)
    return tx.session.scalar(
        sa.select(PastImport).where(same).order_by(past_imports.c.id.desc()).limit(1)
    )


def runs_of_rows(tx: Tx, digests: Collection[str]) -> dict[str, str]:
    """For each of the rows that was imported before, its run's id."""
    query = sa.select(imported_runs.c.row_digest, runs.c.external_id).join(runs)
    return dict(tx.rows(query.join(past_imports, _IN_IMPORT).where(_among(tx, digests))))


def find_overlap(tx: Tx, digests: Sequence[str]) -> Overlap:
    query = sa.select(imported_runs.c.import_id, imported_runs.c.row_digest).distinct()
    found = tx.rows(query.join(past_imports).where(_among(tx, digests)))
    by_import = Counter(import_id for import_id, _ in found)
    sizes = sa.select(imported_runs.c.import_id, sa.func.count()).group_by("import_id")
    sizes = sizes.where(in_list(tx.session, imported_runs.c.import_id, by_import))
    return Overlap(len({digest for _, digest in found}), dict(by_import), dict(tx.rows(sizes)))


def _among(tx: Tx, digests: Collection[str]) -> sa.ColumnElement[bool]:
    # Adding 0 keeps SQLite from starting at the project, and reading all its imported runs.
    in_project = past_imports.c.project_id + 0 == tx.project.id
    return in_project & in_list(tx.session, imported_runs.c.row_digest, digests)


def list_imports(tx: Tx) -> list[ListedImport]:
    """The latest that still have runs."""
    size = sa.select(sa.func.count()).select_from(imported_runs).where(_IN_IMPORT)
    query = (
        sa.select(past_imports.c.id, past_imports.c.name, past_imports.c.created_at)
        .add_columns(size.scalar_subquery(), size.where(_IS_LABELLED).scalar_subquery())
        .where(past_imports.c.project_id == tx.project.id, sa.exists().where(_IN_IMPORT))
        .order_by(past_imports.c.id.desc())
    )
    return [ListedImport(*row) for row in tx.rows(query.limit(_IMPORTS_LISTED))]


def undo_import(project: ProjectStore, import_id: int, *, most_labelled: int = 0) -> Undone:
    """Delete its runs. Labelled ones stay, unless the user agreed to lose at least that many."""
    its_runs = sa.select(imported_runs.c.run_id).where(imported_runs.c.import_id == import_id)
    deleted, keys = 0, [0]
    while keys:
        with project.write() as tx:
            past = find_import(tx, import_id)
            labelled = tx.values(its_runs.where(_IS_LABELLED))
            keys = tx.values(its_runs.where(~_IS_LABELLED).limit(BATCH_RUNS))
            if not keys and len(labelled) <= most_labelled:
                keys = labelled[:BATCH_RUNS]
            if keys:
                delete_runs(tx, keys)
                deleted += len(keys)
            elif not labelled:
                tx.session.delete(past)
    grading.catch_up(project)
    return Undone(deleted, len(labelled))
