"""End users' feedback, and an index to find their runs."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "feedback",
        sa.Column("run_id", key, nullable=False),
        sa.Column("rating", sa.String(), nullable=False),
        sa.Column("comment", sa.String(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["run.id"], name="fk_feedback_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name="pk_feedback"),
    )
    op.create_index("ix_feedback_rating", "feedback", ["rating"])
    named = sa.text("user_id IS NOT NULL")
    op.create_index(
        "ix_run_user", "run", ["user_id", "project_id"], sqlite_where=named, postgresql_where=named
    )
