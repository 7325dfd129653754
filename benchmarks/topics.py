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
from statistics import fmean
from typing import Any, NamedTuple

import sqlalchemy as sa

from demur.formats.json_records import Record
from demur.rules.filters import RunFilters
from demur.runs.ingest import ingest
from demur.settings import Settings
from demur.storage.store import Store
from demur.storage.tables import runs
from demur.topics.ranking import TopicRow, list_topics
from demur.topics.worker import catch_up

SUBJECTS, QUESTIONS_EACH = 25, 30
# The month: refusals for each intent that lacks an article, and for each of the others.
GAPS, OTHERS, USERS = (160, 110, 80, 60, 40), 12, 1500
Questions = dict[str, list[str]]


class Placed(NamedTuple):
    # For each refusal. One with no topic stands alone.
    topics: list[int]
    first: TopicRow
    seconds: float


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


def squad_paragraphs(data: Path) -> Questions:
    """Each article's first paragraph with eight questions: about as much as one help page holds."""
    articles = json.loads((data / "squad2/dev-v2.0.json").read_bytes())["data"]
    return {
        article["title"]: [qa["question"] for qa in paragraph["qas"]]
        for article in articles
        for paragraph in [next(each for each in article["paragraphs"] if len(each["qas"]) >= 8)]
    }


def b_cubed(found: Sequence[object], true: Sequence[str]) -> tuple[float, float, float]:
    """Precision, recall and F."""
    both, sizes, true_sizes = Counter(zip(found, true, strict=True)), Counter(found), Counter(true)
    precision = sum(n * n / sizes[topic] for (topic, _), n in both.items()) / len(true)
    recall = sum(n * n / true_sizes[subject] for (_, subject), n in both.items()) / len(true)
    return precision, recall, 2 * precision * recall / (precision + recall)


def place(posted: Sequence[dict[str, Any]], batch: int, settings: Settings) -> Placed:
    seconds = 0.0
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Store.open(f"sqlite:///{folder}/demur.db")) as store,
    ):
        for at in range(0, len(posted), batch):
            records = [Record(run | {"outcome": "refused"}) for run in posted[at : at + batch]]
            ingest(store.project(), records, settings)
            start = time.process_time()
            catch_up(store.project(), settings)
            seconds += time.process_time() - start
        with store.project().read() as tx:
            rows = tx.rows(sa.select(runs.c.id, runs.c.topic_id).order_by(runs.c.id))
            [first] = list_topics(tx, RunFilters(), 1).items
    return Placed([topic or -key for key, topic in rows], first, seconds)


def draw(rng: random.Random, subjects: Questions, sizes: dict[str, int]) -> list[tuple[str, str]]:
    """Questions with their subjects, in a random order."""
    asked = [
        (question, subject)
        for subject, size in sizes.items()
        for question in rng.sample(subjects[subject], min(size, len(subjects[subject])))
    ]
    return rng.sample(asked, len(asked))


def score(subjects: Questions, batch: int, settings: Settings, seed: int) -> tuple[float, ...]:
    """Precision, recall, F, and milliseconds a refusal."""
    rng = random.Random(seed)
    chosen = rng.sample(sorted(subjects), SUBJECTS)
    asked = draw(rng, subjects, dict.fromkeys(chosen, QUESTIONS_EACH))
    placed = place([{"input": question} for question, _ in asked], batch, settings)
    scores = b_cubed(placed.topics, [subject for _, subject in asked])
    return *scores, 1000 * placed.seconds / len(asked)


def month(subjects: Questions, seed: int) -> str:
    """A month's refusals, a day's at a time: a few intents lack an article, and all have some."""
    rng = random.Random(seed)
    common = sorted(name for name, questions in subjects.items() if len(questions) >= GAPS[0])
    gaps = rng.sample(common, len(GAPS))
    asked = draw(
        rng, subjects, dict.fromkeys(subjects, OTHERS) | dict(zip(gaps, GAPS, strict=True))
    )
    posted = [{"input": question, "user_id": f"u{rng.randrange(USERS)}"} for question, _ in asked]
    placed = place(posted, len(posted) // 30, Settings())
    theirs = [n for n, (_, subject) in enumerate(asked) if subject == gaps[0]]
    inside = sum(placed.topics[n] == placed.first.id for n in theirs)
    return (
        f"{gaps[0]}, {len({posted[n]['user_id'] for n in theirs})} users: the first row has "
        f"{inside} of its {len(theirs)} refusals, {placed.first.refusals - inside} others, "
        f"and {placed.first.users} users"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    data, seeds = (options := parser.parse_args()).data, range(options.seeds)
    model, words, whole = Settings(), Settings(embedding_model="none"), SUBJECTS * QUESTIONS_EACH
    for seed in seeds:
        print(month(banking(data), seed), flush=True)
    for name, subjects, batch, settings in (
        ("banking77, at once", banking(data), whole, model),
        ("banking77, ten at a time", banking(data), 10, model),
        ("SQuAD by paragraph, ten at a time", squad_paragraphs(data), 10, model),
        ("SQuAD by article, at once", squad(data), whole, model),
        ("SQuAD by article, ten at a time", squad(data), 10, model),
        ("banking77, shared words", banking(data), whole, words),
    ):
        scores = [score(subjects, batch, settings, seed) for seed in seeds]
        precision, recall, f, cost = map(fmean, zip(*scores, strict=True))
        means = f"precision {precision:.2f}, recall {recall:.2f}, F {f:.2f}"
        print(f"{name}: {means}; {cost:.1f} ms a refusal", flush=True)


if __name__ == "__main__":
    main()
