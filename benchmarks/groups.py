"""How much of the refusals Groups covers, and how pure the groups are.

Usage: python -m benchmarks.groups DATA [banking77 | squad2]
"""

import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from fastapi.testclient import TestClient

from benchmarks.intents import DATA_SETS, Intents
from demur.server import create_app
from demur.settings import Settings

SEED = 11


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


def measure(questions: Intents, model: str) -> None:
    rng = random.Random(SEED)
    train, test = questions.known, questions.asked
    # Where an intent has few questions, all are needed as refusals, and none is left for an item.
    has_items = min(map(len, test.values())) > 1
    if not has_items:
        test = {intent: [*train[intent], *its] for intent, its in test.items()}
    intents = rng.sample(sorted(test), questions.in_a_sample)
    asked = [(intent, text) for intent in intents for text in test[intent]]
    rng.shuffle(asked)
    intent_of = {f"r{n}": intent for n, (intent, _) in enumerate(asked)}
    runs = [{"id": f"r{n}", "input": q, "outcome": "refused"} for n, (_, q) in enumerate(asked)]
    items = []
    for intent in intents:
        question, *wordings = rng.sample(train[intent], questions.wordings)
        items.append({"id": intent, "question": question, "wordings": wordings, "answerable": True})
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(database=f"sqlite:///{folder}/demur.db", embedding_model=model)
        with TestClient(create_app(settings), base_url="http://localhost") as http:
            http.post("/api/v1/runs", json=runs).raise_for_status()
            _report(http, f"{model}, no golden set", intent_of)
            if has_items:
                http.post("/api/v1/golden-sets/main/items", json=items).raise_for_status()
                _report(http, f"{model}, an item an intent", intent_of)


if __name__ == "__main__":
    for data_set in sys.argv[2:] or DATA_SETS:
        print(data_set)
        for each_model in (Settings().embedding_model, "none"):
            measure(DATA_SETS[data_set](Path(sys.argv[1])), each_model)
