"""Each topic's counts by day, and an index of its refusals by user."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_COUNTS = ("runs", "anonymous", "users", "thumbs_down")
_FILL = """
    INSERT INTO topic_day (project_id, topic_id, day, runs, anonymous, users, thumbs_down)
    SELECT project_id, topic_id, day, count(*), count(*) - count(user_id),
        count(CASE WHEN place = 1 THEN user_id END), count(CASE WHEN rating = 'down' THEN 1 END)
    FROM (
        SELECT project_id, topic_id, user_id, rating, started_at / 86400000000 AS day,
            row_number() OVER (PARTITION BY topic_id, user_id ORDER BY started_at DESC) AS place
        FROM run LEFT JOIN feedback ON feedback.run_id = run.id
        WHERE topic_id > 0 AND outcome IN ('refused', 'partial') AND eval_id = '' AND NOT superseded
    ) AS refusal
    GROUP BY project_id, topic_id, day
"""


def upgrade() -> None:
    op.create_table(
        "topic_day",
        sa.Column("project_id", _KEY, nullable=False),
        sa.Column("topic_id", _KEY, nullable=False),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("day", *_COUNTS)),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_topic_day_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", "topic_id", "day", name="pk_topic_day"),
        sqlite_with_rowid=False,
    )
    where = sa.text("topic_id > 0 AND user_id IS NOT NULL")
    columns = ["topic_id", "user_id", "started_at"]
    op.create_index("ix_run_topic_user", "run", columns, sqlite_where=where, postgresql_where=where)
    op.execute(_FILL)
