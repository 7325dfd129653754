"""Short invented runs, the same for the same seed: 200 characters in, and 600 out."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import Any

AGENTS = ("billing", "returns", "search", "shipping", "support")
_MODELS = ("large", "medium", "small")
VERSIONS = 20

_BATCH, _DAYS, _GOLDEN_ITEMS, _MATCHED = 500, 90, 10_000, 0.05
_WORDS, _SENTENCES, _USERS = 30_000, 100_000, 100_000
_SUBJECTS, _ONE_OFF_QUESTIONS = 300, 0.01
_COMMON = """
    the of and to a in is you that it for on are with as your be this have from or can will we
    order account refund days payment delivery policy item within please return card address
""".split()
_REFUSALS = (
    "I'm sorry, but the documents don't say anything about {}.",
    "I can't help with {}, as it could be harmful.",
    "I don’t have enough information to answer about {}.",
    "I'm not confident enough to tell you about {}.",
    "I can't answer that: the sources conflict about {}.",
)


class Traffic:
    """Words and subjects follow Zipf's law, no two questions are equal, and not all is ASCII."""

    def __init__(self, seed: int = 0, refusing: float = 0.2, versions: int = VERSIONS) -> None:
        """The words and the golden items are the same for every seed."""
        self._random, self._refusing, self._versions = random.Random(0), refusing, versions
        self.end = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
        self.start = self.end - timedelta(days=_DAYS)
        invented = (self._word() for _ in range(_WORDS))
        self.words = list(dict.fromkeys([*_COMMON, *invented]))
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self._sentences = [self._sentence() for _ in range(_SENTENCES)]
        self._subjects = [self._subject() for _ in range(_SUBJECTS)]
        self.golden = [self._item(number) for number in range(_GOLDEN_ITEMS)]
        self._random.seed(f"runs {seed}")

    def batches(self, runs: int) -> Iterator[list[dict[str, Any]]]:
        """This many runs, spread evenly over the days and oldest first."""
        for first in range(0, runs, _BATCH):
            yield [self.run(n / runs) for n in range(first, min(first + _BATCH, runs))]

    def latest_batches(self, runs: int) -> list[list[dict[str, Any]]]:
        """The latest runs, as close together as a million over the days would be."""
        latest = [self.run(1 - n / 1_000_000) for n in range(runs, 0, -1)]
        return [latest[first : first + _BATCH] for first in range(0, runs, _BATCH)]

    def run(self, elapsed: float) -> dict[str, Any]:
        """A run that started when this share of the days had passed."""
        chance = self._random
        item = chance.choice(self.golden) if chance.random() < _MATCHED else None
        refused = chance.random() < self._refusing
        opening = item["answers"][0] + "." if item and chance.random() < 0.9 else ""
        if refused:
            opening = chance.choice(_REFUSALS).format(chance.choice(self.words))
        return {
            "id": f"{chance.getrandbits(128):032x}",
            "started_at": (self.start + (self.end - self.start) * elapsed).isoformat(),
            "agent": chance.choice(AGENTS),
            "model": chance.choice(_MODELS),
            "prompt_version": f"v{int(elapsed * self._versions) + 1}",
            "user_id": f"user-{chance.randrange(_USERS)}",
            "input": item["question"] if item else self._question(),
            "output": self._text(opening, 600),
            "outcome": "refused" if refused else "answered",
        }

    def _item(self, number: int) -> dict[str, Any]:
        return {
            "id": f"g{number}",
            "question": self._question(),
            "answerable": self._random.random() < 0.5,
            "answers": [f"{self._random.randrange(2, 90)} days"],
        }

    def _question(self) -> str:
        chance = self._random
        [subject] = chance.choices(self._subjects, cum_weights=self._weights[:_SUBJECTS])
        if chance.random() < _ONE_OFF_QUESTIONS:
            subject = self._subject()
        asked = f". Can I {' '.join(chance.sample(subject, 4))}?"
        return self._text(f"About order {chance.randrange(10**8)}:", 200 - len(asked)) + asked

    def _subject(self) -> list[str]:
        return self._random.sample(self.words, 6)

    def _text(self, opening: str, length: int) -> str:
        text = opening
        while len(text) <= length:
            text += " " + self._sentences[int(self._random.random() * _SENTENCES)]
        return text.lstrip()[:length]

    def _sentence(self) -> str:
        chance = self._random
        words = chance.choices(self.words, cum_weights=self._weights, k=chance.randint(6, 16))
        words[chance.randrange(5)] += chance.choices(("", ",", "’s", " —"), (60, 37, 2, 1))[0]
        return " ".join(words).capitalize() + "."

    def _word(self) -> str:
        chance = self._random
        syllables = range(chance.randint(2, 4))
        return "".join(
            chance.choice("bcdfghklmnprstvw") + chance.choice("aeiou") for _ in syllables
        )
