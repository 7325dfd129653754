"""How often the right golden item is suggested: `python benchmarks/similar_items.py [DATA]`.

Each of banking77's intents is an item, with wordings drawn from `train.csv`. The questions of
`test.csv` are posted as refusals, and a real demur is asked for each one's similar items.
"""

import csv
import random
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from fastapi.testclient import TestClient

from demur.server import create_app
from demur.settings import DEFAULT_EMBEDDING_MODEL, Settings

_WORDINGS = 3


def read(path: Path) -> list[tuple[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return [(row["text"], row["category"]) for row in csv.DictReader(file)]


def golden_items(data: Path) -> list[dict[str, object]]:
    by_intent = defaultdict(list)
    for text, intent in read(data / "train.csv"):
        by_intent[intent].append(text)
    rng = random.Random(0)
    drawn = {intent: rng.sample(texts, _WORDINGS) for intent, texts in by_intent.items()}
    return [
        {"id": intent, "question": first, "wordings": rest, "answerable": True}
        for intent, (first, *rest) in drawn.items()
    ]


def score(data: Path, model: str) -> None:
    traffic = read(data / "test.csv")
    runs = [{"id": n, "input": text, "outcome": "refused"} for n, (text, _) in enumerate(traffic)]
    with tempfile.TemporaryDirectory() as folder:
        app = create_app(Settings(database=f"sqlite:///{folder}/demur.db", embedding_model=model))
        with TestClient(app, base_url="http://localhost/api/v1") as http:
            http.post("/golden-sets/bank/items", json=golden_items(data)).raise_for_status()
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
    for name in (DEFAULT_EMBEDDING_MODEL, "none"):
        score(Path(sys.argv[1] if sys.argv[1:] else "../shared/data") / "banking77", name)
