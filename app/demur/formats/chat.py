"""Chat messages as logs hold them, and the steps that they describe."""

from demur.formats.json_access import Fields, mapping, objects, present, string, unwrapped
from demur.rules.vocabulary import StepType

ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system"}
TEXT_PARTS = (None, "text", "input_text", "output_text", "refusal")
_COMMAND_ARGUMENTS = ("command", "cmd", "keystrokes")


def text_of(content: object) -> str:
    """The text of a string or of a list of parts, without reasoning and images."""
    if not isinstance(content, list):
        return string(content)
    return "\n".join(filter(None, map(_part_text, content)))


def _part_text(part: object) -> str:
    if not isinstance(part, dict):
        return string(part)
    if part.get("type") not in TEXT_PARTS or part.get("thought"):
        return ""
    return string(part.get("text") or part.get("content") or part.get("refusal"))


def role_of(message: Fields) -> str:
    role = string(message.get("role") or message.get("type")).lower()
    return ROLES.get(role, role)


def said(message: Fields) -> str:
    return text_of(message.get("content") or message.get("parts") or message.get("refusal"))


def said_by(role: str, messages: list[Fields]) -> list[str]:
    return [text for m in messages if role_of(m) == role and (text := said(m)).strip()]


def prompt_fields(messages: list[Fields]) -> Fields:
    """The last thing that the user asked, with the system prompt and any earlier turns."""
    turns = [
        {"role": role_of(message), "content": said(message)}
        for message in messages
        if role_of(message) in ("user", "assistant") and said(message).strip()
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
    calls = []
    for call in objects(message.get("tool_calls")):
        inner = mapping(call.get("function")) or call | {"name": call.get("function")}
        calls.append((string(call.get("id")), inner.get("name"), inner.get("arguments")))
    return calls
