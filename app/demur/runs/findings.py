"""Reading findings for the API and the pages."""

from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel, Field

from demur.rules.findings import FindingKind, FindingReview
from demur.storage.store import Tx
from demur.storage.tables import findings, runs


class FindingView(BaseModel):
    id: int
    run_id: str
    started_at: datetime = Field(description="When the run started.")
    kind: FindingKind
    cause: str = Field(description="A few words that runs with the same trouble share.")
    evidence: str
    advice: str
    step: int | None = Field(description="The index in `steps` of the step that shows it.")
    review: FindingReview | None
    reviewed_by: str | None


def read_findings(
    tx: Tx, *conditions: sa.ColumnElement[bool], limit: int | None = None
) -> list[FindingView]:
    """The newest run's findings come first."""
    query = (
        sa.select(findings, runs.c.external_id, runs.c.started_at)
        .join(runs, runs.c.id == findings.c.run_id)
        .where(findings.c.project_id == tx.project.id, *conditions)
        .order_by(runs.c.started_at.desc(), findings.c.id.desc())
    )
    rows = tx.rows(query.limit(limit))
    return [FindingView(**row._asdict() | {"run_id": row.external_id}) for row in rows]


def findings_of(tx: Tx, run_key: int) -> list[FindingView]:
    """In the order of the steps that show them."""
    found = read_findings(tx, findings.c.run_id == run_key)
    return sorted(found, key=lambda each: (each.step is None, each.step, each.id))
