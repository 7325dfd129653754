"""Who may call what. A route that is missing from the table fails the test."""

import re

from fastapi.routing import iter_route_contexts

from tests.support.needs import sqlite_unless_thorough
from tests.support.team import new_key, new_person

KEYS = {"ingest key", "viewer key", "reviewer key", "admin key"}
PEOPLE = {"viewer", "reviewer", "admin", "owner", "outsider"}
ANYONE = {"nobody", "unknown key", "another project's key"} | KEYS | PEOPLE
SIGNED_IN = ANYONE - {"nobody", "unknown key"}
OWNERS = {"owner"}
ADMINS = OWNERS | {"admin", "admin key"}
POSTERS = ADMINS | {"ingest key"}
REVIEWERS = ADMINS | {"reviewer", "reviewer key"}
READERS = REVIEWERS | {"viewer", "viewer key"}

TABLE = [
    (
        ANYONE,
        """
        GET /healthz, GET /join/{token}, POST /join/{token}, GET /sign-in, POST /sign-in,
        GET /static, GET /static/swagger
        """,
    ),
    (SIGNED_IN, "GET /openapi.json"),
    (PEOPLE, "GET /account, POST /account/password, POST /account/sign-out, POST /sign-out"),
    (
        POSTERS,
        """
        POST /api/v1/imports/begin, POST /api/v1/imports/overlap,
        POST /api/v1/imports, POST /api/v1/runs, POST /api/v1/runs/{id}/result, POST /v1/traces,
        POST /api/v1/verify, POST /api/v1/runs/{id}/feedback
        """,
    ),
    (
        READERS,
        """
        GET /api/v1/topics, GET /api/v1/topics/{id}, GET /fixes, GET /fixes/{topic_id},
        GET /api/v1/agreement, GET /api/v1/check, GET /api/v1/checks, GET /api/v1/compare,
        GET /api/v1/detection, GET /api/v1/export/series, GET /api/v1/findings,
        GET /api/v1/embeddings, GET /api/v1/runs/{id}/similar-items,
        GET /api/v1/findings/causes, GET /api/v1/golden-sets,
        GET /api/v1/golden-sets/{name}/history/{id}, GET /api/v1/golden-sets/{name}/items,
        GET /api/v1/golden-sets/{name}/items/{id}, GET /api/v1/judge/scorecard,
        GET /api/v1/knowledge-gaps, GET /api/v1/labels, GET /api/v1/metrics,
        GET /api/v1/metrics/series, GET /api/v1/metrics/thresholds, GET /api/v1/projects,
        GET /api/v1/prompts, POST /api/v1/prompts/lint, GET /api/v1/runs, GET /api/v1/runs/{id},
        GET /api/v1/settings, GET /, GET /compare, GET /compare/gaps, GET /compare/prompts,
        GET /compare/runs, GET /compare/thresholds/runs,
        POST /compare/prompts, GET /compare/thresholds, GET /docs, GET /findings, GET /golden,
        GET /golden/{name}, GET /golden/{name}/items/{item_id}, GET /review/quality, GET /runs,
        GET /runs/{run_id}, GET /suggestions/{run_id}, GET /api/v1/digest, GET /digest,
        GET /api/v1/metrics/gate, GET /metrics
        """,
    ),
    (
        REVIEWERS,
        """
        PATCH /api/v1/topics/{id}, POST /api/v1/topics/{id}/merge,
        POST /fixes/{topic_id}, POST /fixes/{topic_id}/golden, POST /fixes/{topic_id}/merge,
        POST /api/v1/bulk-labels, DELETE /api/v1/bulk-labels/{id},
        POST /api/v1/findings/{id}/review, POST /api/v1/golden-sets/{name}/items,
        PUT /api/v1/runs/{id}/golden-item, DELETE /api/v1/runs/{id}/golden-item,
        DELETE /api/v1/labels/{id}, GET /api/v1/queue/groups, POST /api/v1/queue/next,
        POST /api/v1/queue/skip, POST /api/v1/runs/{id}/labels, POST /findings/review, POST /golden,
        POST /api/v1/golden-sets/{name}/from-labels, GET /golden/from-labels,
        POST /golden/from-labels, POST /golden/{name}/items/{item_id}/remove-period,
        POST /golden/{name}/items/{item_id}/restore, POST /golden/{name}/items/{item_id}/forget,
        POST /golden/preview, POST /golden/{name}/items/{item_id}/correct,
        POST /golden/{name}/items/{item_id}/edit, GET /golden/{name}/new, POST /golden/{name}/new,
        GET /review, POST /review/golden, GET /review/groups, POST /review/groups/label,
        POST /review/groups/golden, POST /review/groups/link, POST /review/take-over,
        POST /review/groups/undo, POST /review/label, POST /review/link, POST /review/skip,
        POST /review/undo, POST /review/unskip, POST /runs/{run_id}/label,
        POST /runs/{run_id}/retract, POST /runs/{run_id}/unlink
        """,
    ),
    (
        ADMINS,
        """
        GET /api/v1/alerts/deliveries, GET /api/v1/alerts/destinations,
        POST /api/v1/alerts/destinations, DELETE /api/v1/alerts/destinations/{id},
        POST /api/v1/alerts/destinations/{id}/test, GET /api/v1/alerts/rules,
        POST /api/v1/alerts/rules, DELETE /api/v1/alerts/rules/{id}, POST /api/v1/checks/recheck,
        POST /api/v1/detection/redetect, POST /api/v1/erasures, GET /api/v1/export/labels,
        GET /api/v1/export/runs, DELETE /api/v1/golden-sets/{name},
        GET /api/v1/golden-sets/{name}/export, DELETE /api/v1/golden-sets/{name}/items/{id},
        POST /api/v1/judge/retry, GET /api/v1/knowledge-gaps/export, POST /api/v1/restore,
        DELETE /api/v1/runs/{id}, PATCH /api/v1/settings, POST /findings/recheck,
        POST /golden/{name}/delete, POST /golden/{name}/items/{item_id}/delete, GET /import,
        POST /import/{import_id}/undo,
        POST /import, POST /import/preview, POST /runs/{run_id}/delete, GET /settings,
        POST /settings, GET /settings/alerts, POST /settings/alerts/destinations,
        POST /settings/alerts/destinations/delete, POST /settings/alerts/destinations/test,
        POST /settings/alerts/rules, POST /settings/alerts/rules/delete, GET /settings/detection,
        GET /settings/arrivals,
        POST /settings/detection, POST /settings/erase,
        GET /settings/keys, POST /settings/keys, POST /settings/keys/revoke, GET /settings/privacy,
        POST /settings/privacy, GET /settings/gate, POST /settings/gate
        """,
    ),
    (
        OWNERS,
        """
        POST /api/v1/projects, GET /settings/people, POST /settings/people/first,
        POST /settings/people/invite, POST /settings/people/remove, POST /settings/people/reset,
        POST /settings/people/role, POST /settings/people/sign-out, GET /settings/projects,
        POST /settings/projects, POST /settings/projects/rename, POST /settings/projects/delete
        """,
    ),
]
ALLOWED = {route.strip(): who for who, routes in TABLE for route in routes.split(",")}


