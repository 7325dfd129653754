"""Messages are read differently. Stored runs are read again by the jobs that 0021 queues."""

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    pass
