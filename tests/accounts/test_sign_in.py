import re
from datetime import timedelta

import pytest

from demur.accounts.invitations import set_up_link
from demur.rules.instants import now
from tests.support.api import ok
from tests.support.team import PASSWORD, new_key, new_person

OWN_PAGE = {"Sec-Fetch-Site": "same-origin"}


def submit(api, path, headers=OWN_PAGE, **fields):
    return api.http.post(path, data=fields, headers=headers, follow_redirects=False)


def sign_in(api, email="viewer@example.com", password=PASSWORD, path="/sign-in", **options):
    return submit(api, path, email=email, password=password, **options)


def is_in(api):
    return api.get("/runs").status_code == 200


def link_in(reply):
    return re.search(r"/join/[\w-]+", reply.text)[0]


@pytest.fixture
def owner(api, store):
    return api.signed_in(new_person(store, "owner"))


def test_a_password_signs_in_and_signing_out_ends_it_on_the_server(api, store):
    new_person(store, "viewer")
    assert (sign_in(api, password="wrong").status_code, is_in(api)) == (401, False)
    token = sign_in(api, " Viewer@Example.com").cookies["demur_sign_in"]
    assert is_in(api)
    submit(api, "/sign-out")
    assert not is_in(api.signed_in(token))


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        ("/runs%3Fq=a", "/runs?q=a"),
        ("//example.com", "/"),
        ("/%5Cexample.com", "/"),
        ("https://example.com", "/"),
        ("/%09/example.com", "/"),
    ],
)
def test_signing_in_returns_only_to_demurs_own_pages(api, store, wanted, given):
    new_person(store, "viewer")
    assert sign_in(api, path=f"/sign-in?next={wanted}").headers["location"] == given


def test_behind_a_proxy_the_cookie_is_secure_and_everything_keeps_the_prefix(start_app):
    api = start_app(root_path="/tools/demur")
    new_person(api.http.app.state.store, "viewer")
    sent_to = api.http.get("/runs?q=a", follow_redirects=False).headers["location"]
    assert sent_to == "/tools/demur/sign-in?next=%2Ftools%2Fdemur%2Fruns%3Fq%3Da"
    reply = sign_in(api, path=sent_to, headers={"X-Forwarded-Proto": "https"})
    assert reply.headers["location"] == "/tools/demur/runs?q=a"
    assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/tools/demur"} <= set(
        reply.headers["set-cookie"].split("; ")
    )


def test_guessing_is_throttled_for_known_and_unknown_accounts_alike(api, store, monkeypatch):
    new_person(store, "viewer")
    for email in ("viewer@example.com", "nobody@example.com"):
        assert [sign_in(api, email, "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert sign_in(api).headers["retry-after"] == "900"
    monkeypatch.setattr("demur.accounts.sign_ins.now", lambda: now() + timedelta(minutes=16))
    assert sign_in(api).status_code == 303


@pytest.mark.parametrize(
    "headers", [{}, {"Origin": "https://example.com"}, {"Sec-Fetch-Site": "same-site"}], ids=str
)
def test_a_cookie_writes_nothing_without_proof_that_the_page_is_ours(api, store, headers):
    api.http.cookies["demur_sign_in"] = new_person(store, "admin")
    assert api.patch("/settings", {"daily_target": 5}, headers=headers).status_code == 403
    ok(api.patch("/settings", {"daily_target": 5}, headers={"Origin": "http://localhost"}))


def test_the_set_up_link_makes_one_owner_once(api, store):
    new_key(store, "ingest")
    first, second = set_up_link(store), set_up_link(store)
    assert submit(api, first, email="a@example.com", password="short").status_code == 422
    submit(api, first, email="a@example.com", password=PASSWORD)
    assert "a@example.com" in api.page("/settings/people")
    for link in (first, second):
        assert submit(api, link, email="b@example.com", password=PASSWORD).status_code == 404
    assert set_up_link(store) is None


def test_an_invitation_works_once_and_gives_the_role(api, owner):
    link = link_in(submit(owner, "/settings/people/invite", email="new@example.com", role="viewer"))
    assert sign_in(api, "new@example.com", "").status_code == 401
    assert submit(api, link, password=PASSWORD).status_code == 303
    assert (is_in(api), api.http.get("/review").status_code) == (True, 403)
    assert submit(api, link, password="another password").status_code == 404


def test_links_and_sign_ins_expire(api, owner, monkeypatch):
    link = link_in(submit(owner, "/settings/people/reset", email="owner@example.com"))
    for module in ("invitations", "sign_ins"):
        monkeypatch.setattr(f"demur.accounts.{module}.now", lambda: now() + timedelta(days=31))
    assert (api.http.get(link).status_code, is_in(owner)) == (404, False)


def test_a_new_password_ends_every_other_sign_in(api, store, owner):
    viewer = api.signed_in(new_person(store, "viewer"))
    link = link_in(submit(owner, "/settings/people/reset", email="viewer@example.com"))
    assert is_in(viewer)
    submit(api, link, password="a new password")
    assert (is_in(viewer), sign_in(api).status_code) == (False, 401)

    changing = {"path": "/account/password", "password": "a new password"}
    assert submit(owner, current="wrong", **changing).status_code == 422
    assert submit(owner, current=PASSWORD, **changing).status_code == 303
    assert not is_in(owner)


@pytest.mark.parametrize("action", ["sign-out", "remove", "role"])
def test_an_owner_can_shut_someone_out_at_once(api, store, owner, action):
    viewer = api.signed_in(new_person(store, "viewer"))
    submit(owner, f"/settings/people/{action}", email="viewer@example.com", role="none")
    assert not is_in(viewer)


@pytest.mark.parametrize("action", ["remove", "role"])
def test_the_last_owner_stays(owner, action):
    reply = submit(owner, f"/settings/people/{action}", email="owner@example.com", role="viewer")
    assert (reply.status_code, is_in(owner)) == (409, True)


def test_solo_mode_cannot_lock_itself_out(api):
    assert submit(api, "/settings/keys", name="k", role="admin").status_code == 409
    assert (
        submit(api, "/settings/people/invite", email="a@example.com", role="admin").status_code
        == 409
    )
    submit(api, "/settings/people/first", email="a@example.com", password=PASSWORD)
    assert "a@example.com" in api.page("/settings/people")
