"""Past imports, and the row that each imported run came from."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _owner(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [target], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "past_import",
        sa.Column("id", _KEY, nullable=False),
        sa.Column("project_id", _KEY, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("headers", sa.String(), nullable=False),
        sa.Column("overrides", sa.JSON(), nullable=False),
        sa.Column("date_order", sa.String()),
        _owner("past_import", "project_id", "project.id"),
        sa.PrimaryKeyConstraint("id", name="pk_past_import"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_past_import_project_id", "past_import", ["project_id"])
    op.create_table(
        "imported_run",
        sa.Column("run_id", _KEY, nullable=False),
        sa.Column("import_id", _KEY, nullable=False),
        sa.Column("row_digest", sa.String()),
        _owner("imported_run", "run_id", "run.id"),
        _owner("imported_run", "import_id", "past_import.id"),
        sa.PrimaryKeyConstraint("run_id", name="pk_imported_run"),
    )
    for column in ("import_id", "row_digest"):
        op.create_index(f"ix_imported_run_{column}", "imported_run", [column])
