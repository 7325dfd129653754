"""Talking to a server. Any error status raises, so no figure can come from a refused request."""

import json
from collections.abc import Iterable

import httpx2

JSON = {"Content-Type": "application/json"}
PROTOBUF = {"Content-Type": "application/x-protobuf"}


def connect(port: int, project: str = "default") -> httpx2.Client:
    def raise_on_error(response: httpx2.Response) -> None:
        if not response.is_success:
            raise RuntimeError(f"{response.url}: {response.status_code} {response.read()[:300]!r}")

    return httpx2.Client(
        base_url=f"http://127.0.0.1:{port}",
        params={"project": project},
        timeout=None,
        trust_env=False,
        event_hooks={"response": [raise_on_error]},
    )


def post_runs(http: httpx2.Client, batches: Iterable[object]) -> None:
    for batch in batches:
        http.post("/api/v1/runs", content=json.dumps(batch), headers=JSON)


def post_traces(http: httpx2.Client, bodies: Iterable[bytes]) -> None:
    for body in bodies:
        http.post("/v1/traces", content=body, headers=PROTOBUF)


def post_golden_items(http: httpx2.Client, items: object) -> None:
    http.post("/api/v1/golden-sets/speed/items", json=items)


def count_runs(http: httpx2.Client) -> int:
    return int(http.get("/api/v1/metrics").json()["runs"])


def expect(what: str, found: int, expected: int) -> None:
    """Work counts only if its result can be seen."""
    if found != expected:
        raise RuntimeError(f"Expected {expected:,} {what}, and found {found:,}")
