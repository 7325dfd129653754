import csv
import json

from demur.metrics.topics import group_by_topic
from tests.support.api import item, ok, refusal


def topics(*questions):
    return [sorted(group) for group in group_by_topic(enumerate(questions))]


def test_rewordings_share_a_topic_and_other_subjects_do_not():
    assert topics(
        "Do you ship to Norway?",
        "Hi! It's urgent. How much is shipping to Norway? My order is 48213.",
        "How do I cancel my order?",
        "How do I track my order?",
        "Are you shipping parcels to Norway?",
    ) == [[0, 1, 4], [2], [3]]


def test_questions_without_spaces_or_content_words_are_grouped_too():
    assert topics("可以寄到挪威吗？", "请问可以寄到挪威吗？", "Why?", "why", "How?") == [
        [2, 3],
        [0, 1],
        [4],
    ]


def add_right_refusals(api, *runs):
    api.add_items(item("g", "Anything?", answerable=False))
    api.add_runs(*({"golden_id": "g", "reason_code": "insufficient_context"} | run for run in runs))


def test_right_refusals_for_want_of_context_are_listed_most_frequent_first(api):
    add_right_refusals(
        api,
        refusal("tent", "Is the tent waterproof?", reason_code="contradictory_context"),
        refusal("n1", "Do you ship to Norway?"),
        refusal("n2", "Do you ship to Norway?"),
        refusal("n3", "How much is shipping to Norway?", reason_code="retrieval_miss"),
        refusal("unsafe", reason_code="safety_policy"),
        refusal("unjudged", golden_id="none"),
        refusal("nightly", eval_id="e"),
        refusal("false"),
    )
    api.label("false", "false_refusal")
    norway, tent = ok(api.get("/knowledge-gaps"))["items"]
    assert (norway["topic"], norway["action"]) == ("Do you ship to Norway?", "Write an article")
    assert norway["reasons"] == {"insufficient_context": 2, "retrieval_miss": 1}
    assert [run["id"] for run in norway["runs"]] == ["n3", "n2", "n1"]
    assert tent["action"] == "Reconcile the articles"
    assert ok(api.get("/knowledge-gaps", source="eval"))["refusals"] == 1


def test_the_exports_hold_the_list_and_no_formula(api):
    add_right_refusals(api, refusal("a", "=1+1 <b>"))
    lines = api.get("/knowledge-gaps/export", format="csv").content.decode("utf-8-sig").splitlines()
    [row] = csv.DictReader(lines)
    assert (row["topic"], row["refusals"], row["run_ids"]) == ("'=1+1 <b>", "1", '["a"]')
    exported = json.loads(api.get("/knowledge-gaps/export").text)
    assert [exported] == ok(api.get("/knowledge-gaps"))["items"]


def test_a_filter_on_verdict_or_reason_only_narrows_the_list(api):
    for reason in ("retrieval_miss", "insufficient_context", "safety_policy"):
        api.add_runs(refusal(reason, reason_code=reason))
        api.label(reason, "true_refusal")

    def count(**filters):
        return ok(api.get("/knowledge-gaps", **filters))["refusals"]

    assert (count(), count(reason_code="retrieval_miss")) == (2, 1)
    assert (count(reason_code="safety_policy"), count(verdict="false_refusal")) == (0, 0)
