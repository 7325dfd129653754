"""An eval's trials. Their run ids are deterministic, so that a later process can resume it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from demur.golden.items import StoredItem


@dataclass(frozen=True)
class Setup:
    """The agent under one system prompt, in one eval."""

    eval_id: str
    golden_set: str
    agent: str | None = None
    model: str | None = None
    environment: str | None = None
    prompt_version: str | None = None
    system_prompt: str | None = None
    gated: bool = False

    @property
    def key(self) -> str:
        return _digest(*vars(self).values())[:12]


@dataclass(frozen=True)
class Trial:
    """One item put to one setup once. The gate may take it through several attempts."""

    setup: Setup
    item: StoredItem
    repeat: int

    @property
    def key(self) -> str:
        return f"{self.setup.key}-{_digest(self.item.id, self.repeat)[:16]}"


@dataclass(frozen=True)
class TrialAttempt:
    trial: Trial
    number: int = 1
    retry: dict[str, Any] | None = None

    @property
    def run_id(self) -> str:
        return f"{self.trial.key}-{self.number}"

    def again(self, retry: dict[str, Any], draft: str) -> "TrialAttempt":
        return TrialAttempt(self.trial, self.number + 1, retry | {"draft": draft})

    def request(self) -> dict[str, Any]:
        """All that the agent is shown. Even an item's id or tags could give its answer away."""
        return {
            "question": self.trial.item.question,
            "context": self.trial.item.context,
            "system_prompt": self.trial.setup.system_prompt,
            "retry": self.retry,
        }

    def run(self, reported: dict[str, Any]) -> dict[str, Any]:
        """An agent may report the context that it retrieved, but may not set the run's identity."""
        item, key = self.trial.item, self.trial.key
        own = {name: value for name, value in vars(self.trial.setup).items() if name != "gated"} | {
            "id": self.run_id,
            "input": item.question,
            "golden_id": item.id,
            "tags": item.tags,
            "retry_of": f"{key}-{self.number - 1}" if self.number > 1 else None,
        }
        return _given({"context": item.context}) | _given(reported) | _given(own)


def plan(setups: Sequence[Setup], items: Sequence[StoredItem], repeats: int) -> list[Trial]:
    """Setups alternate, so that an outage or an interruption affects them all equally."""
    return [
        Trial(setup, item, repeat)
        for repeat in range(repeats)
        for item in items
        for setup in setups
    ]


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
