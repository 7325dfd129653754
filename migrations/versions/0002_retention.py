"""Retention, and runs whose text is dropped."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    for name in ("drop_text_after_days", "delete_after_days"):
        op.add_column("project", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    op.add_column("run", sa.Column("text_dropped_at", sa.BigInteger(), nullable=True))
    op.create_table(
        "frozen_pairing",
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("taken_as", sa.String(), nullable=False),
        sa.Column("match", sa.String(), nullable=True),
        sa.Column("item_id", KEY, nullable=True),
        sa.Column("verdict", sa.String(), nullable=True),
        sa.Column("reason_code", sa.String(), nullable=True),
        sa.Column("maybe_retrieval_miss", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["run.id"], name="fk_frozen_pairing_run_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["item_id"], ["golden_item.id"], name="fk_frozen_pairing_item_id"),
        sa.PrimaryKeyConstraint("run_id", "taken_as", name="pk_frozen_pairing"),
    )
    op.create_index("ix_frozen_pairing_item_id", "frozen_pairing", ["item_id"])
