import json
import logging
import sqlite3
import warnings
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from demur.storage import jobs
from demur.web.logs import JsonLines, TextLines
from tests.support.api import ok, refusal
from tests.support.receiver import receiving
from tests.support.server import serving
from tests.support.steps import blocked
from tests.support.waiting import until

CANARY = "canary4711"


def scrape(api):
    families = text_string_to_metric_families(api.page("/metrics"))
    return {
        (s.name, *(s.labels[name] for name in sorted(s.labels))): s.value
        for family in families
        for s in family.samples
    }


def test_no_text_and_no_secret_reaches_the_log_or_the_metrics(sqlite):
    env = {"DEMUR_LOG_FORMAT": "json", "DEMUR_LOG_LEVEL": "debug"}
    env["DEMUR_ALERT_NETWORKS"] = "127.0.0.1"
    with serving(sqlite, env=env, may_fail=True) as server, receiving() as receiver:
        api = server.api(headers={"User-Agent": CANARY, "X-Request-ID": CANARY})
        api.add_runs(refusal(CANARY, CANARY, agent=CANARY), project=CANARY)
        api.run(CANARY, project=CANARY)
        api.ids(q=CANARY)
        api.post("/runs", refusal("bad", outcome=CANARY))
        api.http.get(f"/join/{CANARY}")
        api.http.get(f"/{CANARY}")
        api.http.get(f"/static/{CANARY}")
        api.http.request(CANARY.upper(), "/")
        api.http.post("/sign-in", data={"email": f"{CANARY}@example.com", "password": CANARY})
        hook = {"name": CANARY, "kind": "slack", "url": f"{receiver.url}/{CANARY}"}
        ok(
            api.post(
                f"/alerts/destinations/{ok(api.post('/alerts/destinations', hook))['id']}/test"
            )
        )
        # A database's error quotes the value that it refused.
        with closing(sqlite3.connect(sqlite.removeprefix("sqlite:///"))) as database:
            refuse = f"SELECT RAISE(ABORT, '{CANARY}')"
            database.execute(f"CREATE TRIGGER t BEFORE INSERT ON run BEGIN {refuse}; END")
        failed = api.post("/runs", refusal("r", CANARY))
        until(lambda: "Traceback" in server.log.read_text())
        metrics = server.api().page("/metrics")
        server.stop()
        log = server.log.read_text()
    assert CANARY not in (log + metrics).lower()
    entries = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    routes = {(entry.get("route"), entry.get("status")) for entry in entries}
    assert {("/api/v1/runs/{id}", 200), ("/join/{token}", 404), ("none", 404)} <= routes
    line, stack = [e for e in entries if e.get("request_id") == failed.headers["x-request-id"]]
    assert (line["level"], line["route"], line["status"]) == ("error", "/api/v1/runs", 500)
    assert stack["exception"].endswith("sqlalchemy.exc.IntegrityError")


@pytest.mark.parametrize("formatter", [JsonLines(), TextLines()], ids=["json", "text"])
def test_libraries_warnings_and_causes_are_logged_without_their_words(formatter, caplog):
    logging.getLogger("httpx2").warning(f"POST https://example.com/{CANARY}")
    logging.getLogger("py.warnings").warning(warnings.formatwarning(CANARY, UserWarning, "a.py", 7))
    try:
        try:
            int(CANARY)
        except ValueError as error:
            raise ExceptionGroup(CANARY, [error]) from error
    except ExceptionGroup:
        logging.getLogger("demur.checks").exception("A check failed")
    log = "\n".join(map(formatter.format, caplog.records))
    assert CANARY not in log
    for kept in ("httpx2", "a.py:7: UserWarning", "A check failed", "ValueError"):
        assert kept in log


def test_metrics_count_requests_runs_and_what_waits(api, store):
    before = scrape(api)
    api.add_runs(blocked() | {"id": "a"}, blocked() | {"id": "b"})
    api.add_runs(blocked() | {"id": "b"})
    ok(api.post("/imports", [refusal("c")]))
    ok(api.delete("/runs/c"))
    api.get("/runs/missing")
    with store.project().write() as tx:
        jobs.enqueue(tx, "nobody's", [{}])
    after = scrape(api)
    grown = {key: value - before.get(key, 0) for key, value in after.items()}
    assert grown["demur_runs_ingested_total",] == 3
    assert grown["demur_requests_total", "POST", "/api/v1/runs", "200"] == 2
    assert grown["demur_requests_total", "GET", "/api/v1/runs/{id}", "404"] == 1
    assert grown["demur_request_duration_seconds_count", "POST", "/api/v1/runs"] == 2
    kinds = ("unchecked_runs", "jobs", "undelivered_alerts")
    assert [after["demur_backlog", kind] for kind in kinds] == [2, 1, 0]


@pytest.mark.thorough
def test_any_worker_reports_for_all(sqlite):
    with serving(sqlite, "--workers", "2", env={"DEMUR_LOG_LEVEL": "debug"}) as server:
        api, posts = server.api(headers={"Connection": "close"}), []

        def both_have_served():
            posts.append(api.add_runs(refusal(f"r{len(posts)}")))
            lines = [line for line in server.log.read_text().splitlines() if "POST" in line]
            return len({line.split("pid=")[1].split()[0] for line in lines}) == 2

        until(both_have_served)
        until(lambda: server.log.read_text().count("POST") == len(posts))
        key = ("demur_requests_total", "POST", "/api/v1/runs", "200")
        assert {scrape(api)[key] for _ in range(10)} == {len(posts)}
