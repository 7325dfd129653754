import re

import pytest

from demur.topics.worker import catch_up, place_next
from tests.support.api import answer, item, refusal
from tests.support.plans import query_plans

WALK = re.compile(
    r"SCAN (run|label|golden_version)\b|SEARCH (run|label|golden_item) .*\((project|set)_id=\?\)"
)


@pytest.mark.parametrize("kind", ["sqlite"])
@pytest.mark.parametrize("count", [1, 50])
def test_no_write_and_no_search_walks_a_whole_project(api, store, count):
    links = [
        {"conversation_id": n, "retry_of": f"x{n}", "golden_id": n % 2 or None}
        for n in range(count)
    ]
    with query_plans(store.engine) as steps:
        api.add_items(*(item(n, f"Q{n}") for n in range(count)))
        api.add_runs(*(refusal(n, f"Q{n}", **links[n]) for n in range(count)))
        api.label("0", "true_refusal")
        api.ids(q="q0")
        api.ids(conversation_id="0")
        api.delete("/runs/0")
    assert [each for each in steps if WALK.search(each[0])] == []


@pytest.mark.parametrize("kind", ["postgres"])
def test_looking_for_refusals_without_a_topic_does_not_scan_every_run(api, store):
    settings = api.http.app.state.settings
    api.add_runs(*((answer if n % 5 else refusal)(n) for n in range(2000)))
    catch_up(store.project(), settings)
    with store.engine.begin() as connection:
        connection.exec_driver_sql("ANALYZE run")

    with query_plans(store.engine) as steps:
        assert not place_next(store, settings)
        catch_up(store.project(), settings)
    assert [step for step, _ in steps if "Seq Scan on run " in step] == []
    assert any("ix_run_unplaced" in step for step, _ in steps)
