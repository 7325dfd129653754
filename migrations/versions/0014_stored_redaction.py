"""The redaction that each run was stored with."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_KINDS = ("secret", "email", "card", "phone")


def upgrade() -> None:
    op.add_column("run_body", sa.Column("redaction", sa.String(), nullable=True))
    bodies = sa.table("run_body", sa.column("run_id"), sa.column("posted"), sa.column("redaction"))
    runs = sa.table("run", sa.column("id"), sa.column("project_id"))
    projects = sa.table("project", sa.column("id"), sa.column("redact_patterns", sa.JSON))
    # It was not recorded, so it is told from the placeholders that it left.
    marks = [bodies.c.posted.contains(f"[{name}]") for name in (*_KINDS, "redacted")]
    marked = (
        sa.select(bodies.c.run_id, projects.c.redact_patterns, *marks)
        .select_from(bodies.join(runs, runs.c.id == bodies.c.run_id))
        .join(projects, projects.c.id == runs.c.project_id)
        .where(sa.or_(*marks))
    )
    rows = []
    for key, patterns, *seen in op.get_bind().execute(marked):
        kinds = [kind for kind, is_seen in zip(_KINDS, seen, strict=False) if is_seen]
        how = {"kinds": kinds, "patterns": patterns if seen[-1] else []}
        rows.append({"key": key, "how": json.dumps(how)})
    if rows:
        update = sa.update(bodies).where(bodies.c.run_id == sa.bindparam("key"))
        op.get_bind().execute(update.values(redaction=sa.bindparam("how")), rows)
