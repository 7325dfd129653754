"""The screens: server-rendered HTML over the same functions that the API calls."""

from fastapi import APIRouter

from demur.pages import (
    alerts,
    api_docs,
    arrivals,
    compare,
    detection,
    digest,
    findings,
    fixes,
    golden,
    golden_from_labels,
    golden_item,
    golden_upload,
    overview,
    people,
    prompts,
    review,
    review_groups,
    review_quality,
    run_upload,
    runs,
    settings,
    sign_in,
    thresholds,
)

router = APIRouter(include_in_schema=False)
for _screen in (
    overview,
    review,
    review_groups,
    review_quality,
    runs,
    run_upload,
    findings,
    fixes,
    golden_upload,
    golden_from_labels,
    golden_item,
    golden,
    compare,
    thresholds,
    settings,
    detection,
    arrivals,
    alerts,
    prompts,
    digest,
    people,
    sign_in,
    api_docs,
):
    router.include_router(_screen.router)
