"""Routes that turn figures into decisions: comparisons, and the CI gate."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from demur.api.parameters import FILTER_PARAMETERS, Filters
from demur.compare import ci_gate, comparison
from demur.compare.differences import Flip, Prompts, read_flips, read_prompts
from demur.compare.requirements import Requirements
from demur.rules.vocabulary import Dimension
from demur.web.access import ProjectToRead

router = APIRouter(tags=["Figures"])


@dataclass(frozen=True)
class FullComparison(comparison.Comparison):
    flips: list[Flip]
    prompts: Prompts


@router.get("/compare", openapi_extra=FILTER_PARAMETERS)
def compare(
    project: ProjectToRead,
    filters: Filters,
    by: Dimension,
    a: Annotated[str, Query(min_length=1, description="The value before.", examples=["v1"])],
    b: Annotated[str, Query(min_length=1, description="The value after.", examples=["v2"])],
    limit: Annotated[int, Query(ge=0, le=1000, description="The most flips to list.")] = 50,
    offset: Annotated[int, Query(ge=0, description="The flips to skip.")] = 0,
) -> FullComparison:
    """Two values of one field against each other, paired on the items that both were given."""
    with project.read() as tx:
        before, after = comparison.arms(tx, filters, by, a, b)
        found, pairs = comparison.compare(tx, before, after)
        return FullComparison(
            **vars(found),
            flips=read_flips(tx, pairs, limit, offset),
            prompts=read_prompts(tx, before.filters, after.filters),
        )


@router.get("/check", openapi_extra=FILTER_PARAMETERS)
def check(
    project: ProjectToRead, filters: Filters, required: Annotated[Requirements, Query()]
) -> ci_gate.CheckReport:
    """The CI gate's decision on the latest eval, or else on live traffic. A failure is a 200."""
    with project.read() as tx:
        return ci_gate.run_check(tx, filters, required)
