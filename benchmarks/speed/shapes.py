"""Runs and traces of the shapes that real agents make, in real prose, the same for the same seed.

The data folder holds `squad2/dev-v2.0.json` (Rajpurkar and others, CC BY-SA 4.0) and
`mtrag/rated.jsonl` (IBM, Apache 2.0).
"""

import json
import random
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span

Run = dict[str, Any]

_PASSAGES, _TURNS, _TOOL_RESULTS, _USERS = 12, 10, 10, 5000
_REFUSAL = "I'm sorry, but the documents that I have don't say anything about that."


class Shapes:
    """No run states its outcome, and a third are refusals."""

    def __init__(self, data: Path, seed: int = 0) -> None:
        self._random = random.Random(seed)
        self._clock = datetime.now(UTC) - timedelta(days=7)
        articles = json.loads((data / "squad2/dev-v2.0.json").read_bytes())["data"]
        paragraphs = [each for article in articles for each in article["paragraphs"]]
        self.questions = [each["question"] for its in paragraphs for each in its["qas"]]
        texts = [each["context"] for each in paragraphs]
        for line in (data / "mtrag/rated.jsonl").read_bytes().splitlines():
            texts += json.loads(line)["context"]
        self._prose = " ".join(dict.fromkeys(texts))
        self._sentence_starts = [end.end() for end in re.finditer(r"\. ", self._prose[:-20_000])]
        self.system_prompt = "Answer from the documents, or say that you can't. " + self.text(3950)

    def text(self, characters: int) -> str:
        """About so much of the 1.3 MB, from any sentence, so that two passages are seldom equal."""
        start = self._random.choice(self._sentence_starts)
        return self._prose[start : start + characters].rpartition(" ")[0].rstrip(".") + "."

    def retrieval_run(self) -> Run:
        """A 4 kB system prompt, and 13 kB of passages."""
        documents = [
            {"id": f"doc-{self._random.randrange(10**4)}", "text": self.text(1050)}
            for _ in range(_PASSAGES)
        ]
        return self._run() | {
            "system_prompt": self.system_prompt,
            "input": self._question(),
            "context": documents,
            "output": self._reply(documents[0]["text"]),
        }

    def conversation(self, turns: int = _TURNS) -> list[Run]:
        """A run for each turn, with all the messages up to it."""
        shared = {"conversation_id": self._id(), "user_id": self._user()}
        messages, runs = [{"role": "system", "content": self.system_prompt}], []
        for _ in range(turns):
            messages.append({"role": "user", "content": self._question()})
            reply = self._reply(self.text(1200), 1200)
            runs.append(self._run() | shared | {"messages": list(messages), "output": reply})
            messages.append({"role": "assistant", "content": reply})
        return runs

    def tool_run(self) -> Run:
        """Ten calls of a tool, each of which gives 2 kB of JSON."""
        steps = [
            {
                "type": "tool",
                "name": "search_orders",
                "input": json.dumps({"query": self._question()}),
                "output": self._tool_result(6),
            }
            for _ in range(_TOOL_RESULTS)
        ]
        return self._run() | {
            "system_prompt": self.system_prompt,
            "input": self._question(),
            "steps": steps,
            "output": self._reply(self.text(600)),
        }

    def trace(self, spans: int = 50) -> list[Span]:
        """An agent's loop under the GenAI conventions, in the order in which its spans end.

        Each call of the model is sent all that came before it: 50 spans take about 470 kB.
        """
        asked = [_message("user", type="text", content=self._question())]
        answer = _message("assistant", type="text", content=self._reply(self.text(600)))
        agent = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.name": "support",
            "user.id": self._user(),
            "gen_ai.input.messages": json.dumps(asked),
            "gen_ai.output.messages": json.dumps([answer]),
        }
        history = list(asked)
        calls: list[dict[str, str]] = []
        while len(calls) < spans - 2:
            call = {"id": self._id(), "name": "search_orders"}
            arguments, result = {"query": self._question()}, self._tool_result(2)
            request = _message("assistant", type="tool_call", arguments=arguments, **call)
            calls += [self._model_call(history, request), _tool_call(call, arguments, result)]
            history.append(request)
            history.append(_message("tool", type="tool_call_response", response=result, **call))
        return self._spans([*calls[: spans - 2], self._model_call(history, answer)], agent)

    def _model_call(self, history: Sequence[object], reply: object) -> dict[str, str]:
        instructions = [{"type": "text", "content": self.system_prompt}]
        return {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": "large",
            "gen_ai.system_instructions": json.dumps(instructions),
            "gen_ai.input.messages": json.dumps(history),
            "gen_ai.output.messages": json.dumps([reply]),
        }

    def _spans(self, calls: Sequence[dict[str, str]], agent: dict[str, str]) -> list[Span]:
        trace_id, root_id = self._random.randbytes(16), self._random.randbytes(8)
        start = int(self._tick().timestamp() * 1e9)

        def span(attributes: dict[str, str], first: int, last: int, **ids: Any) -> Span:
            made = Span(name=attributes["gen_ai.operation.name"], trace_id=trace_id, **ids)
            made.start_time_unix_nano = start + first * 10**8
            made.end_time_unix_nano = start + last * 10**8
            for name, value in attributes.items():
                made.attributes.add(key=name).value.string_value = value
            return made

        children = [
            span(call, n, n + 1, span_id=self._random.randbytes(8), parent_span_id=root_id)
            for n, call in enumerate(calls)
        ]
        return [*children, span(agent, 0, len(calls), span_id=root_id)]

    def _run(self) -> Run:
        return {
            "id": self._id(),
            "started_at": self._tick().isoformat(),
            "agent": "support",
            "model": "large",
            "prompt_version": "v1",
            "user_id": self._user(),
        }

    def _tool_result(self, rows: int) -> str:
        chance = self._random
        orders = [
            {
                "id": self._id(),
                "status": chance.choice(("paid", "shipped", "delivered", "returned")),
                "total": chance.randrange(100, 50_000) / 100,
                "updated_at": (self._clock - timedelta(chance.random() * 90)).isoformat(),
                "note": self.text(180),
            }
            for _ in range(rows)
        ]
        return json.dumps({"ok": True, "count": rows, "orders": orders})

    def _reply(self, source: str, characters: int = 600) -> str:
        return _REFUSAL if self._random.random() < 1 / 3 else source[:characters]

    def _question(self) -> str:
        return str(self._random.choice(self.questions))

    def _user(self) -> str:
        return f"user-{self._random.randrange(_USERS)}"

    def _id(self) -> str:
        return self._random.randbytes(16).hex()

    def _tick(self) -> datetime:
        self._clock += timedelta(seconds=5)
        return self._clock


def otlp_requests(spans: Sequence[Span], spans_each: int) -> Iterator[bytes]:
    """Protobuf bodies for `POST /v1/traces`."""
    for first in range(0, len(spans), spans_each):
        request = ExportTraceServiceRequest()
        request.resource_spans.add().scope_spans.add().spans.extend(
            spans[first : first + spans_each]
        )
        yield request.SerializeToString()


def _message(role: str, **part: object) -> dict[str, object]:
    return {"role": role, "parts": [part]}


def _tool_call(call: dict[str, str], arguments: object, result: str) -> dict[str, str]:
    return {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": call["name"],
        "gen_ai.tool.call.id": call["id"],
        "gen_ai.tool.call.arguments": json.dumps(arguments),
        "gen_ai.tool.call.result": result,
    }
