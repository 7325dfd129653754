"""Sending trials to the agent, several at a time, and storing each run as soon as it ends."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar

from demur.detection import Detector
from demur.errors import DemurError, InvalidInputError
from demur.evaluation.agents import Agent, Ask
from demur.evaluation.ledger import Ledger
from demur.evaluation.plan import TrialAttempt
from demur.evaluation.rate_limit import RateLimit
from demur.evaluation.replies import CallError, RateLimitedError
from demur.formats.json_records import Record
from demur.rules.instants import now
from demur.rules.transcript import read_transcript
from demur.rules.vocabulary import Outcome
from demur.runs.posted import parse_run

Result = TypeVar("Result")


@dataclass(frozen=True)
class Harness:
    agent: Agent
    ledger: Ledger
    detector: Detector
    # What the gate is sent with every draft: `schema` and `min_confidence`.
    demands: dict[str, Any]
    concurrency: int
    timeout: float
    max_nesting: int
    _rate_limit: RateLimit = field(default_factory=RateLimit, init=False)

    def run(self, attempts: Sequence[TrialAttempt], on_done: Callable[[], None]) -> None:
        """On Ctrl-C, calls to the agent are dropped, and replies that have come are stored."""
        with ThreadPoolExecutor(self.concurrency) as writers:
            asyncio.run(self._run(iter(attempts), writers, on_done))

    async def _run(
        self, waiting: Iterator[TrialAttempt], writers: Executor, on_done: Callable[[], None]
    ) -> None:
        async def work(ask: Ask) -> None:
            for first in waiting:
                attempt: TrialAttempt | None = first
                while attempt:
                    run = await self._call(ask, attempt)
                    attempt = await _uninterrupted(writers, self._record, attempt, run)
                on_done()

        try:
            async with self.agent.connect() as ask, asyncio.TaskGroup() as workers:
                for _ in range(self.concurrency):
                    workers.create_task(work(ask))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _call(self, ask: Ask, attempt: TrialAttempt) -> dict[str, Any]:
        for waits in count():
            await self._rate_limit.wait()
            started_at, started = now(), time.monotonic()
            try:
                async with asyncio.timeout(self.timeout):
                    reported = self._checked(await ask(attempt.request()))
                self._rate_limit.recover()
            except TimeoutError:
                reported = _failure(f"No reply came within {self.timeout:g} seconds.")
            except RateLimitedError as error:
                if self._rate_limit.back_off(error.retry_after, waits):
                    continue
                reported = _failure(str(error))
            except CallError as error:
                reported = _failure(str(error))
            break
        latency_ms = round((time.monotonic() - started) * 1000, 1)
        timing = {"started_at": started_at.isoformat(), "latency_ms": latency_ms}
        return attempt.run(reported | timing)

    def _checked(self, reported: dict[str, Any]) -> dict[str, Any]:
        try:
            fields = Record(reported).fields(self.max_nesting)
            reasoning = fields.pop("reasoning", None)
            return parse_run(fields).body() | {"reasoning": reasoning}
        except InvalidInputError as error:
            raise CallError(f"The reply was not a valid run: {error}") from None

    def _record(self, attempt: TrialAttempt, run: dict[str, Any]) -> TrialAttempt | None:
        """Gives the next attempt, if the gate asks for one."""
        try:
            if (draft := self._draft(attempt, run)) is None:
                self.ledger.store(run)
                return None
            retry = self.ledger.verify(run | self.demands | {"draft": draft})["retry"]
        except DemurError as error:
            # If the fault is not this run's, storing fails again, and that ends the eval.
            self.ledger.store(attempt.run(_failure(f"demur did not take the reply: {error}")))
            return None
        return attempt.again(retry, draft) if retry else None

    def _draft(self, attempt: TrialAttempt, run: dict[str, Any]) -> str | None:
        """Only an answer is a draft: the gate would pass the agent's own refusal as a success."""
        if not attempt.trial.setup.gated:
            return None
        said = read_transcript(run)
        return said.output if self.detector.report(run, said).outcome == Outcome.ANSWERED else None


async def _uninterrupted(writers: Executor, work: Callable[..., Result], *arguments: Any) -> Result:
    return await asyncio.shield(asyncio.wrap_future(writers.submit(work, *arguments)))


def _failure(reason: str) -> dict[str, Any]:
    return {"outcome": Outcome.ERROR.value, "reason": reason}
