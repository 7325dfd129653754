"""The options of `demur eval` that say which agent to call, and under which prompts."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from demur.cli.options import Command, option
from demur.errors import InvalidInputError
from demur.formats.decoding import decode

if TYPE_CHECKING:
    from demur.evaluation.agents import Agent


def agent_options(command: Command) -> Command:
    """Add the agent options, and pass `callee` (the agent to call) and `model` to the command."""

    @option("--agent-url", metavar="URL", help="An endpoint that is posted each item as JSON.")
    @option("--agent-command", metavar="COMMAND", help="A program that reads an item on stdin.")
    @option("--model-url", metavar="URL", help="An OpenAI-compatible base URL, ending in /v1.")
    @option("--model", metavar="NAME", help="The model to ask for, and of every run.")
    @option("--temperature", type=click.FloatRange(0, 2), help="For --model-url.")
    @option("--agent-key", metavar="KEY", help="A bearer token for either URL.")
    @wraps(command)
    def with_agent(model: str | None, **given: Any) -> Any:
        names = ("agent_url", "agent_command", "model_url", "temperature", "agent_key")
        callee = _choose(model, **{name: given.pop(name) for name in names})
        return command(callee=callee, model=model, **given)

    return with_agent


def _choose(
    model: str | None,
    agent_url: str | None,
    agent_command: str | None,
    model_url: str | None,
    temperature: float | None,
    agent_key: str | None,
) -> "Agent":
    from demur.evaluation.agents import ChatModel, Endpoint, Program

    match agent_url or None, agent_command or None, model_url or None:
        case str(url), None, None:
            return Endpoint(url, agent_key)
        case None, str(words), None:
            return Program(words)
        case None, None, str(base):
            if not model:
                raise click.UsageError("--model-url needs --model.")
            return ChatModel(f"{base.rstrip('/')}/chat/completions", agent_key, model, temperature)
    raise click.UsageError("Give one of --agent-url, --agent-command and --model-url.")


def read_prompts(files: Sequence[Path], version: str | None) -> dict[str | None, str | None]:
    """The system prompt of each prompt version."""
    if not files:
        return {version: None}
    if version and len(files) > 1:
        raise click.UsageError("Several prompts are named by their files, not by --prompt-version.")
    prompts: dict[str | None, str | None] = {}
    for file in files:
        if (name := version or file.stem) in prompts:
            raise InvalidInputError.because(f"two files are named {name!r}", "--system-prompt")
        prompts[name] = decode(file.read_bytes()).strip() or None
    return prompts


def verify_options(
    gated: bool, schema: Path | None, min_confidence: float | None
) -> dict[str, Any]:
    """The options that are sent to the verification gate with every draft."""
    gate_options: dict[str, Any] = (
        {} if min_confidence is None else {"min_confidence": min_confidence}
    )
    if schema:
        try:
            gate_options["schema"] = json.loads(decode(schema.read_bytes()))
        except (ValueError, RecursionError) as error:
            raise InvalidInputError.because(f"is not JSON: {error}", "--schema") from None
        _check_schema(gate_options["schema"])
    if gate_options and not gated:
        raise click.UsageError("--schema and --min-confidence need --verify.")
    return gate_options


def _check_schema(schema: object) -> None:
    """Reject a bad schema before any model call is paid for."""
    from demur.verification.schemas import TooHardError, schema_error

    if not isinstance(schema, dict | bool):
        raise InvalidInputError.because("must be a JSON Schema", "--schema")
    with suppress(TooHardError):
        schema_error("null", schema)
