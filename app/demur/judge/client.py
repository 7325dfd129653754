"""Putting a question to an OpenAI-compatible chat endpoint.

No error quotes the request or the reply: either could hold the key, or a run's words.
"""

import asyncio
import hashlib
import json
import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from demur.formats.decoding import storable
from demur.judge.chat_api import adapted, seconds_to_wait, unsupported_parameter
from demur.judge.prompts import Opinion, Question
from demur.rules.instants import now
from demur.settings import Settings, tls_context

_LARGEST_REPLY_BYTES = 256 * 1024
_MOST_REPLY_TOKENS = 400
# Statuses caused by this request. Any other error would affect the next request too.
_ABOUT_THE_REQUEST = (400, 413, 422)


@dataclass(frozen=True)
class Cost:
    latency_ms: float | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class JudgeError(Exception):
    """The judge gave no opinion."""


class UnusableError(JudgeError):
    """Asking the same question again would end the same way."""

    def __init__(self, message: str, cost: Cost | None = None) -> None:
        super().__init__(message)
        self.cost = cost or Cost()


class InterruptedCallError(JudgeError):
    """A timeout or a server's error, for which the question may or may not be to blame."""


class UnreachableError(JudgeError):
    """The endpoint is taking no questions: it is down, rate-limited, or wrongly set up."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class JudgeReply:
    opinion: Opinion
    cost: Cost


@dataclass(frozen=True)
class Judge:
    settings: Settings
    configured_at: datetime = field(default_factory=now, compare=False)
    # The parameters that the model has rejected, which later requests leave out.
    _unsupported: set[str] = field(default_factory=set, init=False, compare=False)

    @classmethod
    def configured(cls, settings: Settings) -> Self | None:
        return cls(settings) if settings.judge_url else None

    @property
    def model(self) -> str:
        return self.settings.judge_model

    def digest(self, question: Question) -> str:
        """Equal for two questions exactly when the same request would be sent."""
        return hashlib.sha256(json.dumps(self._request(question)).encode()).hexdigest()

    def check_length(self, question: Question) -> None:
        """Rejects a long question. Truncating it would make supported answers look unsupported."""
        if len(question.messages()[-1]["content"]) > self.settings.judge_max_characters:
            raise UnusableError("The text is longer than DEMUR_JUDGE_MAX_CHARACTERS.")

    def ask(self, question: Question) -> JudgeReply:
        """Each call blocks until the timeout at most. Hold no transaction meanwhile."""
        self.check_length(question)
        while True:
            request, started = adapted(self._request(question), self._unsupported), time.monotonic()
            status, body = asyncio.run(self._post(json.dumps(request).encode()))
            if status == 400 and (name := unsupported_parameter(body)) and name in request:
                self._unsupported.add(name)
                continue
            _check_status(status)
            return _read(question, body, (time.monotonic() - started) * 1000)

    def _request(self, question: Question) -> dict[str, Any]:
        schema = {"name": "opinion", "strict": True, "schema": question.schema()}
        fields = {
            "temperature": 0,
            "max_tokens": _MOST_REPLY_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": schema},
            **self.settings.judge_options,
            "model": self.model,
            "messages": question.messages(),
        }
        return {name: value for name, value in fields.items() if value is not None}

    def _headers(self) -> dict[str, str]:
        # A compressed reply could not be bounded as it is read.
        headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        key = self.settings.judge_key.get_secret_value()
        return headers | ({"Authorization": f"Bearer {key}"} if key else {})

    async def _post(self, request: bytes) -> tuple[int, bytes]:
        """Asynchronous for the deadline: a socket's timeout starts again with every byte."""
        import httpx2

        url, seconds = f"{self.settings.judge_url}/chat/completions", self.settings.judge_timeout
        body = b""
        try:
            async with (
                httpx2.AsyncClient(
                    verify=tls_context(), timeout=None, follow_redirects=False
                ) as http,
                asyncio.timeout(seconds),
                http.stream("POST", url, content=request, headers=self._headers()) as reply,
            ):
                if reply.status_code not in (200, 400):
                    _check_status(reply.status_code, reply.headers.get("retry-after", ""))
                async for chunk in reply.aiter_raw():
                    if len(body := body + chunk) > _LARGEST_REPLY_BYTES:
                        raise UnusableError("The reply was too large.")
        except TimeoutError:
            raise InterruptedCallError(f"No reply came within {seconds:g} seconds.") from None
        except (httpx2.ConnectError, httpx2.ProxyError, httpx2.InvalidURL):
            raise UnreachableError("Could not connect to DEMUR_JUDGE_URL.") from None
        except httpx2.HTTPError as error:
            raise InterruptedCallError(f"The call broke off: {type(error).__name__}.") from None
        return reply.status_code, body


def _check_status(status: int, retry_after: str = "") -> None:
    answered = f"The endpoint answered {status}"
    if status in _ABOUT_THE_REQUEST:
        raise UnusableError(f"{answered}: the text may be too long, or an option unsupported.")
    if status in (429, 502, 503):
        raise UnreachableError(f"{answered}: it is busy, or down.", seconds_to_wait(retry_after))
    if status >= 500 or status == 408:
        raise InterruptedCallError(f"{answered}.")
    if status != 200:
        raise UnreachableError(f"{answered}: check the judge's URL, model and key.")


def _read(question: Question, body: bytes, latency_ms: float) -> JudgeReply:
    try:
        completion = json.loads(body)
    except (ValueError, RecursionError):
        completion = None
    used = (_tokens(completion, name) for name in ("prompt_tokens", "completion_tokens"))
    cost = Cost(latency_ms, *used)
    match completion:
        case {"choices": [{"finish_reason": "length"}, *_]}:
            raise UnusableError("The reply was cut off at its limit of tokens.", cost)
        case {"choices": [{"message": {"content": str(text)}}, *_]}:
            if opinion := question.read(text):
                return JudgeReply(Opinion(opinion.verdict, storable(opinion.reason)), cost)
            raise UnusableError("The reply was not a verdict with a reason.", cost)
    raise UnusableError("The reply was not a chat completion with text in it.", cost)


def _tokens(completion: Any, name: str) -> int | None:
    usage = completion.get("usage") if isinstance(completion, dict) else None
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if type(count) is int and 0 <= count < 2**31 else None
