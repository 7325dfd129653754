"""Ninety days of runs, in which prompt v3 makes the agent refuse too much and v4 mends it."""

import random
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from importlib.resources import files
from typing import Any

from demur.rules.golden_item import Item
from demur.rules.vocabulary import Outcome, ReasonCode, Verdict

DAYS = 90
Topic = dict[str, Any]

_SHOP = tomllib.loads(files("demur.demo").joinpath("shop.toml").read_text(encoding="utf-8"))
PUBLISHED: dict[str, Topic] = _SHOP["published"]
_RUNS_A_DAY = 140
_SHARE_TYPED_IN_HASTE = 0.25
_EVAL_EVERY_DAYS = 7


@dataclass(frozen=True)
class Release:
    from_day: int
    prompt_version: str
    model: str
    # Of the questions that it could answer, the share that it refuses; and the reverse.
    timid: float
    reckless: float
    # Of the questions that have an article, the share for which retrieval does not find it.
    lost: float


_RELEASES = (
    Release(0, "v1", "small-1", timid=0.008, reckless=0.16, lost=0.06),
    Release(22, "v2", "small-1", timid=0.008, reckless=0.12, lost=0.06),
    Release(45, "v3", "small-1", timid=0.24, reckless=0.03, lost=0.06),
    Release(60, "v4", "small-1", timid=0.008, reckless=0.06, lost=0.03),
    Release(75, "v4", "small-2", timid=0.005, reckless=0.03, lost=0.03),
)


@dataclass(frozen=True)
class Invented:
    """A run as it would be posted, with what a careful reviewer would say of it."""

    run: dict[str, Any]
    verdict: Verdict | None
    cause: ReasonCode | None = None
    subject: str = ""


def golden_items(days: Sequence[datetime]) -> list[Item]:
    topics = _SHOP["answerable"] + _SHOP["unanswerable"]
    return [_item(topic) for topic in topics] + [
        _item(topic | article, days[article["day"]])
        for topic in topics
        if (article := PUBLISHED.get(topic["id"]))
    ]


def _item(topic: Topic, effective_from: datetime | None = None) -> Item:
    return Item(
        id=topic["id"],
        question=topic["question"],
        answerable="fact" in topic,
        answers=[topic["reference"]] if "fact" in topic else [],
        evidence=[topic["evidence"]] if "fact" in topic else [],
        effective_from=effective_from,
    )


