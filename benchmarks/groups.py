"""How much of the refusals Groups covers, and how pure the groups are, on BANKING77.

Usage: python benchmarks/groups.py DATA, where DATA holds banking77/train.csv and test.csv.
"""

import csv
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from fastapi.testclient import TestClient

from demur.server import create_app
from demur.settings import Settings

INTENTS, WORDINGS, SEED = 25, 3, 11
Questions = dict[str, list[str]]


def _read(path: Path) -> Questions:
    by_intent = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            by_intent[row["category"]].append(row["text"])
    return by_intent


def _report(http: TestClient, title: str, intent_of: dict[str, str]) -> None:
    while (status := http.get("/api/v1/embeddings").json())["model"] and status["waiting"]:
        if status.get("problem"):
            sys.exit(status["problem"])
        time.sleep(0.5)
    waiting = http.get("/api/v1/runs", params={"verdict": "none"}).json()["total"]
    started = time.process_time()
    groups = http.get("/api/v1/queue/groups").raise_for_status().json()["items"]
    seconds = time.process_time() - started
    members = pure = 0
    for group in groups:
        intents = Counter(intent_of[run["id"]] for run in group["runs"])
        members += intents.total()
        pure += intents[group["item"]["id"]] if group["item"] else max(intents.values())
    print(
        f"{title}: {len(groups)} groups cover {members / waiting:.0%} of {waiting}; "
        f"{pure / members:.0%} share their group's intent; {seconds:.2f} s of CPU"
    )


def measure(train: Questions, test: Questions, model: str) -> None:
    rng = random.Random(SEED)
    intents = rng.sample(sorted(test), INTENTS)
    asked = [(intent, text) for intent in intents for text in test[intent]]
    rng.shuffle(asked)
    intent_of = {f"r{n}": intent for n, (intent, _) in enumerate(asked)}
    runs = [{"id": f"r{n}", "input": q, "outcome": "refused"} for n, (_, q) in enumerate(asked)]
    items = []
    for intent in intents:
        question, *wordings = rng.sample(train[intent], WORDINGS)
        items.append({"id": intent, "question": question, "wordings": wordings, "answerable": True})
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(database=f"sqlite:///{folder}/demur.db", embedding_model=model)
        with TestClient(create_app(settings), base_url="http://localhost") as http:
            http.post("/api/v1/runs", json=runs).raise_for_status()
            _report(http, f"{model}, no golden set", intent_of)
            http.post("/api/v1/golden-sets/main/items", json=items).raise_for_status()
            _report(http, f"{model}, an item an intent", intent_of)


if __name__ == "__main__":
    data = Path(sys.argv[1]) / "banking77"
    for each_model in (Settings().embedding_model, "none"):
        measure(_read(data / "train.csv"), _read(data / "test.csv"), each_model)
