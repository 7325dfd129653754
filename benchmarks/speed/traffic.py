"""Invented traffic, the same for the same seed: 200 characters in, and 600 out."""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import Any

BATCH = 500
DAYS = 90
GOLDEN_ITEMS = 10_000
AGENTS = ("billing", "returns", "search", "shipping", "support")
MODELS = ("large", "medium", "small")
VERSIONS = 20

_REFUSING, _MATCHED = 0.2, 0.05
_WORDS, _SENTENCES, _USERS = 30_000, 100_000, 100_000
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
    """Words follow Zipf's law, each question has its own number, and some text is not ASCII."""

    def __init__(self, seed: int = 0) -> None:
        self._random = random.Random(seed)
        self.end = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
        self.start = self.end - timedelta(days=DAYS)
        invented = (self._word() for _ in range(_WORDS))
        self.words = list(dict.fromkeys([*_COMMON, *invented]))
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self._sentences = [self._sentence() for _ in range(_SENTENCES)]
        self.golden = [self._item(number) for number in range(GOLDEN_ITEMS)]

    def batches(self, runs: int, *, with_outcome: bool = True) -> Iterator[bytes]:
        """Request bodies for this many runs, spread evenly over the days and oldest first."""
        for first in range(0, runs, BATCH):
            numbers = range(first, min(first + BATCH, runs))
            yield json.dumps([self.run(n / runs, with_outcome) for n in numbers]).encode()

    def run(self, elapsed: float, with_outcome: bool = True) -> dict[str, Any]:
        """A run that started when this share of the days had passed."""
        chance = self._random
        item = chance.choice(self.golden) if chance.random() < _MATCHED else None
        refused = chance.random() < _REFUSING
        opening = item["answers"][0] + "." if item and chance.random() < 0.9 else ""
        if refused:
            opening = chance.choice(_REFUSALS).format(chance.choice(self.words))
        run = {
            "id": f"{chance.getrandbits(128):032x}",
            "started_at": (self.start + (self.end - self.start) * elapsed).isoformat(),
            "agent": chance.choice(AGENTS),
            "model": chance.choice(MODELS),
            "prompt_version": f"v{int(elapsed * VERSIONS) + 1}",
            "user_id": f"user-{chance.randrange(_USERS)}",
            "input": item["question"] if item else self._question(),
            "output": self._text(opening, 600),
        }
        return run | ({"outcome": "refused" if refused else "answered"} if with_outcome else {})

    def _item(self, number: int) -> dict[str, Any]:
        return {
            "id": f"g{number}",
            "question": self._question(),
            "answerable": self._random.random() < 0.5,
            "answers": [f"{self._random.randrange(2, 90)} days"],
        }

    def _question(self) -> str:
        return self._text(f"About order {self._random.randrange(10**8)}:", 199) + "?"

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
