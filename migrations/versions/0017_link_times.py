"""When a reviewer linked a run to its golden item."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("run", sa.Column("linked_at", sa.BigInteger(), nullable=True))
