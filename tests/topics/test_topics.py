from datetime import timedelta

import pytest
import sqlalchemy as sa

from demur.rules.instants import now
from demur.storage.tables import topics as topic_table
from demur.topics import placing
from tests.support.api import answer, ok, problems, refusal

PASSCODE = [
    "I forgot my passcode",
    "Hi! Forgot passcode, help",
    "How to reset a forgotten passcode?",
]
GOLD = "Can I pay in gold bars?"


def ago(days):
    return (now() - timedelta(days=days)).isoformat()


def asking(name, question, count, **fields):
    return [refusal(f"{name}{n}", question, user_id=f"{name}{n}", **fields) for n in range(count)]


def test_topics_are_ranked_by_users_and_keep_their_id_title_and_status(api, topics):
    api.add_runs(*(refusal(f"p{n}", PASSCODE[n % 3], user_id=f"u{n % 5}") for n in range(6)))
    api.add_runs(*(refusal(f"g{n}", GOLD, user_id="one") for n in range(9)))
    api.add_runs(answer("a", PASSCODE[0]), refusal("e", PASSCODE[0], eval_id="nightly"))
    assert ok(api.get("/topics"))["waiting"] == 15
    passcode, gold = topics()
    assert (passcode["title"], passcode["refusals"], passcode["users"]) == (PASSCODE[0], 6, 5)
    assert passcode["advice"].startswith("Review five to find out")
    assert api.ids(topic=passcode["id"]) == [f"p{n}" for n in range(6)]
    assert [row["id"] for row in topics(user_id="one")] == [gold["id"]]
    ok(api.patch(f"/topics/{gold['id']}", {"status": "ignored", "title": "Gold"}))
    api.add_runs(*asking("more", GOLD, 30), refusal("p9", PASSCODE[1]))
    assert [(row["id"], row["title"], row["status"], row["refusals"]) for row in topics()] == [
        (passcode["id"], PASSCODE[0], "open", 7),
        (gold["id"], "Gold", "ignored", 39),
    ]


def test_a_follow_up_takes_its_subject_from_the_conversation_or_stays_out(api, topics):
    turns = [("user", PASSCODE[0]), ("assistant", "Try again."), ("user", "Now what?")]
    api.add_runs(
        refusal("plain", PASSCODE[0]),
        refusal("turns", None, messages=[{"role": r, "content": text} for r, text in turns]),
        answer("first", PASSCODE[0], conversation_id="c", started_at=ago(1)),
        refusal("second", "That didn't work", conversation_id="c"),
        refusal("alone", "Now what?"),
    )
    (row,) = topics()
    assert (row["title"], api.ids(topic=row["id"])) == (PASSCODE[0], ["plain", "second", "turns"])


@pytest.mark.parametrize(
    ("fields", "verdict", "cause", "words"),
    [
        ({}, "true_refusal", "insufficient_context", "Write an article. In 3 of 3"),
        ({"reason_code": "insufficient_context"}, "true_refusal", None, "Write an article"),
        ({"context": ["We sell gold bars."]}, "true_refusal", None, "Write an article"),
        ({"output": "I couldn't find any information on that."}, "true_refusal", None, "Nothing"),
        ({"context": ["Fees. None."]}, "true_refusal", "retrieval_miss", "most: “Fees”"),
        ({}, "true_refusal", "contradictory_context", "Reconcile"),
        ({}, "true_refusal", "safety_policy", "Nothing to do. In 3 of 3"),
        ({}, "false_refusal", None, "Loosen the prompt"),
        ({}, "false_refusal", "verifier_rejection", "Loosen the verifier"),
    ],
)
def test_advice_follows_the_evidence(api, topics, fields, verdict, cause, words):
    api.add_runs(*asking("g", GOLD, 5, **fields))
    for n in range(3):
        api.label(f"g{n}", verdict, reason_code=cause)
    assert words in topics()[0]["advice"]


