"""How often the right golden item is suggested.

Usage: python -m benchmarks.similar_items DATA [banking77 | squad2]

Each intent is an item. Its other questions are posted as refusals, and a real demur is asked for
each one's similar items.
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from fastapi.testclient import TestClient

from benchmarks.intents import DATA_SETS, Intents
from demur.server import create_app
from demur.settings import DEFAULT_EMBEDDING_MODEL, Settings


def golden_items(intents: Intents) -> list[dict[str, object]]:
    rng = random.Random(0)
    drawn = {intent: rng.sample(its, intents.wordings) for intent, its in intents.known.items()}
    return [
        {"id": intent, "question": first, "wordings": rest, "answerable": True}
        for intent, (first, *rest) in drawn.items()
    ]


def score(intents: Intents, model: str) -> None:
    traffic = [(text, intent) for intent, texts in intents.asked.items() for text in texts]
    runs = [{"id": n, "input": text, "outcome": "refused"} for n, (text, _) in enumerate(traffic)]
    with tempfile.TemporaryDirectory() as folder:
        app = create_app(Settings(database=f"sqlite:///{folder}/demur.db", embedding_model=model))
        with TestClient(app, base_url="http://localhost/api/v1") as http:
            http.post("/golden-sets/main/items", json=golden_items(intents)).raise_for_status()
            http.post("/runs", json=runs).raise_for_status()
            while (status := http.get("/embeddings").json())["waiting"]:
                if status["problem"]:
                    sys.exit(status["problem"])
                time.sleep(1)
            first = among_three = 0
            for n, (_, intent) in enumerate(traffic):
                ids = [each["id"] for each in http.get(f"/runs/{n}/similar-items").json()["items"]]
                first += ids[:1] == [intent]
                among_three += intent in ids
    print(f"{model}: first {first / len(runs):.1%}, among three {among_three / len(runs):.1%}")


if __name__ == "__main__":
    for data_set in sys.argv[2:] or DATA_SETS:
        print(data_set)
        for name in (DEFAULT_EMBEDDING_MODEL, "none"):
            score(DATA_SETS[data_set](Path(sys.argv[1])), name)
