"""Similar golden items as a provisional figure and as strata."""

import random

import pytest
import sqlalchemy as sa

from demur.storage.tables import runs
from demur.storage.tables.embeddings import run_vectors
from tests.support.api import item, ok, refusal
from tests.support.needs import sqlite_unless_thorough

TRUE, FALSE = "true_refusal", "false_refusal"
REFUNDS = item("refund", "Is there a refund?", evidence=["30 days"])


def opinions(store):
    with store.read() as session:
        query = sa.select(runs.c.external_id, run_vectors.c.opinion).join(run_vectors)
        return dict(session.execute(query).all())


def add_traffic(api, size):
    """A quarter were shown the answer. Returns each run's true verdict."""
    shown = {str(n): "30 days" if n % 4 == 0 else "We open at nine." for n in range(size)}
    api.add_runs(*(refusal(n, f"My money, order {n}?", context=its) for n, its in shown.items()))
    return {name: FALSE if its == "30 days" else TRUE for name, its in shown.items()}


def test_items_give_a_provisional_figure_only_where_they_settle_most_refusals(api, embed):
    add_traffic(api, 40)
    api.add_items(REFUNDS | {"evidence": []})
    embed()
    assert api.metrics()["provisional"] is None

    api.add_items(REFUNDS)
    embed()
    metrics = api.metrics()
    found = {"refusal_accuracy": 0.75, "source": "similar_items", "runs": 40}
    assert (metrics["provisional"], metrics["health"]["status"]) == (found, "no_data")
    assert api.verdicts() == {}

    api.add_runs(*(refusal(f"x{n}", f"My login {n}?") for n in range(11)))
    embed()
    assert api.metrics()["provisional"] is None


def test_no_opinion_rests_on_what_a_reviewer_did_after_its_run_arrived(api, embed, store):
    api.add_items(REFUNDS)
    api.add_runs(
        refusal("linked", "Do you ship?", context="30 days"),
        refusal("like linked", "Do you deliver?", context="30 days"),
        refusal("labelled", "My password?"),
        refusal("like labelled", "My login?"),
    )
    api.label("labelled", TRUE, reason_code="safety_policy")
    ok(api.post("/golden-sets/main/from-labels"))
    ok(api.http.put("/api/v1/runs/linked/golden-item", json={"id": "refund"}))
    api.add_runs(refusal("next", "Can you deliver?", context="30 days"), refusal("too", "A login?"))
    embed()
    earlier = dict.fromkeys(("linked", "like linked", "labelled", "like labelled"), "no_item")
    assert opinions(store) == earlier | {"next": FALSE, "too": TRUE}

    api.label("next", TRUE)
    api.add_items(REFUNDS | {"answerable": False})
    embed()
    assert opinions(store)["next"] == FALSE


@sqlite_unless_thorough
def test_opinions_are_strata(api, embed):
    api.add_items(REFUNDS)
    truths = add_traffic(api, 200)
    random.seed(0)
    for _ in range(32):
        drawn = api.lease()
        api.label(drawn, truths[drawn])
    plain = api.metrics()["estimates"]["refusal_accuracy"]
    embed()
    metrics = api.metrics()
    found = metrics["estimates"]["refusal_accuracy"]
    assert found["value"] == pytest.approx(0.75)
    assert found["high"] - found["low"] < 0.6 * (plain["high"] - plain["low"])
    assert metrics["labels_worth"]["worth"] > 100
