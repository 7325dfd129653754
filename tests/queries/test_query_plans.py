import re

import pytest
import sqlalchemy as sa

from tests.support.api import item, refusal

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
