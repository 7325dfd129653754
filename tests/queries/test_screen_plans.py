import re

import pytest
import sqlalchemy as sa

from tests.support.api import ok, refusal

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
    steps = []

    def explain(_connection, cursor, statement, parameters, _context, _many):
        if statement.lstrip().startswith(("SELECT", "WITH")):
            plan = cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
            steps.extend((step, statement) for *_, step in plan)

    sa.event.listen(store.engine, "before_cursor_execute", explain)
    try:
        api.page(path)
    finally:
        sa.event.remove(store.engine, "before_cursor_execute", explain)
    assert steps
    assert [each for each in steps if WALK.search(each[0])] == []
