"""Topics, and the topic of each run and finding. Stored refusals get theirs in the background."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_RUN_INDEXES = {
    "ix_run_unplaced": (
        "project_id id",
        "topic_id IS NULL AND (outcome = 'refused' OR outcome = 'partial') AND eval_id = ''",
    ),
    "ix_run_topic": (
        "project_id topic_id started_at user_id outcome verdict superseded eval_id",
        "topic_id > 0",
    ),
}


def upgrade() -> None:
    op.create_table(
        "topic",
        sa.Column("id", _KEY, nullable=False),
        sa.Column("project_id", _KEY, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("merged_into", _KEY),
        sa.Column("cause_digest", sa.String()),
        sa.Column("title_run_id", _KEY),
        sa.Column("centroid", sa.LargeBinary()),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("encoder", sa.String()),
        sa.Column("title", sa.String()),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("note", sa.String()),
        sa.Column("fixed_at", sa.BigInteger()),
        sa.Column("edited_at", sa.BigInteger()),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_topic_project_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["title_run_id"], ["run.id"], name="fk_topic_title_run_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_topic"),
        sa.UniqueConstraint("project_id", "cause_digest", name="uq_topic_project_id_cause_digest"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_topic_title_run_id", "topic", ["title_run_id"])
    for table in ("run", "finding"):
        op.add_column(table, sa.Column("topic_id", _KEY))
    op.create_index("ix_finding_topic", "finding", ["project_id", "topic_id"])
    for name, (columns, condition) in _RUN_INDEXES.items():
        where = sa.text(condition)
        op.create_index(name, "run", columns.split(), sqlite_where=where, postgresql_where=where)
