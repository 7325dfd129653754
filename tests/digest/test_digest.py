from click.testing import CliRunner

from demur.cli import main
from tests.support.api import refusal
from tests.support.fixes import add_days, mark_fixed, topic_of
from tests.support.html import visible_text
from tests.support.server import serving

PASSCODE, PARCEL = "I forgot my passcode", "Where is my [parcel](//x) <b>delivery</b>?"


def test_the_digest_tells_health_what_to_fix_and_what_a_fix_did(api):
    add_days(api, range(7, 14), answers=10, **{PASSCODE: 8, PARCEL: 2})
    add_days(api, range(7), answers=18, **{PARCEL: 2})
    api.add_runs(refusal("nightly", PARCEL, eval_id="e"))
    mark_fixed(api, PASSCODE, 7)
    reply = api.get("/digest")
    assert reply.headers["content-type"].startswith("text/markdown")
    _, health, to_fix, fixes = reply.text.split("\n## ")
    assert "It refused 14 of 140 questions (10%), down from 50% the week before." in health
    assert r"Where is my \[parcel\](//x) \<b\>delivery\</b\>?" in to_fix
    assert "28 users and 28 refusals since" in to_fix
    assert "Review five to find out." in to_fix
    assert f"/fixes/{topic_of(api, PARCEL)}?project=default" in to_fix
    assert PASSCODE not in to_fix
    assert PASSCODE in fixes
    assert "It worked" in fixes
    assert PARCEL in visible_text(api.page("/digest"))


def test_an_empty_project_has_a_digest_from_its_database_and_from_its_server(sqlite):
    def digest(*arguments):
        return CliRunner().invoke(main, ["digest", *arguments], catch_exceptions=False).stdout

    assert "There are no runs yet." in digest("--database", sqlite)
    with serving(sqlite) as server:
        assert digest("--server", server.url) == digest("--database", sqlite)
        server.api().add_runs(refusal("a"))
        assert f"]({server.url}/?project=default" in digest("--server", server.url)


def test_refusals_that_have_no_topic_yet_are_not_called_nothing_to_fix(api):
    api.add_runs(refusal("a", PASSCODE))
    assert "still being sorted into topics" in api.get("/digest").text
