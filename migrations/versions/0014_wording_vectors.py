"""A wording's vector is deleted with the wording."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    with op.batch_alter_table("item_vector", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.add_column(sa.Column("wording_id", key, nullable=True))
        table.create_foreign_key(
            "fk_item_vector_wording_id",
            "golden_wording",
            ["wording_id"],
            ["id"],
            ondelete="CASCADE",
        )
        table.create_index("ix_item_vector_wording_id", ["wording_id"])
