import re

from demur.findings import runner
from tests.findings.test_runner import walled
from tests.support.api import answer, ok, refusal
from tests.support.html import addresses, visible_text

ASKED = "Can I pay in <b>gold</b> bars?"


def test_on_the_first_day_the_overview_says_how_much_is_refused_and_about_what(api, topics):
    api.add_runs(*(refusal(f"r{n}", ASKED, user_id=f"u{n % 2}") for n in range(3)), answer("a"))
    waiting = visible_text(api.page("/fixes"))
    assert "3 refusals and findings are waiting" in waiting
    assert "Nothing to fix" not in waiting
    assert "still being sorted" in visible_text(api.page("/"))
    ok(api.post("/runs/r0/feedback", {"rating": "down"}))
    (row,) = topics()
    for words in ("3 of 4 runs were refused (75%)", "Review the largest topic"):
        assert words in visible_text(api.page("/"))
    for path in ("/", "/fixes", f"/fixes/{row['id']}", "/compare/gaps", "/findings"):
        page = api.page(path)
        assert "<b>gold" not in page
        for words in (ASKED, "2 users", "1 thumb down", "Review five to find out"):
            assert words in visible_text(page)
        assert any(re.match(rf"/review\?.*topic={row['id']}", each) for each in addresses(page))
    assert api.lease(topic=row["id"]) in {"r0", "r1", "r2"}


def test_no_page_blames_a_missing_article_on_the_agents_word_alone(api, topics):
    api.add_runs(*(refusal(n, ASKED, output="I found no information on that.") for n in "abc"))
    for run_id in "abc":
        api.label(run_id, "true_refusal")
    assert api.run("a")["reason_code"] == "insufficient_context"
    assert not topics()[0]["needs_work"]
    for path in ("/", "/runs", "/fixes"):
        assert "article" not in visible_text(api.page(path)).replace("Wrong article", "")


def test_a_cause_is_a_row_and_the_screen_says_when_all_findings_are_in_evals(api, store, topics):
    api.add_runs(walled("e", eval_id="nightly"), answer("live"))
    assert "1 run is waiting to be checked" in visible_text(api.page("/fixes"))
    runner.catch_up(store.project())
    assert topics() == []
    assert "runs of evals have" in api.page("/fixes")
    (row,) = topics(source="eval", finding="environment_wall")[:1]
    assert row["advice"].startswith("Mend the environment")
    assert api.ids(topic=row["id"]) == ["e"]
    assert "Dismiss" in api.page("/findings", cause="pytest missing", source="eval")
    for finding in api.run("e")["findings"]:
        ok(api.post(f"/findings/{finding['id']}/review", {"review": "dismissed"}))
    assert topics(source="eval") == []


def test_an_old_page_cannot_wipe_a_colleagues_title(api, topics):
    api.add_runs(refusal("r", ASKED))
    path = f"/fixes/{topics()[0]['id']}"
    [stamp] = re.findall(r'name="shown_title" value="(\w+)"', api.page(path))

    def rename(title):
        return api.http.post(path, data={"title": title, "shown_title": stamp}).status_code

    assert [rename("Gold"), rename("Gold"), rename("Bars")] == [200, 200, 409]
    assert topics()[0]["title"] == "Gold"


def test_the_period_ends_on_the_day_of_the_last_run(api, topics):
    times = ("2025-03-01T12:00:00Z", "2025-03-10T23:30:00Z")
    api.add_runs(*(refusal(at, ASKED, started_at=at) for at in times))
    for path in (f"/fixes/{topics()[0]['id']}", "/fixes", "/"):
        assert "1 Mar to 10 Mar 2025" in visible_text(api.page(path))


def test_five_labels_on_a_topic_lead_back_to_its_advice(api, topics):
    api.add_runs(*(refusal(f"r{n}", ASKED) for n in range(7)))
    topic = topics()[0]["id"]
    for _ in range(5):
        assert f"/fixes/{topic}" not in addresses(api.page("/review", topic=topic))
        api.label(api.lease(topic=topic), "false_refusal")
    assert f"/fixes/{topic}" in addresses(api.page("/review", topic=topic))
