"""Chat messages as logs hold them, and the steps that they describe."""

from demur.formats.json_access import Fields, present, string, unwrapped
from demur.rules.messages import read_message, read_messages
from demur.rules.messages import text_of as text_of
from demur.rules.vocabulary import StepType

_COMMAND_ARGUMENTS = ("command", "cmd", "keystrokes")


def role_of(message: Fields) -> str:
    return read_message(message).role


def said(message: Fields) -> str:
    return read_message(message).text


def said_by(role: str, messages: list[Fields]) -> list[str]:
    return [m.text for m in read_messages(messages) if m.role == role and m.text]


def prompt_fields(messages: list[Fields]) -> Fields:
    """The last thing that the user asked, with the system prompt and any earlier turns."""
    turns = [
        {"role": message.role, "content": message.text}
        for message in read_messages(messages)
        if message.role in ("user", "assistant") and message.text
    ]
    while turns and turns[-1]["role"] != "user":
        turns.pop()
    return present(
        input=turns[-1]["content"] if turns else None,
        messages=turns if len(turns) > 1 else None,
        system_prompt="\n\n".join(said_by("system", messages)),
    )


def message_steps(text: str) -> list[Fields]:
    return [{"type": StepType.MESSAGE, "output": text.strip()}] if text.strip() else []


def tool_step(name: object, arguments: object, output: object, exit_code: object = None) -> Fields:
    """A shell's command is the step's input; any other tool's arguments stay whole."""
    if isinstance(parsed := unwrapped(arguments), dict):
        given = [parsed[key] for key in _COMMAND_ARGUMENTS if string(parsed.get(key))]
        # An editor's `command` is a verb, such as "create", that acts on its `path`.
        arguments = given[0] if given and "path" not in parsed else parsed
    code = exit_code if type(exit_code) is int else None
    return present(
        type=StepType.TOOL, name=string(name), input=arguments, output=output, exit_code=code
    )


def tool_calls(message: Fields) -> list[tuple[str, object, object]]:
    """The id, name and arguments of each, whether or not they are nested under `function`."""
    return [(call.id or "", call.name, call.arguments) for call in read_message(message).calls]
