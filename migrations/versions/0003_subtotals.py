"""Subtotals beside the rollups, and indexes of runs by standing."""

import struct
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_HOUR = 3_600_000_000
_WHO = ("agent", "model", "prompt_version", "environment", "eval_id")
_OUTCOMES = ("answered", "refused", "partial", "error", "undetermined")
_VERDICTS = (
    *("true_refusal", "false_refusal", "missed_refusal"),
    *("correct_answer", "wrong_answer", "ungraded_answer"),
)
_REFUSED = "outcome IN ('refused', 'partial')"
_OPEN = "NOT disputed AND text_dropped_at IS NULL"
_BY_GOLDEN = f"{_REFUSED} AND {_OPEN} AND verdict_source = 'golden'"
_COUNTED = {
    "runs": "1 = 1",
    **{name: f"outcome = '{name}'" for name in _OUTCOMES},
    **{name: f"verdict = '{name}'" for name in _VERDICTS},
    "maybe_retrieval_miss": "maybe_retrieval_miss",
    "disputed": "disputed",
    "pool_unjudged": f"{_REFUSED} AND {_OPEN} AND verdict = ''",
    "pool_unjudged_answers": f"outcome = 'answered' AND {_OPEN} AND verdict = ''",
    "pool_golden": f"{_BY_GOLDEN} AND NOT maybe_retrieval_miss",
    "pool_maybe_retrieval_miss": f"{_BY_GOLDEN} AND maybe_retrieval_miss",
}


def upgrade() -> None:
    subtotals = op.create_table(
        "subtotal",
        sa.Column("project_id", _KEY, nullable=False),
        sa.Column("hours", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        *(sa.Column(name, sa.String(), nullable=False) for name in _WHO),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in _COUNTED),
        sa.Column("marks", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name="fk_subtotal_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", "hours", "started_at", *_WHO, name="pk_subtotal"),
        sqlite_with_rowid=False,
    )
    for hours in (1, 24):
        _count(hours)
        _mark(subtotals, hours)
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    is_set = " = 1" if is_sqlite else ""
    if is_sqlite:
        # Each batch of runs is a segment of the word index. Merge them in eights, not in fours.
        op.execute("INSERT INTO run_search (run_search, rank) VALUES ('automerge', 8)")
        op.execute("INSERT INTO run_search (run_search, rank) VALUES ('crisismerge', 32)")
    else:
        # By default Postgres looks again once a table has grown by a tenth. Until then it would
        # plan for a new project as if it were empty, and read the newest rows past their indexes.
        op.execute(
            "ALTER TABLE run SET (autovacuum_analyze_scale_factor = 0.002, "
            "autovacuum_vacuum_insert_scale_factor = 0.01)"
        )
    by_standing = ["project_id", "outcome", "verdict", "started_at", "id"]
    op.create_index("ix_run_standing", "run", by_standing)
    _index_where("ix_run_lot", "run", by_standing, "((id * 2654435761) & 4294967295) < 67108864")
    _index_where("ix_run_disputed", "run", ["project_id"], f"disputed{is_set}")
    _index_where("ix_run_confident", "run", ["project_id", "started_at"], "confidence IS NOT NULL")
    _index_where("ix_label_unsure", "label", ["reviewer", "run_id"], "verdict = 'unsure'")
    _index_where("ix_draw_leased", "draw", ["expires_at"], "state = 'leased'")
    _index_where("ix_draw_skipped", "draw", ["reviewer"], "state = 'skipped'")
    _index_where("ix_second_review_sealed", "second_review", ["run_id"], f"sealed{is_set}")


def _place(hours: int) -> str:
    return f"project_id, {hours}, started_at - started_at % {hours * _HOUR}, {', '.join(_WHO)}"


def _count(hours: int) -> None:
    counts = ", ".join(f"count(*) FILTER (WHERE {condition})" for condition in _COUNTED.values())
    statement = sa.text(
        f"INSERT INTO subtotal SELECT {_place(hours)}, {counts}, :none FROM run "
        "WHERE NOT superseded GROUP BY 1, 3, 4, 5, 6, 7, 8"
    )
    op.execute(statement.bindparams(sa.bindparam("none", b"", sa.LargeBinary())))


def _mark(subtotals: sa.Table, hours: int) -> None:
    matched = sa.text(
        f"SELECT {_place(hours)}, outcome, verdict, golden_item_id FROM run "
        f"WHERE golden_item_id IS NOT NULL AND NOT superseded "
        f"AND ({_REFUSED} OR outcome = 'answered')"
    )
    marks: defaultdict[tuple[Any, ...], bytearray] = defaultdict(bytearray)
    for *place, outcome, verdict, item in op.get_bind().execute(matched):
        kind = 2 + _VERDICTS.index(verdict) if verdict else int(outcome == "answered")
        marks[tuple(place)] += struct.pack("<I", kind << 29 | item)
    names = [f"its_{column.name}" for column in subtotals.primary_key]
    where = (c == sa.bindparam(name) for c, name in zip(subtotals.primary_key, names, strict=True))
    if rows := [dict(zip(names, at, strict=True), marks=bytes(its)) for at, its in marks.items()]:
        op.get_bind().execute(sa.update(subtotals).where(*where), rows)


def _index_where(name: str, table: str, columns: list[str], where: str) -> None:
    op.create_index(
        name, table, columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where)
    )
