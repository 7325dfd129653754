import html
import re

from tests.support.api import ok


def open_form(api):
    shown = re.search(r'name="shown" value="([^"]*)', api.page("/settings/privacy"))[1]
    return {"shown": html.unescape(shown)}


def test_a_stale_form_saves_only_its_own_edits_and_can_be_sent_twice(api):
    form = open_form(api) | {"drop_text_after_days": "30"}
    ok(api.patch("/settings", {"redact": ["email"]}))
    for _ in range(2):
        assert api.http.post("/settings/privacy", data=form).is_success
    settings = ok(api.get("/settings"))
    assert (settings["redact"], settings["drop_text_after_days"]) == (["email"], 30)


def test_a_stale_form_does_not_overwrite_a_colleague_s_edit_of_the_same_setting(api):
    form = open_form(api) | {"delete_after_days": "30", "redact:card": "on"}
    ok(api.patch("/settings", {"delete_after_days": 365}))
    assert api.http.post("/settings/privacy", data=form).status_code == 409
    settings = ok(api.get("/settings"))
    assert (settings["redact"], settings["delete_after_days"]) == ([], 365)
