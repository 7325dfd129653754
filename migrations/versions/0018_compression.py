"""Compressed bodies and spans. What is already stored is compressed in the background."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "prompt",
        sa.Column("id", _KEY, primary_key=True),
        sa.Column(
            "project_id", _KEY, sa.ForeignKey("project.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("compressed", sa.LargeBinary(), nullable=False),
        sa.UniqueConstraint("project_id", "digest"),
    )
    span = ["project_id", "trace_id", "span_id"]
    op.create_table(
        "span_batch",
        sa.Column("id", _KEY, primary_key=True),
        sa.Column("project_id", _KEY, nullable=False),
        sa.Column("trace_id", sa.String(), nullable=False),
        sa.Column("span_id", sa.String(), nullable=False),
        sa.Column("waiting", sa.Boolean(), nullable=False),
        sa.Column("compressed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(span, [f"span.{name}" for name in span], ondelete="CASCADE"),
    )
    op.create_index("ix_span_batch_span", "span_batch", span)
    op.create_index(
        "ix_span_batch_waiting",
        "span_batch",
        ["project_id", "trace_id"],
        sqlite_where=sa.text("waiting = 1"),
        postgresql_where=sa.text("waiting"),
    )
    _extend_bodies()
    if op.get_bind().dialect.name == "postgresql":
        # Postgres would otherwise try to compress them again.
        for table in ("prompt", "span_batch", "run_body"):
            op.execute(f"ALTER TABLE {table} ALTER compressed SET STORAGE EXTERNAL")
    for kind, table in (("compress_bodies", "run"), ("compress_spans", "span")):
        op.execute(
            "INSERT INTO job (project_id, kind, payload, attempts, due_at) "
            f"SELECT id, '{kind}', '{{}}', 0, {time.time_ns() // 1000} FROM project "
            f"WHERE EXISTS (SELECT 1 FROM {table} WHERE project_id = project.id)"
        )


def _extend_bodies() -> None:
    op.add_column("run_body", sa.Column("prompt_id", _KEY))
    op.add_column("run_body", sa.Column("size", sa.Integer()))
    op.add_column("run_body", sa.Column("has_draft", sa.Boolean()))
    op.add_column("run_body", sa.Column("has_context", sa.Boolean()))
    op.add_column("run_body", sa.Column("compressed", sa.LargeBinary()))
    shared = sa.text("prompt_id IS NOT NULL")
    op.create_index(
        "ix_run_body_prompt",
        "run_body",
        ["prompt_id"],
        sqlite_where=shared,
        postgresql_where=shared,
    )
