"""A long trace is assembled when its parents have arrived, or when it has gone quiet."""

import json
import random
from datetime import timedelta
from unittest.mock import patch

import pytest
import sqlalchemy as sa

from demur.formats import payloads
from demur.otlp import traces
from demur.rules.instants import now
from demur.settings import Settings
from demur.storage.tables import runs, span_batches
from tests.support.api import ok, refusal
from tests.support.kept import tables_holding
from tests.support.recount import assert_consistent
from tests.support.spans import TRACE, as_json, llm, send, span

ROOT = span(1, "AGENT", {"input.value": "Where is my order?"})
CALLS = [llm(2), *(span(n, "TOOL", {"tool.name": f"tool-{n}"}) for n in range(3, 40))]
LAST = llm(40, reply="In Leeds.", attributes={"user.id": "u"})


def send_in_tens(api, spans):
    for first in range(0, len(spans), 10):
        send(api, *spans[first : first + 10])


def shown(api):
    return api.run(TRACE) | {"received_at": None}


def values(store, column):
    with store.read() as session:
        return session.scalars(sa.select(column)).all()


def work(store, seconds_later):
    """Assembles the traces that are quiet by then, and returns how many there were."""
    then, done = now() + timedelta(seconds=seconds_later), 0
    with patch.object(traces, "now", lambda: then):
        while traces.assemble_next(store, Settings()):
            done += 1
    return done


def test_the_run_is_the_same_in_any_order_as_soon_as_the_last_span_is_in(api, store):
    spans = [*CALLS, LAST, ROOT]
    send(api, *spans)
    whole = shown(api)
    for order in (random.Random(0).sample(spans, len(spans)), spans[::-1], spans):
        ok(api.delete(f"/runs/{TRACE}"))
        send_in_tens(api, order)
        assert (shown(api), values(store, span_batches.c.waiting)) == (whole, [False])
    # Of the four requests, the third waited.
    assert values(store, runs.c.revision) == [3]
    assert work(store, 20) == 0
    assert_consistent(store)


def test_only_the_first_and_last_prompts_are_read_for_the_results_of_untraced_calls():
    def turn(n):
        call = {"type": "tool_call", "id": f"c{n}", "name": "search"}
        results = [
            {"role": "tool", "tool_call_id": f"c{k}", "content": f"r{k}"} for k in range(2, n)
        ]
        said = {
            "gen_ai.input.messages": [{"role": "user", "content": "Where?"}, *results],
            "gen_ai.output.messages": [
                {"role": "assistant", "parts": [call] if n < 9 else "Leeds."}
            ],
        }
        return span(n, "chat", {name: json.dumps(messages) for name, messages in said.items()})

    with patch.object(payloads, "parse_json", wraps=payloads.parse_json) as parse:
        run = traces.assemble(map(turn, range(2, 10)))
    assert [step["output"] for step in run["steps"]] == [f"r{k}" for k in range(2, 9)]
    assert sum("Where?" in call.args[0] for call in parse.call_args_list) == 2


def test_a_trace_whose_root_never_comes_is_assembled_once_it_is_quiet(api, store):
    send_in_tens(api, CALLS)
    send(api, llm(40, reply="Replaced."))
    with patch("demur.otlp.stored_spans.now", lambda: now() + timedelta(seconds=100)):
        send(api, LAST, span(41, "TOOL"))
    assert (work(store, 0), work(store, 110), api.run(TRACE)["output"]) == (0, 0, "No.")
    assert (work(store, 120), api.run(TRACE)["output"]) == (1, "In Leeds.")
    assert tables_holding(store, "replaced") == set()
    assert_consistent(store)


def test_a_parent_in_another_process_is_not_waited_for(api):
    send_in_tens(api, [*CALLS, LAST])
    request = as_json([ROOT])
    [sent] = request["resourceSpans"][0]["scopeSpans"][0]["spans"]
    sent |= {"parentSpanId": "f" * 16, "flags": 0x301}
    ok(api.http.post("/v1/traces", json=request))
    assert api.run(TRACE)["output"] == "In Leeds."


@pytest.mark.parametrize("meanwhile", ["span", "erasure"])
def test_a_trace_that_changes_while_it_is_being_assembled_is_assembled_again(api, store, meanwhile):
    send(api, llm(2, attributes={"user.id": "u"}))
    changes = {
        "span": lambda: send(api, llm(3, reply="Later.")),
        "erasure": lambda: ok(api.post("/erasures", {"user_id": "u"})),
    }
    pending, assemble = [changes[meanwhile]], traces.assemble

    def interrupted(spans):
        if pending:
            pending.pop()()
        return assemble(spans)

    with patch.object(traces, "assemble", interrupted):
        send(api, ROOT)
    run = api.run(TRACE)
    assert (run["input"], run["output"], run["user_id"]) == (
        "Where is my order?",
        *{"span": ("Later.", "u"), "erasure": (None, None)}[meanwhile],
    )
    assert_consistent(store)


def test_erasure_reaches_spans_that_are_waiting(api, store):
    send_in_tens(api, [*CALLS, LAST])
    assert tables_holding(store, "leeds") == {"span_batch"}
    assert ok(api.post("/erasures", {"user_id": "u"}))["runs"] == 1
    assert (work(store, 20), api.ids(), tables_holding(store, "leeds")) == (0, [], set())


@pytest.mark.parametrize("since", ["labelled", "posted"])
def test_waiting_spans_alter_no_run_that_was_labelled_or_posted_since(api, store, since):
    send_in_tens(api, [*CALLS[since == "posted" :], LAST])
    if since == "posted":
        api.add_runs(refusal(TRACE))
    else:
        api.label(TRACE, "unsure")
    before = shown(api)
    assert (work(store, 20), shown(api)) == (1, before)
    assert values(store, span_batches.c.waiting) == [False]
