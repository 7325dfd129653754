"""Past imports, and the row of a file that each of their runs came from."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import created_now, key, owner, table_of


class PastImport(SQLModel, table=True):
    __tablename__ = "past_import"
    # A page may still offer to undo an import that is gone, so its id is never used again.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = key()
    project_id: int = owner("project.id", index=True)
    created_at: datetime = created_now()
    name: str
    # A digest of the file's headers, and what the user said of them.
    headers: str
    overrides: dict[str, str] = Field(sa_type=sa.JSON)
    date_order: str | None = None


class ImportedRun(SQLModel, table=True):
    __tablename__ = "imported_run"

    run_id: int = owner("run.id", primary_key=True)
    import_id: int = owner("past_import.id", index=True)
    row_digest: str | None = Field(default=None, index=True)


past_imports = table_of(PastImport)
imported_runs = table_of(ImportedRun)
