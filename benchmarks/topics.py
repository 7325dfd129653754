"""Scores topics against known subjects: `python benchmarks/topics.py DATA`.

Unlabelled refusals are posted and placed as a server would do it. DATA holds `banking77/train.csv`
(PolyAI, CC BY 4.0) and `squad2/dev-v2.0.json` (Rajpurkar and others, CC BY-SA 4.0).
"""

import argparse
import csv
import json
import random
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from demur.formats.json_records import Record
from demur.runs.ingest import ingest
from demur.settings import Settings
from demur.storage.store import Store
from demur.storage.tables import runs
from demur.topics.worker import catch_up

SUBJECTS, QUESTIONS_EACH = 25, 30
Questions = dict[str, list[str]]


def banking(data: Path) -> Questions:
    found = defaultdict(list)
    with (data / "banking77/train.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            found[row["category"]].append(row["text"])
    return found


def squad(data: Path) -> Questions:
    articles = json.loads((data / "squad2/dev-v2.0.json").read_bytes())["data"]
    return {
        article["title"]: [qa["question"] for each in article["paragraphs"] for qa in each["qas"]]
        for article in articles
    }


def b_cubed(found: Sequence[object], true: Sequence[str]) -> tuple[float, float, float]:
    """Precision, recall and F."""
    both, sizes, true_sizes = Counter(zip(found, true, strict=True)), Counter(found), Counter(true)
    precision = sum(n * n / sizes[topic] for (topic, _), n in both.items()) / len(true)
    recall = sum(n * n / true_sizes[subject] for (_, subject), n in both.items()) / len(true)
    return precision, recall, 2 * precision * recall / (precision + recall)


def place(questions: Sequence[str], batch: int, settings: Settings) -> tuple[list[object], float]:
    """Each question's topic, and the processor time taken. One with no topic stands alone."""
    seconds = 0.0
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Store.open(f"sqlite:///{folder}/demur.db")) as store,
    ):
        for at in range(0, len(questions), batch):
            posted = [{"input": each, "outcome": "refused"} for each in questions[at : at + batch]]
            ingest(store.project(), [Record(run) for run in posted], settings)
            start = time.process_time()
            catch_up(store.project(), settings)
            seconds += time.process_time() - start
        with store.project().read() as tx:
            rows = tx.rows(sa.select(runs.c.id, runs.c.topic_id).order_by(runs.c.id))
    return [topic or -key for key, topic in rows], seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    data, seeds = (options := parser.parse_args()).data, options.seeds
    model, words, whole = Settings(), Settings(embedding_model="none"), SUBJECTS * QUESTIONS_EACH
    for name, subjects, batch, settings in (
        ("banking77, at once", banking(data), whole, model),
        ("banking77, ten at a time", banking(data), 10, model),
        ("banking77, shared words", banking(data), whole, words),
        ("SQuAD, by article", squad(data), whole, model),
    ):
        for rng in map(random.Random, range(seeds)):
            chosen = rng.sample(sorted(subjects), SUBJECTS)
            asked = [
                (q, each) for each in chosen for q in rng.sample(subjects[each], QUESTIONS_EACH)
            ]
            rng.shuffle(asked)
            found, seconds = place([question for question, _ in asked], batch, settings)
            precision, recall, f = b_cubed(found, [subject for _, subject in asked])
            scores = f"precision {precision:.2f}, recall {recall:.2f}, F {f:.2f}"
            print(f"{name}: {scores}; {1000 * seconds / whole:.1f} ms a refusal", flush=True)


if __name__ == "__main__":
    main()
