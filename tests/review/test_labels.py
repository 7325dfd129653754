import pytest

from tests.support.api import answer, item, ok, problems, refusal


def standing(api, run_id="r"):
    run = api.run(run_id)
    return run["outcome"], run["verdict"], run["verdict_source"]


def test_a_reviewer_outranks_the_golden_item_until_the_label_is_retracted(api):
    api.add_items(item("g"))
    api.add_runs(refusal("r"))
    label = api.label("r", "true_refusal", reason_code="retrieval_miss", note="Wrong article")
    assert standing(api) == ("refused", "true_refusal", "reviewer")
    assert api.ids(contradicts_golden=True) == api.ids(reason_code="retrieval_miss") == ["r"]
    assert "The reviewer and the golden item differ" in api.page("/runs/r")
    assert "1 of 1 reviewed run" in api.page("/golden")

    for _ in range(2):
        ok(api.delete(f"/labels/{label['id']}"))
    run = api.run("r")
    assert standing(api) == ("refused", "false_refusal", "golden")
    assert (run["labels"], run["retracted_labels"][0]["note"]) == ([], "Wrong article")


def test_a_reviewers_latest_label_is_the_one_that_counts(api):
    api.add_runs(refusal("r"))
    api.label("r", "true_refusal")
    second = api.label("r", "false_refusal")
    assert api.verdicts() == {"false_refusal": 1}
    ok(api.delete(f"/labels/{second['id']}"))
    assert api.verdicts() == {"true_refusal": 1}
    api.label("r", "unsure")
    assert api.verdicts() == {}


def test_reviewers_who_disagree_leave_no_verdict_until_someone_adjudicates(api):
    api.add_items(item("g"))
    api.add_runs(refusal("r"))
    api.label("r", "true_refusal", reviewer="a")
    api.label("r", "unsure", reviewer="b")
    assert api.verdict("r") == "true_refusal"
    api.label("r", "false_refusal", reviewer="c")
    assert (api.verdict("r"), api.run("r")["disputed"], api.metrics()["disputed"]) == (
        None,
        True,
        1,
    )
    api.label("r", "false_refusal", reviewer="lead", adjudication=True)
    assert standing(api) == ("refused", "false_refusal", "adjudicator")
    assert [label["reviewer"] for label in api.run("r")["labels"]] == ["a", "b", "c", "lead"]


@pytest.mark.parametrize(
    ("posted", "verdict", "outcome"),
    [
        ("answered", "false_refusal", "refused"),
        ("partial", "true_refusal", "partial"),
        ("undetermined", "true_refusal", "refused"),
        ("refused", "wrong_answer", "answered"),
    ],
)
def test_a_label_corrects_the_outcome(api, posted, verdict, outcome):
    api.add_runs(answer("r", outcome=posted))
    api.label("r", verdict)
    assert (api.metrics()["outcomes"][outcome], api.run("r")["reported_outcome"]) == (1, posted)


def test_an_id_makes_a_repeat_harmless_and_a_clash_an_error(api):
    api.add_runs(refusal("r"))
    assert api.label("r", "true_refusal", id="once") == api.label("r", "true_refusal", id="once")
    assert api.post("/runs/r/labels", {"verdict": "unsure", "id": "once"}).status_code == 409
    assert [label["selection"] for label in api.run("r")["labels"]] == ["picked"]


def test_bad_labels_are_refused(api):
    api.add_runs(refusal("r"))
    assert problems(api.post("/runs/r/labels", {"verdict": "yes"}))[0].startswith("verdict: must")
    assert problems(api.post("/runs/r/labels", {"verdict": "unsure", "adjudication": True}))
    assert problems(api.post("/runs/r/labels", content="[1"))
    assert api.post("/runs/nope/labels", {"verdict": "unsure"}).status_code == 404
    assert api.delete("/labels/nope").status_code == 404


def test_a_note_is_made_storable(api):
    api.add_runs(refusal("r"))
    body = '\ufeff{"verdict": "unsure", "note": "a\\u0000\\ud800"}'
    assert ok(api.post("/runs/r/labels", content=body))["note"] == "a\ufffd\ufffd"
