"""The vectors of runs' and golden items' questions."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "run_vector",
        sa.Column("run_id", KEY, sa.ForeignKey("run.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("model", sa.String(), primary_key=True),
        sa.Column("question_key", sa.BigInteger(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "item_vector",
        sa.Column("id", KEY, primary_key=True),
        sa.Column(
            "project_id", KEY, sa.ForeignKey("project.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column(
            "item_id", KEY, sa.ForeignKey("golden_item.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("question_key", sa.BigInteger(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.UniqueConstraint("item_id", "question_key", "model"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_item_vector_model", "item_vector", ["project_id", "model", "id"])
