"""Schemathesis makes requests, valid and not, from demur's own OpenAPI document."""

from collections import Counter
from contextlib import closing

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable

from tests.support.api import ok
from tests.support.needs import thorough
from tests.support.receiver import receiving
from tests.support.server import serving
from tests.upgrades.answers import opened
from tests.upgrades.everything import add_reviewed_runs

# It is the one route that takes an address to send to, and the fuzzer must never supply one.
_NEVER = "POST /api/v1/alerts/destinations"
_A_FEW = (
    "GET /api/v1/runs",
    "POST /api/v1/runs",
    "POST /api/v1/runs/{id}/labels",
)
# A random name would never get past a 404.
_EXISTING = {
    "/runs/{id}": {"id": ["full", "try-2", "disputed", "sealed", "q-1"]},
    "/golden-sets/{name}": {"name": ["main"], "id": ["g-return", "g-gone"]},
    "/findings/{id}": {"id": [1]},
    "/alerts/": {"id": [1]},
}


@schemathesis.serializer("application/x-ndjson", "text/csv", "application/x-protobuf")
def _as_bytes(_context, value):
    raw = getattr(value, "data", value)
    return raw if isinstance(raw, bytes) else str(raw).encode(errors="surrogatepass")


@pytest.fixture
def fuzzed(database):
    with opened(database) as api:
        add_reviewed_runs(api)
    with (
        receiving() as receiver,
        serving(database, env={"DEMUR_ALERT_NETWORKS": "127.0.0.1/32"}) as server,
    ):
        hook = {"name": "mock", "kind": "webhook", "url": receiver.url}
        ok(server.api().post("/alerts/destinations", hook))
        yield server


@pytest.mark.parametrize(
    ("kind", "examples", "only"),
    [("sqlite", 5, _A_FEW), thorough("sqlite", 20, None), thorough("postgres", 40, None)],
)
def test_no_request_gives_a_server_error(fuzzed, examples, only):
    document = ok(fuzzed.api().http.get("/openapi.json"))
    # A run's `trace_url` is shown as a link and never fetched. Destinations are not fuzzed.
    assert _models_with_an_address(document) == ["PostedRun", "NewDestination"]
    operations = [
        each.ok() for each in schemathesis.openapi.from_dict(document).get_all_operations()
    ]
    chosen = [op for op in operations if op.label != _NEVER and (not only or op.label in only)]
    statuses, failures = Counter(), {}
    with closing(requests.Session()) as session:
        session.trust_env = False

        def send(case):
            reply = case.call(fuzzed.url, session, allow_redirects=False, timeout=120)
            statuses[reply.status_code] += 1
            if reply.status_code >= 500:
                failures.setdefault(case.operation.label, (reply.request.url, case.body))

        # Reads come first and deletions last, so that each meets the data.
        for operation in sorted(chosen, key=lambda op: (op.method == "delete", op.method != "get")):
            for mode in schemathesis.GenerationMode:
                _try(operation, mode, examples, send)
    print(f"{len(chosen)} operations: {dict(statuses)}")
    assert failures == {}
    assert min(statuses[200], statuses[422]) >= len(chosen)


def _models_with_an_address(document):
    schemas = document["components"]["schemas"]
    text = str([op.get("requestBody") for ops in document["paths"].values() for op in ops.values()])
    bodies = [name for name in schemas if f"/{name}'" in text]
    return [
        name
        for name in bodies
        if any("url" in field for field in schemas[name].get("properties", ()))
    ]


def _try(operation, mode, examples, send):
    existing = next((names for part, names in _EXISTING.items() if part in operation.path), {})

    @settings(
        max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(operation.as_strategy(mode), st.randoms(use_true_random=True))
    def each_case(case, random):
        if random.random() < 0.8:
            (case.query or {}).pop("project", None)
            for name in (case.path_parameters or {}).keys() & existing.keys():
                case.path_parameters[name] = random.choice(existing[name])
        if case.query and random.random() < 0.6:
            # Among twenty random filters one is always refused, and the rest are never used.
            needed = {p.name for p in operation.query if p.is_required}
            kept = needed | set(random.sample(sorted(case.query), min(2, len(case.query))))
            case.query = {name: value for name, value in case.query.items() if name in kept}
        send(case)

    try:
        each_case()
    except (Unsatisfiable, schemathesis.core.control.SkipTest):
        assert mode.is_negative, operation.label  # Some routes have no input that could be wrong.
