"""What undo needs in order to take back a reviewer's change of a golden link."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("draw", sa.Column("link_changes", sa.JSON(), nullable=True))
