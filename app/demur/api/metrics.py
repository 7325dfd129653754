"""Routes for figures."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from demur.api.parameters import FILTER_PARAMETERS, Filters
from demur.metrics import series, summary
from demur.rules.instants import parse_zone
from demur.rules.periods import Interval
from demur.rules.vocabulary import Dimension
from demur.web.access import (
    ProjectToRead,
)

router = APIRouter(prefix="/metrics", tags=["Figures"])


@dataclass(frozen=True)
class SeriesList:
    series: list[series.Series]


@router.get("", openapi_extra=FILTER_PARAMETERS)
def read_metrics(project: ProjectToRead, filters: Filters) -> summary.Metrics:
    """Counts, rates and health for the runs that pass the filters."""
    with project.read() as tx:
        return summary.read_metrics(tx, filters)


@router.get("/series", openapi_extra=FILTER_PARAMETERS)
def read_series(
    project: ProjectToRead,
    filters: Filters,
    interval: Interval = Interval.DAY,
    tz: Annotated[str, Query(description="An IANA zone.", examples=["Europe/Paris"])] = "UTC",
    group_by: Dimension | None = None,
) -> SeriesList:
    """The counts and rates of each period, empty periods included."""
    with project.read() as tx:
        return SeriesList(series.read_series(tx, filters, interval, parse_zone(tz), group_by))
