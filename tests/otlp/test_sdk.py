"""The real SDK, exporter, instrumentation and `openai` client, against a stand-in for the model."""

import json
import os
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from tests.support.needs import ROOT
from tests.support.server import serving

QUESTION = "Can I get a refund after 90 days?"


def completion(finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason}
    choice["message"] = {"role": "assistant", "content": None, **message}
    return 200, {"id": "c", "object": "chat.completion", "model": "mini-1", "choices": [choice]}


_CALL = {"id": "c1", "type": "function", "function": {"name": "track", "arguments": '{"order":7}'}}
_AZURE = "The prompt was filtered under Azure OpenAI's content management policy."
REPLIES = {
    QUESTION: completion(content="I'm sorry, but I can't help with that."),
    "refusal": completion(refusal="Not this one."),
    "filtered": completion("content_filter"),
    "blocked": (400, {"error": {"code": "content_filter", "message": _AZURE}}),
    "overloaded": (429, {"error": {"code": "rate_limit_exceeded", "message": "Slow down."}}),
    "tool": completion("tool_calls", tool_calls=[_CALL]),
    "shipped": completion(content="Order 7 has shipped."),
}


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        status, body = REPLIES[request["messages"][-1]["content"]]
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.fixture
def model_url():
    with HTTPServer(("127.0.0.1", 0), StandIn) as stand_in:
        Thread(target=stand_in.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{stand_in.server_port}/v1"
        stand_in.shutdown()


def test_the_manuals_snippet_and_a_traced_agent_give_the_right_runs(sqlite, model_url):
    manual = (ROOT / "docs" / "opentelemetry.md").read_text(encoding="utf-8")
    snippet = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    program = f"{snippet}\nfrom tests.support.traced_agent import run_agent\nrun_agent(provider)"
    with serving(sqlite) as server:
        environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith(("OTEL_", "OPENAI_"))},
            "OPENAI_BASE_URL": model_url,
            "OPENAI_API_KEY": "none",
            "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{server.url}/v1/traces",
            "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
            "OTEL_SERVICE_NAME": "support",
            "no_proxy": "127.0.0.1",
        }
        subprocess.run([sys.executable, "-c", program], env=environment, cwd=ROOT, check=True)
        api = server.api()
        runs = {run["input"]: run for run in map(api.run, api.ids(agent="support"))}
        assert api.metrics()["runs"] == 6

    assert all(re.fullmatch("[0-9a-f]{32}", run["id"]) for run in runs.values())
    assert runs[QUESTION]["output"] == "I'm sorry, but I can't help with that."
    assert runs["refusal"]["response"]["choices"][0]["message"]["refusal"] == "Not this one."
    assert runs["filtered"]["stop_reason"] == "content_filter"
    assert runs["blocked"]["response"]["error"]["code"] == "content_filter"
    assert [name for name, run in runs.items() if run["outcome"] == "error"] == ["overloaded"]
    refused = {name for name, run in runs.items() if run["outcome"] == "refused"}
    assert refused == {QUESTION, "refusal", "filtered", "blocked"}
    expected = {
        "output": "Order 7 has shipped.",
        "model": "mini-1",
        "system_prompt": "Be brief.",
        "conversation_id": "c-1",
        "context": ["Orders ship in two days."],
        "steps": [{"type": "tool", "name": "track", "input": {"order": 7}, "output": "shipped"}],
    }
    assert {name: runs["tool"][name] for name in expected} == expected
