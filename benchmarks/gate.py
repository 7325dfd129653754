"""What a call to the gate adds to a plain post of the same run, with no judge."""

import tempfile
import time
from statistics import median
from typing import Any

from fastapi.testclient import TestClient

from demur.server import create_app
from demur.settings import Settings

Times = dict[str, float]

CALLS, WARM_UP = 300, 20
_CONTEXT = [
    f"Parcels from depot {n} leave Rotterdam on 3 March 2026. Refunds of up to $1,250 are possible "
    f"within {30 + n} days, if the goods are unused and come back in the box in which they were "
    "sent. Our carrier collects them from your door, and we pay once they have been inspected."
    for n in range(5)
]
_SCHEMA = {"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]}


def _timed(http: TestClient, path: str, body: dict[str, Any]) -> tuple[Times, Any]:
    wall, cpu = time.perf_counter(), time.process_time()
    reply = http.post(f"/api/v1{path}", json=body).raise_for_status()
    return {"Wall": time.perf_counter() - wall, "CPU": time.process_time() - cpu}, reply.json()


def measure(http: TestClient, number: int) -> tuple[Times, Times]:
    """One call of each kind, back to back, so that both meet the same load."""
    run = {
        "question": f"Can I return order {number}?",
        "context": _CONTEXT,
        "confidence": 0.9,
        "steps": [{"name": "get_order", "output": {"total": 84.5, "status": "delivered"}}],
    }
    draft = '{"answer": "Yes: send it to Rotterdam within 30 days, and we refund $84.50."}'
    plain, _ = _timed(
        http, "/runs", run | {"id": f"p{number}", "output": draft, "outcome": "answered"}
    )
    sent = {"id": f"g{number}", "draft": draft, "schema": _SCHEMA, "min_confidence": 0.5}
    gated, decision = _timed(http, "/verify", run | sent)
    if [check["result"] for check in decision["checks"]].count("pass") != 4:
        raise RuntimeError(f"Not every model-free check ran: {decision}")
    return plain, gated


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        app = create_app(Settings(database=f"sqlite:///{folder}/demur.db", judge_url=""))
        with TestClient(app, base_url="http://localhost") as http:
            pairs = [measure(http, number) for number in range(WARM_UP + CALLS)][WARM_UP:]
    print(f"Medians of {CALLS} calls, in ms")
    for clock in ("Wall", "CPU"):
        plain, gated = (median(pair[side][clock] for pair in pairs) * 1000 for side in (0, 1))
        print(f"{clock}: /runs {plain:.1f}, /verify {gated:.1f}, added {gated - plain:.1f}")


if __name__ == "__main__":
    main()
