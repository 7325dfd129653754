import json
from datetime import timedelta

import pytest

from demur.alerts.delivery import Sender
from demur.alerts.outbox import deliver_next
from demur.alerts.scheduler import evaluate_next
from demur.rules.instants import now
from tests.support.api import ok, problems, refusal
from tests.support.fixes import add_days, days_ago, mark_fixed, place, topic_of
from tests.support.html import visible_text

PASSCODE, PARCEL, FEES = "I forgot my passcode", "Where is my parcel?", "Why the exchange fee?"


@pytest.fixture
def add_rule(api, allowing, receiver):
    new = {"name": "team", "kind": "webhook", "url": receiver.url}
    destination = ok(api.post("/alerts/destinations", new))["id"]
    return lambda kind, **more: api.post(
        "/alerts/rules", {"kind": kind, "destination_id": destination, **more}
    )


@pytest.fixture
def received(store, allowing, receiver):
    """The messages that arrive when the rules next look."""
    at = now()

    def received(**later):
        nonlocal at
        at += timedelta(minutes=2, **later)
        evaluate_next(store, allowing, at)
        messages = []
        while deliver_next(store, Sender(allowing.alert_networks), at):
            messages.append(json.loads(receiver.take()[0]))
        return messages

    return received


def test_a_fix_that_does_not_hold_fires_once_and_resolves_when_reopened(api, add_rule, received):
    ok(add_rule("regression"))
    add_days(api, range(14, 21), answers=10, **{PASSCODE: 6})
    add_days(api, range(5, 14), answers=16)
    mark_fixed(api, PASSCODE, 14)
    assert received() == []
    add_days(api, range(5), answers=10, **{PASSCODE: 6})
    [fired], topic = received(), topic_of(api, PASSCODE)
    assert fired["data"]["text"].startswith(f"“{PASSCODE}”\n")
    assert "It came back" in fired["data"]["text"]
    assert fired["data"]["url"].startswith(f"https://demur.test/x/fixes/{topic}?")
    assert PASSCODE not in api.get("/alerts/deliveries").text
    assert received() == []
    ok(api.patch(f"/topics/{topic}", {"status": "open"}))
    assert [each["type"] for each in received()] == ["alert.resolved"]


def test_only_a_new_topic_with_many_people_fires(api, add_rule, received):
    assert "must be live" in problems(add_rule("new_topic", source="eval"))[0]
    ok(add_rule("new_topic"))
    add_days(api, range(3), answers=10, **{PASSCODE: 5})
    assert received() == [], "with no earlier traffic, nothing is new"
    add_days(api, range(3, 14), answers=10, **{PASSCODE: 5})
    api.add_runs(*(refusal(n, FEES, user_id="one", started_at=days_ago(1)) for n in range(15)))
    place(api)
    assert received() == [], "one topic is old, and the other is one person's"
    add_days(api, range(3), **{PARCEL: 4})
    [fired] = received()
    assert fired["data"]["subject"] == str(topic_of(api, PARCEL))
    assert "12 people were refused" in fired["data"]["text"]
    assert received() == []
    assert [each["type"] for each in received(days=4)] == ["alert.resolved"]


def test_the_digest_is_sent_at_once_and_then_weekly(api, add_rule, received):
    add_days(api, range(3), answers=2, **{PASSCODE: 2})
    ok(add_rule("weekly_digest"))
    [first] = received()
    assert first["type"] == "alert.digest"
    assert f"[{PASSCODE}](https://demur.test/x/fixes/" in first["data"]["markdown"]
    assert PASSCODE in first["data"]["text"]
    assert PASSCODE not in api.get("/alerts/deliveries").text
    assert "The next is due on Monday" in visible_text(api.page("/settings/alerts"))
    assert received(hours=7) == []
    assert len(received(days=7, hours=2)) == 1
    assert received() == []
