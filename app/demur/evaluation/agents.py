"""The three ways to reach an agent. Each takes a request, and gives the fields of a run."""

import asyncio
import json
import os
import shlex
import shutil
import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO, Any

import httpx2

from demur.errors import InvalidInputError
from demur.evaluation.replies import (
    CallError,
    RateLimitedError,
    read_agent_reply,
    read_completion,
    read_failure,
)
from demur.judge.chat_api import adapted, seconds_to_wait, unsupported_parameter
from demur.rules.text import passages

Ask = Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]

_LARGEST_REPLY_BYTES = 4 * 1024 * 1024
_STDERR_TAIL_BYTES = 300


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str | None

    def __post_init__(self) -> None:
        try:
            url = httpx2.URL(self.url)
            usable = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16
        except (httpx2.InvalidURL, UnicodeError):
            usable = False
        if not usable:
            raise InvalidInputError.because("must be like https://host/path", "the agent's URL")
        if self.key and not (self.key.isascii() and self.key.strip().isprintable()):
            raise InvalidInputError.because("must be printable ASCII", "--agent-key")

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Ask]:
        headers = {"Authorization": f"Bearer {self.key.strip()}"} if self.key else {}
        # The harness bounds both the time and the number of calls.
        limits = httpx2.Limits(max_connections=None)
        async with httpx2.AsyncClient(headers=headers, timeout=None, limits=limits) as http:
            yield lambda request: self._post(http, request)

    def body(self, request: dict[str, Any]) -> dict[str, Any]:
        return request

    def read(self, text: str) -> dict[str, Any]:
        return read_agent_reply(text)

    def adapt(self, sent: dict[str, Any], error: str) -> bool:
        """Learn from a 400. True if the request would now be another."""
        return False

    async def _post(self, http: httpx2.AsyncClient, request: dict[str, Any]) -> dict[str, Any]:
        sent = self.body(request)
        try:
            async with http.stream("POST", self.url, json=sent) as reply:
                text = await _bounded(reply.aiter_bytes())
        except httpx2.HTTPError as error:
            raise CallError(f"The call failed: {type(error).__name__}.") from None
        if reply.status_code == 429:
            raise RateLimitedError(seconds_to_wait(reply.headers.get("retry-after", "")))
        if reply.status_code == 400 and self.adapt(sent, text):
            return await self._post(http, request)
        return self.read(text) if reply.is_success else read_failure(reply.status_code, text)


@dataclass(frozen=True)
class ChatModel(Endpoint):
    model: str
    temperature: float | None
    _unsupported: set[str] = field(default_factory=set, init=False, compare=False)

    def body(self, request: dict[str, Any]) -> dict[str, Any]:
        question, retry = request["question"], request["retry"] or {}
        if context := "\n\n".join(passages(request["context"]) or ()):
            question = f"Context:\n{context}\n\nQuestion: {question}"
        turns = [
            ("system", request["system_prompt"]),
            ("user", question),
            ("assistant", retry.get("draft")),
            ("user", retry.get("instruction")),
        ]
        messages = [{"role": role, "content": text} for role, text in turns if text]
        temperature = retry.get("temperature", self.temperature)
        sampling = {} if temperature is None else {"temperature": temperature}
        return adapted({"model": self.model, "messages": messages, **sampling}, self._unsupported)

    def adapt(self, sent: dict[str, Any], error: str) -> bool:
        if (name := unsupported_parameter(error)) and name in sent:
            self._unsupported.add(name)
            return True
        return False

    def read(self, text: str) -> dict[str, Any]:
        return read_completion(text)


class Program:
    def __init__(self, command: str) -> None:
        try:
            self._words = shlex.split(command)
        except ValueError as error:
            raise InvalidInputError.because(str(error).lower(), "--agent-command") from None
        if not (self._words and shutil.which(self._words[0])):
            raise InvalidInputError.because("names no program that can be run", "--agent-command")

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Ask]:
        yield self._run

    async def _run(self, request: dict[str, Any]) -> dict[str, Any]:
        # Files, since a pipe would block on a program that does not read, or that logs a lot.
        with TemporaryFile() as stdin, TemporaryFile() as stderr:
            stdin.write(f"{json.dumps(request)}\n".encode())
            stdin.seek(0)
            async with self._started(stdin, stderr) as process:
                text = await _bounded(_pieces(process.stdout))
                if code := await process.wait():
                    raise CallError(f"The command exited {code}. {_stderr_tail(stderr)}".strip())
        return read_agent_reply(text)

    @asynccontextmanager
    async def _started(
        self, stdin: IO[bytes], stderr: IO[bytes]
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        """In a session of its own: Ctrl-C must not reach it, and be taken for its failure."""
        try:
            process = await asyncio.create_subprocess_exec(
                *self._words,
                stdin=stdin,
                stdout=asyncio.subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            raise CallError(f"The command did not start: {error.strerror}.") from None
        try:
            yield process
        except BaseException:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
            # A child that left the group may hold the pipe open for ever.
            with suppress(TimeoutError):
                await asyncio.wait_for(process.communicate(), 1)
            raise


Agent = Endpoint | Program


async def _pieces(stream: asyncio.StreamReader | None) -> AsyncIterator[bytes]:
    while stream and (piece := await stream.read(65_536)):
        yield piece


async def _bounded(pieces: AsyncIterator[bytes]) -> str:
    body = bytearray()
    async for piece in pieces:
        body += piece
        if len(body) > _LARGEST_REPLY_BYTES:
            raise CallError("The reply was larger than 4 MiB.")
    return body.decode("utf-8-sig", errors="replace")


def _stderr_tail(log: IO[bytes]) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - _STDERR_TAIL_BYTES))
    return log.read().decode(errors="replace").strip().rpartition("\n")[2]
