import json
import threading
from datetime import timedelta

import pytest
import sqlalchemy as sa
from fastapi.testclient import TestClient
from standardwebhooks import Webhook

from demur.alerts import outbox
from demur.alerts.delivery import Sender
from demur.alerts.messages import new_message
from demur.rules.instants import now
from demur.server import create_app
from demur.settings import Settings
from demur.storage.tables import alert_deliveries
from tests.support.api import Api, ok, problems, refusal
from tests.support.server import serving


def add_destination(api, url, kind="webhook", name="on-call"):
    return api.post("/alerts/destinations", {"name": name, "kind": kind, "url": url})


def send_test(api, destination):
    return ok(api.post(f"/alerts/destinations/{destination['id']}/test"))


def test_links_lead_to_the_port_that_demur_listens_on(sqlite, receiver):
    with serving(sqlite, env={"DEMUR_ALERT_NETWORKS": "127.0.0.1"}) as server:
        api = server.api()
        sent = send_test(api, ok(add_destination(api, receiver.url)))
    assert sent["message"]["data"]["url"].startswith(f"{server.url}/runs?")


def test_a_receiver_that_fails_twice_gets_a_signed_alert_across_a_restart(
    database, receiver, monkeypatch
):
    monkeypatch.setattr("demur.storage.worker._IDLE_SECONDS", 0.02)
    receiver.statuses = [500, 503]
    app = create_app(Settings(database=database, alert_networks="127.0.0.1"))
    with TestClient(app, base_url="http://localhost") as http:
        api = Api(http)
        destination = ok(add_destination(api, receiver.url))
        api.add_runs(refusal("r"))
        rule = {"kind": "backlog", "threshold": 1, "min_runs": 1}
        ok(api.post("/alerts/rules", rule | {"destination_id": destination["id"]}))
        attempts = [receiver.take()]
    for _ in range(2):
        with TestClient(app, base_url="http://localhost"):
            with app.state.store.write() as session:
                failed = alert_deliveries.c.attempts == len(attempts)
                session.execute(sa.update(alert_deliveries).where(failed).values(due_at=now()))
            attempts.append(receiver.take())
    assert Webhook(destination["secret"]).verify(*attempts[-1])["type"] == "alert.firing"
    assert len({headers["webhook-id"] for _, headers in attempts}) == 1
    with TestClient(app, base_url="http://localhost") as http:
        [delivery] = ok(Api(http).get("/alerts/deliveries"))["items"]
    assert (delivery["status"], delivery["attempts"]) == ("delivered", 3)


class Outbox:
    """Its clock is ahead, so the background task finds nothing due."""

    def __init__(self, api, store, settings, url):
        self.store, self.at = store, now() + timedelta(hours=1)
        self.sender = Sender(settings.alert_networks, resolve=lambda host: ["127.0.0.1"])
        self.destination = ok(add_destination(api, url))["id"]

    def add(self, *events):
        with self.store.project().write() as tx:
            for event in events:
                outbox.enqueue(tx, self.destination, new_message(event, now(), "", "", ""), self.at)

    def attempt(self, **later):
        self.at += timedelta(**later)
        return outbox.deliver_next(self.store, self.sender, self.at)


@pytest.fixture
def box(api, store, allowing, receiver):
    return Outbox(api, store, allowing, f"http://receiver.test:{receiver.server_port}/hook")


def test_the_connection_goes_to_the_address_that_was_checked(box, receiver):
    box.add("firing")
    box.attempt()
    assert receiver.take()[1]["host"] == f"receiver.test:{receiver.server_port}"


def test_resolved_waits_behind_a_firing_that_failed(box, receiver):
    receiver.statuses = [500]
    box.add("firing", "resolved")
    made = [box.attempt(seconds=wait) for wait in (0, 0, 5, 0, 5000)]
    assert made == [True, False, True, True, False]
    events = [json.loads(receiver.take()[0])["type"] for _ in range(3)]
    assert events == ["alert.firing", "alert.firing", "alert.resolved"]


def test_a_message_in_flight_is_leased_and_holds_no_transaction(box, receiver):
    box.add("firing")
    others = []

    def meanwhile():
        box.add("resolved")
        others.append(box.attempt())

    receiver.before_replying = meanwhile
    box.attempt()
    assert others == [False]


def test_a_message_is_given_up_in_the_end(api, box, receiver, monkeypatch):
    monkeypatch.setattr(outbox, "_WAITS_SECONDS", (1,))
    receiver.statuses = [500] * 3
    box.add("firing")
    assert [box.attempt(hours=1) for _ in range(3)] == [True, True, False]
    [delivery] = ok(api.get("/alerts/deliveries"))["items"]
    assert (delivery["status"], delivery["last_error"]) == (
        "failed",
        "The destination answered 500.",
    )


def test_an_attempt_ends_on_time_however_long_the_receiver_takes(api, box, receiver, monkeypatch):
    monkeypatch.setattr("demur.alerts.delivery._ATTEMPT_SECONDS", 0.05)
    over = threading.Event()
    receiver.before_replying = over.wait
    box.add("firing")
    box.attempt()
    over.set()
    [delivery] = ok(api.get("/alerts/deliveries"))["items"]
    assert (delivery["status"], delivery["last_error"]) == (
        "pending",
        "The destination could not be reached (TimeoutError).",
    )


def test_a_redirect_is_not_followed(api, allowing, receiver):
    receiver.statuses = [307]
    delivery = send_test(api, ok(add_destination(api, receiver.url)))
    assert (delivery["status"], receiver.requests.qsize()) == ("failed", 1)


def test_slack_gets_names_as_text(api, allowing, receiver):
    send_test(api, ok(add_destination(api, receiver.url, "slack", "<!channel> & co")))
    text = json.loads(receiver.take()[0])["text"]
    assert "&lt;!channel&gt; &amp; co" in text
    assert text.endswith("<https://demur.test/x/runs?project=default|See the runs>")


def test_this_machine_is_refused_unless_the_operator_allows_it(api, allowing, receiver):
    destination = ok(add_destination(api, receiver.url))
    allowing.alert_networks = []
    assert "DEMUR_ALERT_NETWORKS" in problems(add_destination(api, receiver.url))[0]
    assert "DEMUR_ALERT_NETWORKS" in send_test(api, destination)["last_error"]
    assert receiver.requests.empty()


def test_an_address_must_be_a_web_address(api):
    for url in (
        "",
        "ftp://a.test",
        "http://",
        "http://a.test:99999",
        "http://a.test:0",
        "http://u:p@a.test",
        "http://[",
    ):
        assert "url" in problems(add_destination(api, url))[0]


def test_the_page_shows_the_secret_once_and_tests_the_destination(api, allowing, receiver):
    form = {"name": "on-call", "kind": "webhook", "url": receiver.url}
    assert "whsec_" in api.http.post("/settings/alerts/destinations", data=form).text
    [listed] = ok(api.get("/alerts/destinations"))["items"]
    page = api.http.post("/settings/alerts/destinations/test", data={"id": listed["id"]}).text
    assert "The test was delivered." in page
    assert not any(secret in page + str(listed) for secret in ("whsec_", "/hook"))
