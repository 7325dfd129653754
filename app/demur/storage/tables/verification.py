"""The verification gate's decision and check results for each draft."""

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from demur.storage.tables.columns import owner, table_of


class GateCall(SQLModel, table=True):
    __tablename__ = "gate_call"

    run_id: int = owner("run.id", primary_key=True)
    project_id: int = owner("project.id", index=True)
    # A hash of the request, to tell a repeat from another use of the same id.
    digest: str
    attempt: int
    may_retry: bool
    stage: str
    stopped_by: str | None = None
    latency_ms: float


class GateResult(SQLModel, table=True):
    __tablename__ = "gate_result"

    run_id: int = owner("run.id", primary_key=True)
    name: str = Field(primary_key=True)
    result: str
    detail: str
    latency_ms: float
    tokens: int = Field(sa_type=sa.BigInteger)


gate_calls = table_of(GateCall)
gate_results = table_of(GateResult)
