"""Other wordings of golden items' questions."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_OWNERS = {"item_id": "golden_item.id", "version_id": "golden_version.id", "run_id": "run.id"}


def upgrade() -> None:
    op.add_column(
        "golden_version", sa.Column("wordings", sa.JSON(), nullable=False, server_default="[]")
    )
    op.create_table(
        "golden_wording",
        sa.Column("id", _KEY, nullable=False),
        *(sa.Column(name, _KEY, nullable=name != "item_id") for name in _OWNERS),
        sa.Column("question", sa.String(), nullable=False),
        sa.Column("question_key", sa.BigInteger(), nullable=False),
        sa.Column("folded_question", sa.String(), nullable=False),
        *(
            sa.ForeignKeyConstraint(
                [name], [owner], name=f"fk_golden_wording_{name}", ondelete="CASCADE"
            )
            for name, owner in _OWNERS.items()
        ),
        sa.PrimaryKeyConstraint("id", name="pk_golden_wording"),
        sqlite_autoincrement=True,
    )
    for name in (*_OWNERS, "question_key"):
        op.create_index(f"ix_golden_wording_{name}", "golden_wording", [name])
