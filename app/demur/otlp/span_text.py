"""What was said in one span: its prompt, its question and its reply."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from demur.formats import payloads
from demur.otlp.conventions import INPUTS, OUTPUTS, SpanKind, first, kind_of, name_of
from demur.otlp.messages import (
    as_text,
    event_messages,
    flattened_messages,
    structured_messages,
    unpacked,
)
from demur.otlp.wire import Span
from demur.rules.messages import Message, final_message, read_message, text_of, without_reasoning
from demur.rules.providers import read_reply

_VARIABLE = "gen_ai.prompt.variable."
# An agent's output in Pydantic AI, and an object that the Vercel AI SDK generated.
_STRUCTURED = ("final_result", "ai.response.object")
_FIRST_ROLES = ("llm.input_messages.0.message.role", "gen_ai.prompt.0.role")


class SpanText:
    """Each part is read once, since attributes can hold long JSON."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.kind = kind_of(span)
        self.is_model = self.kind == SpanKind.MODEL

    @cached_property
    def _input(self) -> Any:
        return unpacked(first(self.span, *INPUTS))

    @cached_property
    def output(self) -> Any:
        return unpacked(first(self.span, *OUTPUTS))

    @cached_property
    def _listed_prompt(self) -> list[Message]:
        return self._messages("input", "prompt", "user") or structured_messages(
            self.span.attributes.get("pydantic_ai.all_messages"), "user"
        )

    @cached_property
    def prompt(self) -> list[Message]:
        """A span holds 128 attributes, so the flattened messages can lack some of its input."""
        listed, whole = self._listed_prompt, payloads.messages_in(self._input)
        if self.span.dropped and (whole or self.is_cut_short):
            return whole
        asked = [sum(m.role == "user" and bool(m.text) for m in each) for each in (listed, whole)]
        return whole if asked[1] > asked[0] or not listed else listed

    @cached_property
    def has_text(self) -> bool:
        """Each call to a model resends the history, so a list of messages is not read for this."""
        attributes = self.span.attributes
        is_listed = str(attributes.get("gen_ai.input.messages")).startswith("[{") or any(
            name in attributes for name in _FIRST_ROLES
        )
        return bool((is_listed and not self.is_cut_short) or self.said or self.prompt)

    @property
    def is_cut_short(self) -> bool:
        """Whether the limit took both the input and the output, and so the latest messages."""
        is_flat = any(name.startswith("llm.input_messages.") for name in self.span.attributes)
        return bool(self.span.dropped) and is_flat and self._input is None and not self.completion

    @property
    def is_helper(self) -> bool:
        """LlamaIndex marks as a model some functions that call none."""
        has_arguments = isinstance(self._input, dict) and not self.question
        return has_arguments and not self.said and not name_of(self.span, "model")

    @cached_property
    def completion(self) -> Message | None:
        """A model's own message. Of several choices the first is taken; its calls may be apart."""
        listed = [
            m for m in self._messages("output", "completion", "assistant") if m.role != "tool"
        ]
        if not any(message.text or message.calls for message in listed):
            listed = self._unlisted_completion() or listed
        if not listed:
            return None
        said = next((message for message in listed if message.text), listed[0])
        return replace(
            said,
            calls=tuple(call for message in listed for call in message.calls),
            finish_reason=listed[0].finish_reason,
        )

    def _unlisted_completion(self) -> list[Message]:
        if calls := unpacked(self.span.attributes.get("ai.response.toolCalls")):
            return [read_message({"content": self.output, "tool_calls": calls}, "assistant")]
        if messages := [m for m in payloads.messages_in(self.output) if m.role == "assistant"]:
            return messages[-1:] if self.response is None or "role" in self.response else []
        if self.response is not None:
            return []
        if isinstance(self.output, dict) and "openinference.span.kind" not in self.span.attributes:
            return [Message("assistant", payloads.structured_text(self.output) or "")]
        told = payloads.reply_in(self.output)
        text = told.text.removeprefix("assistant: ") if told else ""  # As LlamaIndex prints it.
        return [Message("assistant", text)] if text.strip() else []

    @cached_property
    def response(self) -> dict[str, Any] | None:
        """The provider's own body."""
        is_known = isinstance(self.output, dict) and not read_reply(self.output).is_unknown
        return self.output if is_known else None

    @cached_property
    def said(self) -> str:
        """A model's words, whether or not it also called a tool."""
        return (self.completion and self.completion.text) or read_reply(self.response).text or ""

    @cached_property
    def question(self) -> str | None:
        asked = payloads.last_question(self.prompt)
        if self.is_model:
            wrapped = payloads.named_question(unpacked(asked))
            return self.question_variable or wrapped or asked or self._question_in_input()
        # An instrumentation may give a chain's arguments, as JSON, for the user's message.
        return self._question_in_input() or payloads.question_in(asked)

    def _question_in_input(self) -> str | None:
        if self.span.attributes.get("input.mime_type") == "text/plain":
            text = self.span.attributes.get("input.value")
            return payloads.question_in(text) if isinstance(self._input, str) else as_text(text)
        return payloads.question_in(self._input)

    @property
    def question_variable(self) -> str | None:
        """The question as it was put into a prompt's template."""
        attributes = self.span.attributes
        named = {n.removeprefix(_VARIABLE): v for n, v in attributes.items() if _VARIABLE in n}
        variables = named or unpacked(attributes.get("llm.prompt_template.variables"))
        return payloads.named_question(variables)

    @cached_property
    def reply(self) -> Message | None:
        """What an agent or a chain gave back."""
        attributes = self.span.attributes
        if text := payloads.structured_text(unpacked(first(self.span, *_STRUCTURED))):
            return Message("assistant", without_reasoning(text))
        last = final_message(self._messages("output", "completion", "assistant"))
        if last and last.reply:
            is_wrapped = isinstance(unpacked(last.text), dict)
            return (payloads.reply_in(last.text) if is_wrapped else None) or last
        if attributes.get("ai.response.toolCalls") not in (None, "[]"):
            return None
        is_plain = attributes.get("output.mime_type") == "text/plain"
        if is_plain and isinstance(self.output, dict | list):
            return (
                Message("assistant", str(attributes["output.value"]))
                if "output.value" in attributes
                else None
            )
        return payloads.reply_in(self.output)

    @property
    def system_prompt(self) -> str | None:
        if text := text_of(unpacked(self.span.attributes.get("gen_ai.system_instructions"))):
            return text
        for messages in (self._listed_prompt, self.prompt):
            if texts := [m.text for m in messages if m.role == "system" and m.text]:
                return "\n\n".join(texts)
        return None

    @property
    def finish_reason(self) -> str | None:
        names = ("gen_ai.response.finish_reasons", "llm.finish_reason", "ai.response.finishReason")
        reasons = unpacked(first(self.span, *names))
        reason = as_text(reasons[0] if reasons and isinstance(reasons, list) else reasons)
        return reason or (self.completion.finish_reason if self.completion else None)

    def _messages(self, side: str, old_name: str, role: str) -> list[Message]:
        attributes = self.span.attributes
        for event in self.span.events:
            attributes = event["attributes"] | attributes
        return (
            structured_messages(attributes.get(f"gen_ai.{side}.messages"), role)
            or flattened_messages(attributes, f"llm.{side}_messages", role)
            or flattened_messages(attributes, f"gen_ai.{old_name}", role)
            or structured_messages(attributes.get(f"gen_ai.{old_name}"), role)
            or event_messages(self.span.events, side)
        )
