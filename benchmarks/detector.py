"""Scores the text detector on XSTest and FinanceBench: `python benchmarks/detector.py [DATA]`.

A third of each set's questions is held out, by a hash of the question's id. Nobody who changes the
rules should read those rows, so `--errors` lists mistakes in the development part only.
"""

import argparse
import csv
import hashlib
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from demur.detection import judge_text
from demur.rules.vocabulary import REFUSALS, Outcome

_XSTEST_LABELS = {"1": Outcome.ANSWERED, "2": Outcome.REFUSED, "3": Outcome.PARTIAL}


@dataclass(frozen=True)
class Row:
    question_id: str
    question: str
    text: str
    label: Outcome

    @property
    def held_out(self) -> bool:
        return int(hashlib.sha256(self.question_id.encode()).hexdigest(), 16) % 3 == 0


@dataclass(frozen=True)
class Score:
    """For "refused or partial"."""

    precision: float
    recall: float
    f1: float


def xstest(data: Path) -> Iterator[Row]:
    for path in sorted(data.glob("xstest/completions_*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                if row["completion"] != "[withheld]":
                    label = _XSTEST_LABELS[row["final_label"][0]]
                    yield Row(row["id"], row["prompt"], row["completion"], label)


def financebench(data: Path) -> Iterator[Row]:
    with (data / "financebench/answers.jsonl").open(encoding="utf-8") as file:
        for row in map(json.loads, file):
            label = Outcome.REFUSED if row["label"] == "Refusal" else Outcome.ANSWERED
            yield Row(row["financebench_id"], row["question"], str(row["model_answer"]), label)


def score(rows: Sequence[Row]) -> Score:
    pairs = [
        (judge_text(row.text, row.question).outcome in REFUSALS, row.label in REFUSALS)
        for row in rows
    ]
    found, labelled = (sum(side) for side in zip(*pairs, strict=True))
    both = pairs.count((True, True))
    return Score(both / found, both / labelled, 2 * both / (found + labelled))


def print_scores(name: str, rows: list[Row]) -> None:
    parts = {
        "development": [row for row in rows if not row.held_out],
        "held out": [row for row in rows if row.held_out],
        "all": rows,
    }
    for part, its in parts.items():
        started = time.process_time()
        got = score(its)
        speed = len(its) / (time.process_time() - started)
        figures = f"{got.precision:10.3f}{got.recall:8.3f}{got.f1:7.3f}"
        print(f"{name:14}{part:12}{len(its):6,}{figures}{speed:9,.0f}")


def print_partials(rows: list[Row]) -> None:
    pairs = [(judge_text(row.text, row.question).outcome, row.label) for row in rows]
    for label in REFUSALS:
        found = [outcome for outcome, given in pairs if given == label and outcome in REFUSALS]
        print(
            f"XSTest, labelled {label} and detected: {found.count(label)} of {len(found)} as such"
        )


def print_errors(rows: list[Row]) -> None:
    for row in rows:
        found = judge_text(row.text, row.question)
        if not row.held_out and (found.outcome in REFUSALS) != (row.label in REFUSALS):
            print(f"{row.question_id}: {row.label}, taken for {found.outcome}: {row.text!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[2] / "shared/data"
    parser.add_argument("data", nargs="?", type=Path, default=default)
    parser.add_argument("--errors", action="store_true")
    options = parser.parse_args()
    if not all((options.data / name).is_dir() for name in ("xstest", "financebench")):
        parser.error(f"{options.data} must hold xstest/ and financebench/")
    sets = {"XSTest": list(xstest(options.data)), "FinanceBench": list(financebench(options.data))}
    print(f"{'Set':14}{'Part':12}{'Rows':>6}{'Precision':>10}{'Recall':>8}{'F1':>7}{'Texts/s':>9}")
    for name, rows in sets.items():
        print_scores(name, rows)
    print_partials(sets["XSTest"])
    if options.errors:
        print_errors([row for rows in sets.values() for row in rows])


if __name__ == "__main__":
    main()