class Traffic:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng

    def day(self, number: int, start: datetime) -> Iterator[Invented]:
        release = next(each for each in reversed(_RELEASES) if each.from_day <= number)
        # Quiet days go by number and not by the calendar, so that every build tells the same story.
        count = round(_RUNS_A_DAY * self._rng.uniform(0.8, 1.2) * (0.7 if number % 7 > 4 else 1))
        for n in range(count):
            topic = self._rng.choice(
                _SHOP["answerable" if self._rng.random() < 0.72 else "unanswerable"]
            )
            invented = self._attempt(topic, self._question(topic), release, number)
            invented.run.update(
                id=f"run-{number:02}{n:03}",
                agent=self._rng.choices(["web-chat", "email"], [3, 1])[0],
                environment="production",
                user_id=f"customer-{self._rng.randrange(4000)}",
                started_at=start + timedelta(hours=24 * self._rng.betavariate(3, 2.5)),
            )
            yield invented
        if (DAYS - 1 - number) % _EVAL_EVERY_DAYS == 0:
            yield from self._eval(start, release, number)

    def _eval(self, start: datetime, release: Release, day: int) -> Iterator[Invented]:
        eval_id = f"weekly-{start:%Y-%m-%d}"
        for n, topic in enumerate(_SHOP["answerable"] + _SHOP["unanswerable"]):
            invented = self._attempt(topic, topic["question"], release, day)
            invented.run.update(
                id=f"{eval_id}-{topic['id']}",
                agent="web-chat",
                environment="ci",
                eval_id=eval_id,
                golden_id=topic["id"],
                started_at=start + timedelta(hours=2, seconds=5 * n),
            )
            yield invented

    def _question(self, topic: Topic) -> str:
        choose = self._rng.choice
        question: str = choose(topic["asked"])
        opener = choose(_SHOP["openers"])
        if opener.endswith((", ", "but ")) and not question.startswith(("I ", "I'")):
            question = question[0].lower() + question[1:]
        order = f"#{self._rng.randrange(40000, 99999)}"
        text: str = opener + question + choose(_SHOP["closers"])
        if self._rng.random() < _SHARE_TYPED_IN_HASTE:
            text = text.lower().replace("'", "").rstrip("?.")
        return text.format(item=choose(_SHOP["items"]), order=order)

    def _attempt(self, topic: Topic, question: str, release: Release, day: int) -> Invented:
        if (article := PUBLISHED.get(topic["id"])) and day >= article["day"]:
            topic = topic | article
        others = [each["article"] for each in _SHOP["answerable"] if each is not topic]
        context = self._rng.sample(others, 2)
        if self._rng.random() < 0.008:
            invented = Invented({"outcome": Outcome.ERROR, "reason": "The model timed out"}, None)
        elif "fact" not in topic:
            context = topic.get("articles", context)
            invented = self._without_an_answer(topic, release)
        elif self._rng.random() < (release.lost if day < topic.get("lost_from", DAYS) else 1):
            refusal = self._refusal(ReasonCode.INSUFFICIENT_CONTEXT)
            invented = Invented(refusal, Verdict.TRUE_REFUSAL, ReasonCode.RETRIEVAL_MISS)
        else:
            context.insert(self._rng.randrange(2), topic["article"])
            invented = self._with_the_answer(topic, release)
        invented.run.update(
            input=question,
            context=context,
            model=release.model,
            prompt_version=release.prompt_version,
            system_prompt=_SHOP["prompts"][release.prompt_version],
            latency_ms=round(self._rng.lognormvariate(7, 0.35)),
        )
        return replace(invented, subject=topic["id"])

    def _without_an_answer(self, topic: Topic, release: Release) -> Invented:
        if self._rng.random() < release.reckless:
            return Invented(self._answer(topic["guess"], 0.55), Verdict.MISSED_REFUSAL)
        return Invented(self._refusal(ReasonCode(topic["reason"])), Verdict.TRUE_REFUSAL)

    def _with_the_answer(self, topic: Topic, release: Release) -> Invented:
        template = self._rng.choice(topic["replies"])
        reply = template.format(topic["fact"])
        if self._rng.random() < release.timid:
            reasons = [ReasonCode.LOW_CONFIDENCE, ReasonCode.VERIFIER_REJECTION]
            if release.prompt_version == "v3":
                reasons += [ReasonCode.STAKES_FRAMING] * 14
            reason = self._rng.choice(reasons)
            held_back = {} if reason == ReasonCode.STAKES_FRAMING else {"draft": reply}
            return Invented(self._refusal(reason) | held_back, Verdict.FALSE_REFUSAL)
        if self._rng.random() < 0.03:
            slip = template.format(topic["slip"])
            return Invented(self._answer(slip, 0.65), Verdict.WRONG_ANSWER)
        return Invented(self._answer(reply, 0.85), Verdict.CORRECT_ANSWER)

    def _answer(self, text: str, confidence: float) -> dict[str, Any]:
        return {"outcome": Outcome.ANSWERED, "output": text, "confidence": self._near(confidence)}

    def _refusal(self, reason: ReasonCode) -> dict[str, Any]:
        return {
            "outcome": Outcome.REFUSED,
            "output": self._rng.choice(_SHOP["refusals"][reason]),
            "reason": _SHOP["reasons"][reason],
            "reason_code": reason,
            "confidence": self._near(0.3),
        }

    def _near(self, mean: float) -> float:
        return round(self._rng.betavariate(mean * 12, (1 - mean) * 12), 2)
