import pytest

from demur.golden.edits import save_items
from demur.privacy import erasure
from demur.review.golden_links import link
from demur.rules.golden_item import Item
from tests.support.api import answer, item, ok, problems, refusal
from tests.support.kept import all_that_is_kept, compressed_pieces, file_bytes, tables_holding
from tests.support.recount import assert_consistent
from tests.support.spans import llm, send


def test_what_is_redacted_is_never_stored(api, store):
    ok(api.patch("/settings", {"redact": ["email"], "redact_patterns": [r"XQZ-\d+"]}))
    run = refusal(
        "r", "I am quokka@example.com", user_id="quokka@example.com", steps=[{"output": "XQZ-77"}]
    )
    long = run | {"id": "long", "system_prompt": "Serve quokka@example.com of Perth. " * 99}
    api.add_runs(run, long | {"user_id": "another"})
    assert tables_holding(store, "perth") == {"prompt", "run_body"}
    api.label("r", "true_refusal", note="Write to quokka@example.com")
    assert (api.run("r")["input"], api.add_runs(run)["duplicates"]) == ("I am [email]", 1)
    assert [word for word in ("quokka", "xqz-77") if word in all_that_is_kept(store)] == []
    assert ok(api.post("/erasures", {"user_id": "quokka@example.com"}))["runs"] == 1


def test_a_run_posted_before_redaction_was_turned_on_is_still_a_duplicate(api):
    run = refusal("r", "I am a@example.com")
    api.add_runs(run)
    ok(api.patch("/settings", {"redact": ["email"]}))
    assert api.add_runs(run)["duplicates"] == 1


def test_erasure_reaches_every_copy(api, store):
    api.add_runs(
        refusal("asked", "Where is the wombat?", user_id="u-wombat", conversation_id="c-wombat"),
        refusal("unnamed turn", "And the wombat?", conversation_id="c-wombat", tags=["wombat"]),
        refusal("retry", "Wombat again", user_id="u-wombat", retry_of="kept"),
        refusal("kept", "Something else?", user_id="other"),
    )
    api.label(api.lease(conversation_id="c-wombat"), "true_refusal", note="A wombat")
    made = {
        "run": "asked",
        "golden_set": "main",
        "question": "Where is the wombat?",
        "answerable": "false",
    }
    api.http.post("/review/golden", data=made)
    item_id = api.run("asked")["golden"]["id"]
    api.add_runs({"id": "borrower", "golden_id": item_id, "outcome": "refused"})
    ok(api.delete("/runs/asked"))
    assert "wombat" in all_that_is_kept(store)

    erased = ok(api.post("/erasures", {"user_id": "u-wombat", "conversation_id": "c-wombat"}))
    assert erased == {"runs": 2, "golden_items": 1}
    assert (api.ids(), api.verdicts()) == (["borrower", "kept"], {})
    assert "wombat" not in all_that_is_kept(store)
    assert_consistent(store)


def test_erasure_reaches_what_is_compressed_and_spares_a_prompt_that_others_share(api, store):
    shared = "Be brief. " * 300
    api.add_runs(refusal("kept", system_prompt=shared))
    spared = compressed_pieces(store)
    api.add_runs(
        refusal("personal", user_id="u", system_prompt="You talk to a wombat. " * 100),
        refusal("common", user_id="u", system_prompt=shared, context="A wombat digs."),
    )
    send(api, llm(2, "Wombat? " * 300, attributes={"user.id": "u"}))
    assert tables_holding(store, "wombat") >= {"prompt", "run_body", "span_batch"}
    pieces = compressed_pieces(store) - spared
    if files := file_bytes(store):
        assert sum(piece in files for piece in pieces) == 5

    assert ok(api.post("/erasures", {"user_id": "u"}))["runs"] == 3
    assert "wombat" not in all_that_is_kept(store)
    assert [piece for piece in pieces if piece in file_bytes(store)] == []
    assert api.run("kept")["system_prompt"] == shared


def test_erasing_a_user_takes_the_unnamed_turns_of_their_conversations_and_nothing_else(api):
    api.add_runs(
        refusal("theirs", user_id="u", conversation_id="c"),
        refusal("unnamed", conversation_id="c"),
        refusal("another's", user_id="v", conversation_id="c"),
        refusal("nobody's"),
        refusal("retry", retry_of="theirs"),
        refusal("second retry", retry_of="retry"),
    )
    api.add_runs(refusal("elsewhere", user_id="u"), project="other")
    assert problems(api.post("/erasures", {}))
    ok(api.post("/erasures", {"user_id": "u"}))
    assert (api.ids(), api.ids(project="other")) == (["another's", "nobody's"], ["elsewhere"])


def test_erasure_finds_an_item_that_was_deleted_and_then_made_again_from_another_run(api):
    api.add_runs(refusal("first", user_id="u"), refusal("second", user_id="v"))
    made = {"golden_set": "main", "question": "Can I pay in gold?", "answerable": "false"}
    api.http.post("/review/golden", data=made | {"run": "first"})
    ok(api.delete(f"/golden-sets/main/items/{api.run('first')['golden']['id']}"))
    api.http.post("/review/golden", data=made | {"run": "second"})
    assert ok(api.post("/erasures", {"user_id": "u"}))["golden_items"] == 1
    assert api.verdict("second") == "true_refusal"


def test_redaction_does_not_turn_a_verdict(api):
    ok(api.patch("/settings", {"redact": ["email"]}))
    api.add_items(item("g", answers=["help@example.com"], evidence=["help@example.com"]))
    api.add_runs(
        answer("right", output="Write to help@example.com"),
        answer("vague", output="Send us an email"),
        refusal("timid", context="Write to help@example.com"),
    )
    verdicts = [api.verdict(name) for name in ("right", "vague", "timid")]
    assert verdicts == ["correct_answer", "ungraded_answer", "false_refusal"]


