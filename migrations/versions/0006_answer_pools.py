"""The queue's pools of ungraded answers and of the judge's grades."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_HOUR = 3_600_000_000
_WHO = ("agent", "model", "prompt_version", "environment", "eval_id")


def upgrade() -> None:
    for name in ("pool_ungraded_answers", "pool_graded_by_judge"):
        op.add_column("subtotal", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    place = ("project_id", "started_at", *_WHO)
    same_place = " AND ".join(f"found.{name} = subtotal.{name}" for name in place)
    for hours in (1, 24):
        op.execute(
            "UPDATE subtotal SET pool_ungraded_answers = found.answers FROM ("
            f"SELECT project_id, started_at - started_at % {hours * _HOUR} AS started_at, "
            f"{', '.join(_WHO)}, count(*) AS answers FROM run "
            "WHERE verdict = 'ungraded_answer' AND verdict_source = 'golden' "
            "AND NOT superseded AND text_dropped_at IS NULL GROUP BY 1, 2, 3, 4, 5, 6, 7"
            f") AS found WHERE subtotal.hours = {hours} AND {same_place}"
        )
