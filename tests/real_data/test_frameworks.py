"""What real frameworks and providers wrote, replayed through the routes that take it."""

import json

import pytest

from tests.support.api import ok
from tests.support.needs import SHARED_DATA

INPUTS = SHARED_DATA.parent / "inputs"
pytestmark = pytest.mark.skipif(not INPUTS.is_dir(), reason="needs the recorded inputs")


def cases(name):
    return [json.loads(line) for line in (INPUTS / name).read_text("utf-8").splitlines()]


def faults(run, expected):
    def holds(name, value):
        found = run[name.removesuffix("_has")]
        return value in str(found) if name.endswith("_has") else found == value

    return {n: run[n.removesuffix("_has")] for n, v in expected.items() if not holds(n, v)}


def test_each_frameworks_trace_makes_the_right_run(api):
    found = {}
    for case in cases("traces.jsonl"):
        assert ok(api.http.post("/v1/traces", json=case["otlp"])) == {}
        found[case["name"]] = faults(api.run(case["trace_id"]), case["expect"])
    assert found
    assert {name: wrong for name, wrong in found.items() if wrong} == {}


def test_each_posted_run_is_read_right(api):
    listed = cases("runs.jsonl")
    api.add_runs(*(case["run"] for case in listed))
    found = {c["run"]["id"]: faults(api.run(c["run"]["id"]), c["expect"]) for c in listed}
    assert found
    assert {name: wrong for name, wrong in found.items() if wrong} == {}
