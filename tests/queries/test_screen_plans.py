import re

import pytest

from tests.support.api import ok, refusal
from tests.support.plans import query_plans

WALK = re.compile(r"SCAN run\b|SEARCH run .*ix_run_time \(project_id=\?\)")
PATHS = (
    *("/", "/review", "/runs?verdict=false_refusal&prompt_version=a", "/api/v1/metrics/series"),
    *("/api/v1/metrics/gate", "/compare", "/fixes"),
)


@pytest.mark.parametrize("kind", ["sqlite"])
@pytest.mark.parametrize("path", PATHS)
def test_a_screen_does_not_walk_every_run(api, store, path):
    api.add_runs(*(refusal(v, prompt_version=v, reason_code="retrieval_miss") for v in "ab"))
    api.label("a", "true_refusal")
    ok(api.post("/verify", {"question": "How long?", "draft": "5 days", "context": "6 days"}))
    with query_plans(store.engine) as steps:
        api.page(path)
    assert steps
    assert [each for each in steps if WALK.search(each[0])] == []
