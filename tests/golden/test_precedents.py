"""An item that is made from runs never overrules a reviewer on a repeat."""

import random

import pytest

from demur.grading.verdicts import contradicts
from demur.privacy.text_removal import drop_text
from demur.rules.instants import now
from demur.runs.lookup import find_run
from tests.support.api import item, ok, refusal
from tests.support.html import visible_text
from tests.support.needs import thorough
from tests.support.recount import assert_consistent

TRUE, FALSE = "true_refusal", "false_refusal"
WRONG_PASSAGES, OTHER_PASSAGES = ["We open at nine.", "Parking is free."], ["We take cards."]
VERDICTS = [TRUE] * 5 + [FALSE] * 2 + ["correct_answer", "wrong_answer", "missed_refusal"]
CAUSES = [None, "retrieval_miss", "retrieval_miss", "insufficient_context", "contradictory_context"]


def from_labels(api, **body):
    return ok(api.post("/golden-sets/main/from-labels", body))


def standing(api, run_id):
    run = api.run(run_id)
    return run["verdict"], run["reason_code"]


def labelled_miss(api):
    api.add_runs(refusal("miss", context=WRONG_PASSAGES))
    return api.label("miss", TRUE, reason_code="retrieval_miss")


def add_repeats(api):
    api.add_runs(
        refusal("same", context=WRONG_PASSAGES[::-1]),
        refusal("other", context=OTHER_PASSAGES),
        refusal("unknown"),
    )


def test_a_retrieval_miss_does_not_become_the_models_fault(api):
    labelled_miss(api)
    add_repeats(api)
    assert "Should have answered" not in visible_text(api.page("/golden/from-labels"))
    (made,) = from_labels(api)["items"]
    assert standing(api, "same") == (TRUE, "retrieval_miss")
    assert (api.verdict("other"), api.verdict("unknown")) == (None, None)
    assert "a reviewer overruled it" in api.page("/runs/other")

    api.add_items(item(made["id"], evidence=["cards"]))
    assert [api.verdict(name) for name in ("same", "other")] == [TRUE, FALSE]


def test_a_label_that_comes_after_the_item_holds_until_it_goes(api, store):
    add_repeats(api)
    api.add_items(item("g"))
    label = labelled_miss(api)
    assert api.verdicts() == {TRUE: 1, FALSE: 3}, "nobody has linked the question"
    ok(api.http.put("/api/v1/runs/miss/golden-item", json={"id": "g"}))
    assert api.verdicts() == {TRUE: 2}
    ok(api.delete(f"/labels/{label['id']}"))
    assert api.verdicts() == {FALSE: 4}

    api.label("miss", TRUE)
    assert api.verdicts() == {TRUE: 2}
    with store.project().write() as tx:
        drop_text(tx, [find_run(tx, "miss").id], now())
    assert api.verdicts() == {TRUE: 1}
    ok(api.delete("/runs/miss"))
    assert api.verdicts() == {FALSE: 3}
    assert_consistent(store)


def random_run(rng, name, question):
    return {
        "id": name,
        "input": question,
        "outcome": rng.choice(["refused", "refused", "partial", "answered"]),
        "output": rng.choice(["Sorry.", "It is 30 days."]),
        "context": rng.choice([None, [], WRONG_PASSAGES, WRONG_PASSAGES, OTHER_PASSAGES]),
    }


def make_from_labels(api, rng, _):
    undecided = from_labels(api, merge=False)["undecided"]
    settled = {each["run_ids"][0]: rng.random() < 0.7 for each in undecided}
    from_labels(api, merge=False, answerable=settled)


def make_from_groups(api, rng, questions):
    api.add_runs(*(refusal(f"new-{n}", question) for n, question in enumerate(questions)))
    for n, question in enumerate(questions):
        form = {"question": question, "golden_set": "main", "first": f"new-{n}"}
        form |= {"answerable": rng.choice(["true", "true", "false"]), f"run:new-{n}": "on"}
        form |= {"answers": rng.choice(["", "30 days"]), "evidence": rng.choice(["", "", "cards"])}
        assert api.http.post("/review/groups/golden", data=form).is_success


@pytest.mark.parametrize("make", [make_from_labels, make_from_groups])
@pytest.mark.parametrize(
    ("kind", "seed"),
    [("sqlite", 0), *(thorough(kind, n) for kind in ("sqlite", "postgres") for n in range(1, 6))],
)
def test_no_repeat_of_a_labelled_run_contradicts_its_label(api, store, make, seed):
    rng = random.Random(seed)
    questions = [f"What about topic {n}?" for n in range(12)]
    asked = [*questions, *rng.choices(questions, k=14)]
    runs = [random_run(rng, f"r{n}", question) for n, question in enumerate(asked)]
    said = {run["id"]: rng.choice(VERDICTS) for run in runs}
    repeats = [run | {"id": f"{run['id']}-again"} for run in runs]
    api.add_runs(*runs, *repeats[::2])
    for name, verdict in said.items():
        api.label(name, verdict, reason_code=rng.choice(CAUSES) if verdict == TRUE else None)
    make(api, rng, questions)
    api.add_runs(*repeats[1::2])

    given = {run["id"]: run["verdict"] for run in ok(api.get("/runs", limit=1000))["items"]}
    pairs = {name: (verdict, given[f"{name}-again"]) for name, verdict in said.items()}
    assert {name: pair for name, pair in pairs.items() if contradicts(*pair)} == {}
    assert sum(label == repeat for label, repeat in pairs.values()) >= 4
    assert_consistent(store)
