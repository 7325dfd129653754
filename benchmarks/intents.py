"""Public questions, sorted by what they ask."""

import csv
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from demur.rules.text import fold, fold_question

Questions = dict[str, list[str]]


@dataclass(frozen=True)
class Intents:
    # For each intent: the questions that a golden item may be written with, and those that arrive.
    known: Questions
    asked: Questions
    wordings: int
    # How many intents make about a thousand refusals.
    in_a_sample: int


def banking77(data: Path) -> Intents:
    def read(name: str) -> Questions:
        by_intent = defaultdict(list)
        with (data / "banking77" / name).open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                by_intent[row["category"]].append(row["text"])
        return by_intent

    return Intents(read("train.csv"), read("test.csv"), wordings=3, in_a_sample=25)


def squad2(data: Path) -> Intents:
    """Questions about one paragraph that have one answer are taken to ask the same thing."""
    by_answer: defaultdict[str, dict[str, str]] = defaultdict(dict)
    articles = json.loads((data / "squad2/dev-v2.0.json").read_bytes())["data"]
    for n, paragraph in enumerate(each for its in articles for each in its["paragraphs"]):
        for each in (each for each in paragraph["qas"] if each["answers"]):
            wordings = by_answer[f"{n} {fold(each['answers'][0]['text'])}"]
            wordings[fold_question(each["question"])] = each["question"]
    repeated = [list(its.values()) for its in by_answer.values() if len(its) > 1]
    known = {str(n): its[:1] for n, its in enumerate(repeated)}
    asked = {str(n): its[1:] for n, its in enumerate(repeated)}
    return Intents(known, asked, wordings=1, in_a_sample=len(repeated))


DATA_SETS = {"banking77": banking77, "squad2": squad2}
