"""Routes for figures."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from demur.api.parameters import FILTER_PARAMETERS, Filters
from demur.metrics import series, summary, thresholds
from demur.metrics.threshold_sweep import downsample, every_threshold, lowest_reaching
from demur.queries.conditions import count_doubtful_times
from demur.queries.counts import count_by
from demur.rules.instants import parse_zone
from demur.rules.periods import Interval
from demur.rules.vocabulary import Dimension
from demur.web.access import ProjectToRead

router = APIRouter(prefix="/metrics", tags=["Figures"])

_MOST_THRESHOLDS = 20_000


@dataclass(frozen=True)
class SeriesList:
    series: list[series.Series]
    # The runs that are in no period because their start time is implausible.
    left_out: int


@dataclass(frozen=True)
class Thresholds:
    points: list[thresholds.ThresholdPoint]
    recommended: thresholds.ThresholdPoint | None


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
        found = series.read_series(tx, filters, interval, parse_zone(tz), group_by)
        if not count_doubtful_times(tx, filters):
            return SeriesList(found, left_out=0)
        charted = sum(point.runs for each in found for point in each.points)
        return SeriesList(found, count_by(tx, filters)[(0,)] - charted)


@router.get("/thresholds", openapi_extra=FILTER_PARAMETERS)
def read_thresholds(
    project: ProjectToRead,
    filters: Filters,
    at: Annotated[float | None, Query(ge=0, le=1, description="Only this threshold.")] = None,
    precision: Annotated[
        float | None, Query(ge=0, le=1, description="Recommend a threshold for this precision.")
    ] = None,
    allow_ungraded: Annotated[
        bool, Query(description="Recommend one even where precision is an upper bound.")
    ] = False,
) -> Thresholds:
    """The rates had the agent refused whenever its `confidence` was under each threshold."""
    with project.read() as tx:
        scored = thresholds.read_scored(tx, filters)
    wanted = downsample(every_threshold(scored), _MOST_THRESHOLDS) if at is None else [at]
    lowest = None
    if precision is not None:
        lowest = lowest_reaching(scored, precision, allow_ungraded=allow_ungraded)
    recommended = None if lowest is None else thresholds.points_at(scored, [lowest])[0]
    return Thresholds(thresholds.points_at(scored, wanted), recommended)
