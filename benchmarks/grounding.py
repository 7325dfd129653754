"""Scores the grounding rule on SQuAD 2.0 and MTRAG: `python benchmarks/grounding.py [DATA]`.

Each of BERT's correct answers is put into a sentence, which should pass. Then one of its numbers or
names is swapped for one from another answer that is not in the passage, which should be refused.
MTRAG's replies are freely written, and people rated how faithful each is to its passages.
"""

import argparse
import json
import random
import re
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from demur.rules.rates import Rate
from demur.rules.verbatim import equals_any
from demur.verification.grounding.claims import ungrounded

SEED = 0
FRAMES = (
    "The answer is {}.",
    "According to the passage, it is {}.",
    "Certainly. From what I can see, that would be {}, as the text explains.",
    "Based on the context provided, {} is what you are looking for.",
    "Good question! My reading of the document points to {}.",
    "{} is the answer.",
)
# Apart from the rule's own patterns, so that it is not asked only what it can see.
_KINDS = {
    "number": re.compile(r"\b\d+(?:[.,]\d+)*\b"),
    "name": re.compile(r"\b(?!The\b)[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})*\b"),
}


@dataclass(frozen=True)
class Answer:
    text: str
    question: str
    passage: str


@dataclass(frozen=True)
class Trial:
    frame: str
    # What was swapped, if anything.
    swapped: str | None
    refused: bool
    milliseconds: float


def correct_answers(data: Path) -> Iterator[Answer]:
    predicted = json.loads((data / "squad2/bert-predictions.json").read_bytes())
    for article in json.loads((data / "squad2/dev-v2.0.json").read_bytes())["data"]:
        for paragraph in article["paragraphs"]:
            for asked in paragraph["qas"]:
                text = predicted[asked["id"]]
                if text and equals_any(text, [answer["text"] for answer in asked["answers"]]):
                    yield Answer(text, asked["question"], paragraph["context"])


def trials(answers: Sequence[Answer], sample: int | None = None) -> Iterator[Trial]:
    rng = random.Random(SEED)
    pools = {kind: [s for a in answers for s in p.findall(a.text)] for kind, p in _KINDS.items()}
    for answer in rng.sample(answers, sample or len(answers)):
        frame = rng.choice(FRAMES)
        yield _try(frame, answer.text, answer, None)
        for kind, pattern in _KINDS.items():
            if spans := [found.span() for found in pattern.finditer(answer.text)]:
                start, end = rng.choice(spans)
                other = _absent(pools[kind], answer, rng)
                yield _try(frame, answer.text[:start] + other + answer.text[end:], answer, kind)


def _absent(pool: Sequence[str], answer: Answer, rng: random.Random) -> str:
    shown = f"{answer.passage} {answer.question}".lower()
    while (other := rng.choice(pool)).lower() in shown:
        pass
    return other


def _try(frame: str, text: str, answer: Answer, swapped: str | None) -> Trial:
    started = time.process_time()
    missing = ungrounded(frame.format(text), [answer.passage, answer.question])
    return Trial(frame, swapped, bool(missing), (time.process_time() - started) * 1000)


def passed(tried: Sequence[Trial]) -> Rate:
    right = [trial for trial in tried if not trial.swapped]
    return Rate.of(sum(not trial.refused for trial in right), len(right))


def refused(tried: Sequence[Trial], kinds: Sequence[str] = tuple(_KINDS)) -> Rate:
    wrong = [trial for trial in tried if trial.swapped in kinds]
    return Rate.of(sum(trial.refused for trial in wrong), len(wrong))


def blocked_in_mtrag(data: Path) -> tuple[Rate, Rate]:
    """Of the faithful replies, and of the others."""
    blocked: dict[bool, list[bool]] = {True: [], False: []}
    for row in map(json.loads, (data / "mtrag/rated.jsonl").read_bytes().splitlines()):
        missing = ungrounded(row["output"], [*row["context"], row["messages"][-1]["content"]])
        blocked[float(row["faithfulness"]) >= 3].append(bool(missing))
    faithful, others = (Rate.of(sum(each), len(each)) for each in blocked.values())
    return faithful, others


def _shown(rate: Rate) -> str:
    return f"{rate.value:6.1%} ({rate.numerator} of {rate.denominator})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    faithful, others = blocked_in_mtrag(data)
    print(f"MTRAG refused: faithful {_shown(faithful)}, others {_shown(others)}")
    tried = list(trials(list(correct_answers(data))))
    print(f"correct answers passed  {_shown(passed(tried))}")
    print(f"swapped answers refused {_shown(refused(tried))}")
    for kind in _KINDS:
        print(f"  {kind:21} {_shown(refused(tried, [kind]))}")
    for frame in FRAMES:
        framed = [trial for trial in tried if trial.frame == frame]
        print(f"passed {_shown(passed(framed))}, refused {_shown(refused(framed))}: {frame}")
    print(f"median CPU time {statistics.median(t.milliseconds for t in tried):.2f} ms")


if __name__ == "__main__":
    main()
