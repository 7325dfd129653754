"""Retrieval misses among the subtotals, and as a kind of their own in the marks."""

import struct
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_HOUR = 3_600_000_000
_WHO = ("agent", "model", "prompt_version", "environment", "eval_id")
_PLACE = ("project_id", "hours", "started_at", *_WHO)
_VERDICTS = (
    *("true_refusal", "false_refusal", "missed_refusal"),
    *("correct_answer", "wrong_answer", "ungraded_answer"),
)
_IS_MISS = "verdict = 'true_refusal' AND reason_code = 'retrieval_miss'"


def upgrade() -> None:
    column = sa.Column("retrieval_miss", sa.Integer(), nullable=False, server_default="0")
    op.add_column("subtotal", column)
    place = ", ".join(_PLACE)
    op.execute(
        f"UPDATE subtotal SET retrieval_miss = found.misses FROM (SELECT {place}, "
        f"sum(runs) AS misses FROM rollup WHERE {_IS_MISS} GROUP BY {place}) AS found "
        f"WHERE {' AND '.join(f'found.{name} = subtotal.{name}' for name in _PLACE)}"
    )
    for hours in (1, 24):
        _mark(hours)


def _mark(hours: int) -> None:
    """A ninth kind needs a fourth bit, so every mark is written again."""
    matched = sa.text(
        f"SELECT project_id, {hours}, started_at - started_at % {hours * _HOUR}, "
        f"{', '.join(_WHO)}, outcome, verdict, {_IS_MISS}, golden_item_id FROM run "
        "WHERE golden_item_id IS NOT NULL AND NOT superseded "
        "AND outcome IN ('refused', 'partial', 'answered')"
    )
    marks: defaultdict[tuple[Any, ...], bytearray] = defaultdict(bytearray)
    for *place, outcome, verdict, is_miss, item in op.get_bind().execute(matched):
        kind = 2 + _VERDICTS.index(verdict) if verdict else int(outcome == "answered")
        marks[tuple(place)] += struct.pack("<I", (8 if is_miss else kind) << 28 | item)
    where = " AND ".join(f"{name} = :{name}" for name in _PLACE)
    if rows := [dict(zip(_PLACE, at, strict=True), marks=bytes(its)) for at, its in marks.items()]:
        op.get_bind().execute(sa.text(f"UPDATE subtotal SET marks = :marks WHERE {where}"), rows)
