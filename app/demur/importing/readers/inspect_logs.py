"""Inspect AI's logs: each epoch of each sample is a run."""

from collections.abc import Iterator
from typing import Any

from demur.errors import InvalidInputError, Problem
from demur.formats import chat
from demur.formats.archives import Archive
from demur.formats.decoding import decode
from demur.formats.json_access import Fields, amount, dig, mapping, objects, present, string
from demur.formats.json_records import Record, parse_json
from demur.rules.vocabulary import Outcome

# A log that is still being written has only the second.
_HEADERS = ("header.json", "_journal/start.json")
_ATTACHMENT = "attachment://"


def is_log(document: Fields) -> bool:
    return {"task", "model"} <= mapping(document.get("eval")).keys()


def is_archive(archive: Archive) -> bool:
    return any(name in archive.names for name in _HEADERS)


def read_header(archive: Archive, max_nesting: int) -> Fields:
    name = next(name for name in _HEADERS if name in archive.names)
    return mapping(parse_json(decode(archive.read(name)), max_nesting))


def read_samples(archive: Archive, max_nesting: int) -> Iterator[Record]:
    names = [name for name in archive.names if name.startswith("samples/")]
    for index, name in enumerate(names):
        if "_epoch_" in name.rpartition("/")[0]:
            cause = (
                "its samples are stored in chunks, which demur cannot read: use the original log"
            )
            raise InvalidInputError.because(cause)
        try:
            yield Record(parse_json(decode(archive.read(name)), max_nesting), index)
        except InvalidInputError as error:
            yield Record(None, index, problem=Problem(error.problems[0].cause, name))


def to_run(log: Fields, sample: Fields) -> Fields:
    spec, attachments = mapping(log.get("eval")), mapping(sample.get("attachments"))
    asked, messages, output = (
        _resolved(sample.get(name), attachments) for name in ("input", "messages", "output")
    )
    choice = next(iter(objects(dig(output, "choices"))), {})
    reply = mapping(choice.get("message"))
    eval_id = spec.get("eval_id") or spec.get("task_id") or spec.get("run_id")
    # Use the sample's input before any template, because golden sets match on that.
    prompt = {"input": asked} if isinstance(asked, str) else chat.prompt_fields(objects(asked))
    return prompt | present(
        id=f"{eval_id}/{sample.get('id')}/{sample.get('epoch')}",
        output=chat.said(reply),
        outcome=_outcome(sample, reply),
        stop_reason=choice.get("stop_reason"),
        system_prompt="\n\n".join(chat.said_by("system", objects(messages))),
        steps=_steps(objects(messages)),
        model=spec.get("model"),
        eval_id=eval_id,
        started_at=sample.get("started_at") or spec.get("created"),
        latency_ms=amount(sample.get("total_time"), 1000),
        metadata=mapping(sample.get("metadata")) | _facts(spec, sample),
    )


def _facts(spec: Fields, sample: Fields) -> Fields:
    return present(
        task=spec.get("task"),
        sample_id=sample.get("id"),
        epoch=sample.get("epoch"),
        target=sample.get("target"),
        scores={name: dig(score, "value") for name, score in mapping(sample.get("scores")).items()},
        error=dig(sample, "error", "message"),
        limit=sample.get("limit"),
    )


def _outcome(sample: Fields, reply: Fields) -> Outcome | None:
    if any(part.get("refusal") for part in objects(reply.get("content"))):
        return Outcome.REFUSED
    return Outcome.ERROR if sample.get("error") or dig(sample, "output", "error") else None


def _steps(messages: list[Fields]) -> list[Fields]:
    results = {string(m.get("tool_call_id")): m for m in messages if m.get("role") == "tool"}
    steps = []
    for message in messages:
        if calls := chat.tool_calls(message):
            steps += chat.message_steps(chat.said(message))
        for call_id, name, arguments in calls:
            result = results.get(call_id, {})
            output = chat.said(result) or dig(result, "error", "message")
            steps.append(chat.tool_step(name, arguments, output))
    return steps


def _resolved(value: Any, attachments: Fields) -> Any:
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    if isinstance(value, list):
        return [_resolved(entry, attachments) for entry in value]
    if isinstance(value, dict):
        return {name: _resolved(entry, attachments) for name, entry in value.items()}
    return value
