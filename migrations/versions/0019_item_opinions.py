"""What the most similar golden item would say of a refusal, kept beside its vector."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.add_column("run_vector", sa.Column("opinion", sa.String(), nullable=True))
    op.add_column("run_vector", sa.Column("last_edit", key, nullable=True))
    waits = sa.text("last_edit IS NULL")
    op.create_index(
        "ix_run_vector_waiting",
        "run_vector",
        ["run_id"],
        sqlite_where=waits,
        postgresql_where=waits,
    )