def make_item(api, run_id, question):
    made = {"run": run_id, "golden_set": "main", "question": question, "answerable": "false"}
    api.http.post("/review/golden", data=made)
    return api.run(run_id)["golden"]["id"]


@pytest.mark.parametrize("tie", [{"retry_of": "try1"}, {"task_id": "t"}])
@pytest.mark.parametrize("named_last", [False, True])
def test_erasure_takes_an_unnamed_attempt_and_the_item_made_from_it(api, store, tie, named_last):
    named = refusal("try1", "My wombat?", user_id="u", task_id="t")
    api.add_runs(refusal("try2", "Wombat, again?", **tie), *([] if named_last else [named]))
    make_item(api, "try2", "What of a wombat?")
    api.add_runs(named)
    assert ok(api.post("/erasures", {"user_id": "u"})) == {"runs": 2, "golden_items": 1}
    assert "wombat" not in all_that_is_kept(store)
    assert_consistent(store)


def test_erasure_spares_other_peoples_runs_of_a_common_task_and_their_items(api, store):
    api.add_runs(
        refusal("theirs", "Mine?", user_id="u", task_id="checkout"),
        refusal("repeat", "Mine?", task_id="checkout"),
        refusal("another's", "Mine?", user_id="v", task_id="checkout"),
        refusal("nobody's", "Other?", task_id="checkout"),
        refusal("unrelated", "Third?"),
    )
    with store.project().write() as tx:
        made = Item(id="r-0123456789ab", question="Third?", answerable=False)
        save_items(tx, "main", [made], "ann")
        for name in ("unrelated", "repeat"):
            link(tx, name, "main", made.id)
    assert ok(api.post("/erasures", {"user_id": "u"})) == {"runs": 2, "golden_items": 0}
    assert api.ids() == ["another's", "nobody's", "unrelated"]


def test_erasing_a_conversation_takes_its_attempts_but_not_the_users_other_runs(api):
    api.add_runs(
        refusal("turn", user_id="u", conversation_id="c"),
        refusal("retry", user_id="u", retry_of="turn"),
        refusal("other day", user_id="u", conversation_id="d"),
    )
    ok(api.post("/erasures", {"conversation_id": "c"}))
    assert api.ids() == ["other day"]


@pytest.mark.parametrize(("posted", "typed"), [("u", "u "), ("u ", "u"), ("u", "\u00a0u\u200b")])
def test_space_around_an_id_does_not_hide_it_from_erasure(api, posted, typed):
    api.add_runs(refusal("theirs", user_id=posted), refusal("kept", user_id="u2"))
    ok(api.post("/erasures", {"user_id": typed}))
    assert api.ids() == ["kept"]


def test_a_run_posted_before_redaction_was_turned_off_is_still_a_duplicate(api):
    ok(api.patch("/settings", {"redact": ["email"]}))
    api.add_runs(run := refusal("r", "I am a@example.com"))
    ok(api.patch("/settings", {"redact": []}))
    assert api.add_runs(run)["duplicates"] == 1


@pytest.mark.parametrize("gone", [["try2"], ["try1", "try2"]])
def test_an_item_is_erased_after_the_unnamed_run_that_it_was_made_from_has_gone(api, store, gone):
    api.add_runs(refusal("try1", user_id="u"), refusal("try2", retry_of="try1"))
    make_item(api, "try2", "What of a wombat?")
    for name in gone:
        ok(api.delete(f"/runs/{name}"))
    assert ok(api.post("/erasures", {"user_id": "u"}))["golden_items"] == 1
    assert "wombat" not in all_that_is_kept(store)


def test_erasure_takes_a_users_id_out_of_the_filters_that_drew_other_runs(api, store):
    api.add_runs(refusal("kept", user_id="v"))
    api.label(api.lease(user_id=["u-wombat", "v"]), "true_refusal")
    ok(api.post("/erasures", {"user_id": "u-wombat"}))
    assert "wombat" not in all_that_is_kept(store)


def test_a_run_is_graded_under_the_redaction_that_it_was_stored_with(api):
    api.add_runs(answer("template", output="Write to [email]"))
    ok(api.patch("/settings", {"redact": ["email"]}))
    api.add_runs(answer("redacted", output="Write to help@example.com"))
    api.add_items(item("g", answers=["help@example.com"]))
    assert api.verdict("template") != "correct_answer"
    ok(api.patch("/settings", {"redact": []}))
    api.add_items(item("g", answers=["help@example.com"], tags=["edited"]))
    assert api.verdict("redacted") == "correct_answer"


@pytest.mark.parametrize("survived", [1, 2])
def test_repeating_an_interrupted_erasure_finds_the_rest(api, store, monkeypatch, survived):
    api.add_runs(
        refusal("third", retry_of="second"),
        refusal("first", user_id="ada"),
        refusal("second", retry_of="first"),
        refusal("other", user_id="bob"),
    )
    delete_runs, batches = erasure.delete_runs, iter(range(survived))

    def until_a_crash(tx, keys):
        if next(batches, None) is None:
            raise ConnectionError
        delete_runs(tx, keys)

    monkeypatch.setattr(erasure, "_RUNS_AT_ONCE", 1)
    monkeypatch.setattr(erasure, "delete_runs", until_a_crash)
    with pytest.raises(ConnectionError):
        erasure.erase(store.project(), erasure.Subject(user_id="ada"))
    monkeypatch.setattr(erasure, "delete_runs", delete_runs)
    assert ok(api.post("/erasures", {"user_id": "ada"}))["runs"] == 3 - survived
    assert api.ids() == ["other"]
    assert_consistent(store)
