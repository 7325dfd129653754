"""What undo needs in order to take back a reviewer's change of a golden link."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("draw", sa.Column("link_changes", sa.JSON(), nullable=True))
