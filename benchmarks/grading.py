"""Scores `contains` against people's judgements: `python benchmarks/grading.py [DATA]`.

Each data set is split by question. The rules were revised against the mistakes on one half.
"""

import argparse
import hashlib
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from demur.grading.answers import grade_answer
from demur.rules.rates import Rate
from demur.rules.vocabulary import Grading, Verdict


@dataclass(frozen=True)
class Answer:
    question: str
    references: list[str]
    text: str
    # As people judged it.
    is_right: bool
    held_out: bool


@dataclass(frozen=True)
class Score:
    decided: Rate
    agrees: Rate
    right_called_wrong: Rate
    # The share of right answers: by people, and with every ungraded answer wrong or right.
    by_people: float
    low: float
    high: float


def _is_held_out(question: str, byte: int) -> bool:
    return hashlib.sha256(question.encode()).digest()[byte] % 2 == 1


def evouna(data: Path) -> Iterator[Answer]:
    for row in map(json.loads, (data / "evouna/answers.jsonl").read_bytes().splitlines()):
        # The first byte is even for every question in this file.
        asked, held_out = row["question"], _is_held_out(row["question"], byte=1)
        for answer in row["answers"]:
            yield Answer(asked, row["references"], answer["answer"], answer["correct"], held_out)


def financebench(data: Path) -> Iterator[Answer]:
    for row in map(json.loads, (data / "financebench/answers.jsonl").read_bytes().splitlines()):
        if row["label"] != "Refusal":
            asked, references = row["question"], [str(row["gold_answer"])]
            is_right, held_out = row["label"] == "Correct Answer", _is_held_out(asked, byte=0)
            yield Answer(asked, references, str(row["model_answer"]), is_right, held_out)


def grade(answer: Answer, grading: Grading = Grading.CONTAINS) -> Verdict:
    return grade_answer(answer.text, answer.references, grading, answer.question).verdict


def score(graded: Sequence[tuple[Answer, Verdict]]) -> Score:
    total, right = len(graded), sum(answer.is_right for answer, _ in graded)
    correct = [answer.is_right for answer, verdict in graded if verdict == Verdict.CORRECT_ANSWER]
    wrong = [answer.is_right for answer, verdict in graded if verdict == Verdict.WRONG_ANSWER]
    decided = len(correct) + len(wrong)
    return Score(
        decided=Rate.of(decided, total),
        agrees=Rate.of(correct.count(True) + wrong.count(False), decided),
        right_called_wrong=Rate.of(wrong.count(True), right),
        by_people=right / total,
        low=len(correct) / total,
        high=1 - len(wrong) / total,
    )


def _show(title: str, graded: Sequence[tuple[Answer, Verdict]]) -> None:
    s = score(graded)
    print(
        f"  {title:9}{len(graded):5} answers: decided {s.decided.value:.1%}, "
        f"agrees {s.agrees.value:.1%}, right called wrong {s.right_called_wrong.value:.1%}; "
        f"{s.by_people:.1%} are right, graded {s.low:.1%} to {s.high:.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    for name, read in (("EVOUNA", evouna), ("FinanceBench", financebench)):
        answers, started = list(read(data)), time.process_time()
        graded = [(answer, grade(answer)) for answer in answers]
        print(f"{name}: {(time.process_time() - started) / len(answers) * 1000:.2f} ms an answer")
        _show("all", graded)
        _show("tuned on", [pair for pair in graded if not pair[0].held_out])
        _show("held out", [pair for pair in graded if pair[0].held_out])
        _show("verbatim", [(answer, grade(answer, Grading.VERBATIM)) for answer in answers])


if __name__ == "__main__":
    main()
