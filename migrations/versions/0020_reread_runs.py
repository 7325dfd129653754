"""Queue the reading again of every stored run: its question, prompt, redaction and search terms."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

_PROJECTS = sa.table(
    "project", sa.column("id"), sa.column("reindex_through"), sa.column("redact_patterns", sa.JSON)
)
_JOBS = sa.table(
    "job",
    *map(sa.column, ("project_id", "kind", "attempts", "due_at")),
    sa.column("payload", sa.JSON),
)


def upgrade() -> None:
    connection = op.get_bind()
    key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.add_column("project", sa.Column("reindex_through", key))
    last_run = "SELECT max(id) FROM run WHERE project_id = project.id"
    op.execute(f"UPDATE project SET reindex_through = ({last_run})")
    with_runs = sa.select(_PROJECTS).where(_PROJECTS.c.reindex_through.is_not(None))
    if not (projects := connection.execute(with_runs).all()):
        return
    if connection.dialect.name == "sqlite":
        # The index forgets a run only when given its old terms, so a new one is built beside it.
        op.execute("ALTER TABLE run_search RENAME TO run_search_old")
        op.execute(
            "CREATE VIRTUAL TABLE run_search USING fts5("
            "terms, content='', detail=none, columnsize=0, tokenize='ascii')"
        )
    for project_id, last, patterns in projects:
        job = {"project_id": project_id, "attempts": 0, "due_at": time.time_ns() // 1000}
        payloads = {"reread": {"through": last, "redact_patterns": patterns}, "reindex": {}}
        for kind, payload in payloads.items():
            connection.execute(sa.insert(_JOBS), job | {"kind": kind, "payload": payload})
