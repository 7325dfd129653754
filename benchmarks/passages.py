"""How often the sentence that Review outlines holds the answer, on SQuAD 2.0.

Usage: python -m benchmarks.passages DATA, where DATA holds squad2/dev-v2.0.json.
"""

import json
import random
import sys
from pathlib import Path
from typing import Any

from demur.review.passages import likeliest_sentence

QUESTIONS, SEED = 1000, 0


def measure(articles: list[Any], passages: int, seed: int = SEED) -> tuple[float, float]:
    """The shares with the right sentence, and with the right passage. No golden item helps."""
    rng = random.Random(seed)
    cases = [
        (each, paragraph["context"], article)
        for article in articles
        for paragraph in article["paragraphs"]
        for each in paragraph["qas"]
        if each["answers"]
    ]
    sentences = paragraphs = 0
    for asked, right, article in rng.sample(cases, QUESTIONS):
        others = [each["context"] for each in article["paragraphs"] if each["context"] != right]
        context = [right, *rng.sample(others, passages - 1)]
        rng.shuffle(context)
        found = likeliest_sentence(context, asked["question"])
        if found and context[found.passage] == right:
            paragraphs += 1
            sentences += any(answer["text"] in found.text for answer in asked["answers"])
    return sentences / QUESTIONS, paragraphs / QUESTIONS


if __name__ == "__main__":
    squad = json.loads((Path(sys.argv[1]) / "squad2/dev-v2.0.json").read_bytes())["data"]
    for size in (3, 15):
        sentence, passage = measure(squad, size)
        print(f"Among {size} paragraphs: the sentence {sentence:.1%}, its passage {passage:.1%}")
