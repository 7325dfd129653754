import pytest

from tests.support.api import refusal


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000", "LOCALHOST"])
def test_loopback_names_are_served(api, host):
    assert api.http.get("/api/v1/runs", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "localhost.example.com"},
        {"Host": "example.com@localhost"},
        {"Host": "[::1"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"X-Forwarded-Host": "localhost"},
        {"Forwarded": "for=127.0.0.1"},
    ],
    ids=str,
)
def test_other_hosts_and_proxies_are_refused(api, headers):
    for path in ("/", "/api/v1/runs"):
        assert api.http.get(path, headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
    ],
    ids=str,
)
def test_only_demurs_own_pages_may_write(api, headers, status):
    assert api.post("/runs", refusal("r"), headers=headers).status_code == status
    assert api.ids() == (["r"] if status == 200 else [])


def test_every_reply_forbids_inline_script(api):
    for path in ("/", "/docs", "/nope", "/api/v1/runs", "/static/icon.svg"):
        policy = api.http.get(path).headers["content-security-policy"]
        directives = dict(part.strip().split(" ", 1) for part in policy.split(";"))
        assert directives.get("script-src", directives["default-src"]) == "'self'"