def routes_of(app):
    for route in iter_route_contexts(app.routes):
        path = re.sub(r":\w+}", "}", route.path)
        yield from (f"{method} {path}" for method in (route.methods or {"GET"}) - {"HEAD"})


def callers(api, store):
    found = {"unknown key": api.using("demur_unknown")}
    found |= {name: api.using(new_key(store, name.split()[0])) for name in KEYS}
    found |= {name: api.signed_in(new_person(store, name)) for name in PEOPLE - {"outsider"}}
    return found | {
        "nobody": api,
        "another project's key": api.using(new_key(store, "admin", project="other")),
        "outsider": api.signed_in(new_person(store, "admin", "outsider@example.com", "other")),
    }


def answer_to(caller, route):
    method, path = route.split()
    url = re.sub(r"{\w+}", "x", path) + ("/x" if path.startswith("/static") else "")
    reply = caller.http.request(method, url, params={"project": "default"}, follow_redirects=False)
    assert reply.status_code < 500, route
    if route == "POST /sign-in":
        return "allowed"  # Its own 401 or 429 is about the password, which was not sent.
    if (
        reply.headers.get("location", "").startswith("/sign-in")
        and "set-cookie" not in reply.headers
    ):
        assert not path.startswith(("/api/", "/v1/")), "the API never redirects"
        return 401
    return reply.status_code if reply.status_code in (401, 403) else "allowed"


def test_the_table_names_every_route(api):
    assert sorted(routes_of(api.http.app)) == sorted(ALLOWED)


@sqlite_unless_thorough
def test_every_route_holds_every_caller_to_the_table(api, store):
    wrong = []
    for name, caller in callers(api, store).items():
        # Signing out must come last.
        for route in sorted(ALLOWED, key=lambda route: route == "POST /sign-out"):
            refusal = 403 if name in SIGNED_IN else 401
            expected = "allowed" if name in ALLOWED[route] else refusal
            if (got := answer_to(caller, route)) != expected:
                wrong.append(f"{route} by {name}: {got}, not {expected}")
    assert wrong == []
