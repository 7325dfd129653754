"""Listing findings, and recording a reviewer's decision on one."""

import re

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from demur.errors import InvalidInputError, NotFoundError
from demur.formats.decoding import storable
from demur.queries.conditions import UNDISMISSED, Condition, run_conditions
from demur.rules.filters import RunFilters
from demur.rules.findings import FindingReview
from demur.rules.instants import to_microseconds
from demur.rules.vocabulary import Source
from demur.runs.findings import FindingView, read_findings
from demur.storage.store import Tx
from demur.storage.tables import findings, runs

_CURSOR = re.compile(r"([0-9]{1,18})-([0-9]{1,18})")


class FindingPage(BaseModel):
    items: list[FindingView]
    next: str | None


class NewReview(BaseModel):
    model_config = ConfigDict(extra="forbid")

    review: FindingReview | None = Field(description="Null takes a review back.")


def finding_conditions(tx: Tx, filters: RunFilters) -> list[Condition]:
    """Here the `finding` filter selects findings, including dismissed ones, rather than runs."""
    conditions = [findings.c.project_id == tx.project.id]
    if filters.finding:
        conditions.append(findings.c.kind.in_(filters.finding))
    return conditions + run_conditions(tx, filters.replace(finding=[]))


def list_findings(
    tx: Tx, filters: RunFilters, *, cause: str | None, limit: int, cursor: str | None = None
) -> FindingPage:
    conditions = finding_conditions(tx, filters)
    if cause:
        conditions.append(findings.c.cause == storable(cause))
    if cursor:
        if not (place := _CURSOR.fullmatch(cursor)):
            raise InvalidInputError.because("must be the `next` of an earlier reply", "cursor")
        numbers = (sa.literal(int(number), sa.BigInteger) for number in place.groups())
        conditions.append(sa.tuple_(runs.c.started_at, findings.c.id) < sa.tuple_(*numbers))
    found = read_findings(tx, *conditions, limit=limit + 1)
    last = found[limit - 1] if len(found) > limit else None
    onward = f"{to_microseconds(last.started_at)}-{last.id}" if last else None
    return FindingPage(items=found[:limit], next=onward)


def are_only_in_evals(tx: Tx, filters: RunFilters) -> bool:
    """Whether live traffic, if that is what the filters ask for, has none of the findings."""

    def has_any(source: Source) -> bool:
        query = sa.select(findings.c.id).join(runs, runs.c.id == findings.c.run_id)
        conditions = finding_conditions(tx, filters.replace(source=source))
        return tx.value(query.where(*conditions, UNDISMISSED).limit(1)) is not None

    return filters.source == Source.LIVE and has_any(Source.EVAL) and not has_any(Source.LIVE)


def review_finding(tx: Tx, key: int, review: FindingReview | None, reviewer: str) -> FindingView:
    this = (findings.c.id == key) & (findings.c.project_id == tx.project.id)
    values = {"review": review and review.value, "reviewed_by": reviewer if review else None}
    tx.session.execute(sa.update(findings).where(this).values(values))
    return read_finding(tx, key)


def read_finding(tx: Tx, key: int) -> FindingView:
    this = (findings.c.id == key) & (findings.c.project_id == tx.project.id)
    if not (found := read_findings(tx, this)):
        raise NotFoundError(f"There is no finding {key} in the project {tx.project.name!r}.")
    return found[0]
