import re

import pytest
import sqlalchemy as sa

from demur.topics.worker import catch_up, place_next
from tests.support.api import answer, item, refusal

WALK = re.compile(
    r"SCAN (run|label|golden_version)\b|SEARCH (run|label|golden_item) .*\((project|set)_id=\?\)"
)


@pytest.mark.parametrize("kind", ["sqlite"])
@pytest.mark.parametrize("count", [1, 50])
def test_no_write_and_no_search_walks_a_whole_project(api, store, count):
    walks = []

    def explain(_connection, cursor, statement, parameters, _context, many):
        if not many and statement.lstrip().startswith(("SELECT", "UPDATE", "DELETE", "WITH")):
            plan = cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
            walks.extend((step, statement) for *_, step in plan if WALK.search(step))

    links = [
        {"conversation_id": n, "retry_of": f"x{n}", "golden_id": n % 2 or None}
        for n in range(count)
    ]
    sa.event.listen(store.engine, "before_cursor_execute", explain)
    try:
        api.add_items(*(item(n, f"Q{n}") for n in range(count)))
        api.add_runs(*(refusal(n, f"Q{n}", **links[n]) for n in range(count)))
        api.label("0", "true_refusal")
        api.ids(q="q0")
        api.ids(conversation_id="0")
        api.delete("/runs/0")
    finally:
        sa.event.remove(store.engine, "before_cursor_execute", explain)
    assert walks == []


@pytest.mark.parametrize("kind", ["postgres"])
def test_looking_for_refusals_without_a_topic_does_not_scan_every_run(api, store):
    settings, steps = api.http.app.state.settings, []
    api.add_runs(*((answer if n % 5 else refusal)(n) for n in range(2000)))
    catch_up(store.project(), settings)
    with store.engine.begin() as connection:
        connection.exec_driver_sql("ANALYZE run")

    def explain(_connection, cursor, statement, parameters, _context, _many):
        if statement.startswith("SELECT"):
            steps.extend(row[0] for row in cursor.execute(f"EXPLAIN {statement}", parameters))

    sa.event.listen(store.engine, "before_cursor_execute", explain)
    try:
        assert not place_next(store, settings)
        catch_up(store.project(), settings)
    finally:
        sa.event.remove(store.engine, "before_cursor_execute", explain)
    assert [step for step in steps if "Seq Scan on run " in step] == []
    assert any("ix_run_unplaced" in step for step in steps)