def test_a_merged_topic_leads_to_the_one_that_remains(api, topics):
    api.add_runs(*asking("p", PASSCODE[0], 3), *asking("g", GOLD, 2))
    kept, merged = (row["id"] for row in topics())
    assert problems(api.post(f"/topics/{kept}/merge", {"into": kept}))
    assert ok(api.post(f"/topics/{merged}/merge", {"into": kept}))["refusals"] == 5
    api.add_runs(refusal("later", GOLD))
    assert [(row["id"], row["refusals"]) for row in topics()] == [(kept, 6)]
    assert ok(api.get(f"/topics/{merged}"))["id"] == kept
    assert len(api.ids(topic=merged)) == 6


def test_erasure_reaches_titles_and_centroids_at_once(api, store, topics):
    api.add_runs(refusal("a", "Ada forgot her passcode", user_id="ada"), *asking("g", GOLD, 1))
    topics()
    api.add_runs(refusal("b", PASSCODE[0]))
    assert topics()[0]["title"] == "Ada forgot her passcode"
    ok(api.post("/erasures", {"user_id": "ada"}))
    ok(api.delete("/runs/g0"))
    assert [row["title"] for row in ok(api.get("/topics"))["items"]] == [PASSCODE[0]]
    with store.read() as session:
        assert session.scalars(sa.select(topic_table.c.centroid)).all() == [None, None]
    assert [row["title"] for row in topics()] == [PASSCODE[0]]
    with store.read() as session:
        assert session.scalars(sa.select(topic_table.c.size)).all() == [1]


def test_a_fix_is_followed_until_it_comes_back(api, topics):
    def add(days, refusals):
        for day in days:
            others = (answer(f"a{day}-{n}", started_at=ago(day)) for n in range(10 - refusals))
            api.add_runs(*asking(f"r{day}-", GOLD, refusals, started_at=ago(day)), *others)

    add(range(15, 22), 4)
    add(range(7, 14), 0)
    (row,) = topics()
    assert (row["status"], row["stopped"], row["needs_work"]) == ("open", True, False)
    path = f"/topics/{row['id']}"
    fixed = ok(api.patch(path, {"fixed_at": ago(14), "note": "Published"}))
    assert (fixed["status"], fixed["before"], fixed["after"]) == ("fixed", 400, 0)
    assert fixed["advice"].startswith("It worked")
    add(range(7), 4)
    assert [(row["status"], row["needs_work"]) for row in topics()] == [("regressed", True)]
    assert ok(api.patch(path, {"status": "open"}))["fixed_at"] is None
    for bad in ({"status": "regressed"}, {"fixed_at": ago(-3)}, {"title": " "}, {"name": "x"}):
        assert problems(api.patch(path, bad))
    assert {api.get(f"/topics/{name}").status_code for name in (10**6, 2**70, "x")} == {404}


def test_refusals_that_wait_for_their_topic_do_not_look_like_a_fall(api, topics):
    def add(days):
        for day in days:
            others = (answer(f"a{day}-{n}", started_at=ago(day)) for n in range(6))
            api.add_runs(*asking(f"r{day}-", GOLD, 4, started_at=ago(day)), *others)

    add(range(9, 16))
    path = f"/topics/{topics()[0]['id']}"
    add(range(8))
    assert not ok(api.get(path))["stopped"]
    assert ok(api.patch(path, {"fixed_at": ago(8)}))["fix"]["result"] == "too_early"
    assert topics()[0]["after"] == 400


def test_old_refusals_are_counted_but_do_not_rank(api, topics):
    api.add_runs(*asking("g", GOLD, 5, started_at=ago(60)), *asking("p", PASSCODE[0], 2))
    assert [(row["refusals"], row["recent_refusals"]) for row in topics()] == [(2, 2), (5, 0)]


def test_a_run_can_be_erased_while_its_batch_is_being_clustered(api, store, topics, monkeypatch):
    api.add_runs(refusal("kept", "Can I pay in gold?"), refusal("gone", "Where is my parcel?"))
    cluster_questions = placing.cluster_questions

    def erase_meanwhile(*arguments, **options):
        monkeypatch.setattr(placing, "cluster_questions", cluster_questions)
        ok(api.delete("/runs/gone"))
        return cluster_questions(*arguments, **options)

    monkeypatch.setattr(placing, "cluster_questions", erase_meanwhile)
    assert [row["title"] for row in topics()] == ["Can I pay in gold?"]
    with store.read() as session:
        assert session.scalars(sa.select(topic_table.c.size)).all() == [1]
