"""Traffic for topics, with dates counted back from today."""

from datetime import timedelta
from itertools import count

from demur.rules.instants import now
from demur.topics.worker import catch_up
from tests.support.api import answer, ok, refusal

_IDS = count()


def days_ago(days):
    return (now() - timedelta(days=days)).isoformat()


def add_days(api, days, answers=0, **questions):
    """On each of those days ago, that many answers, and `{"question": refusals}` by new users."""
    runs = []
    for day in days:
        at = days_ago(day + 0.01)
        runs += [answer(f"a{next(_IDS)}", "Hello", started_at=at) for _ in range(answers)]
        for question, refusals in questions.items():
            ids = [f"r{next(_IDS)}" for _ in range(refusals)]
            runs += [refusal(each, question, started_at=at, user_id=each) for each in ids]
    api.add_runs(*runs)
    place(api)


def place(api):
    state = api.http.app.state
    catch_up(state.store.project(), state.settings)


def topic_of(api, question):
    [key] = [row["id"] for row in ok(api.get("/topics"))["items"] if row["title"] == question]
    return key


def mark_fixed(api, question, days):
    ok(api.patch(f"/topics/{topic_of(api, question)}", {"fixed_at": days_ago(days)}))
