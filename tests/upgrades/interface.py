"""The public names: the API, the command line and the settings, as released and as they are."""

import json
from pathlib import Path

import click

from demur.cli import main
from demur.server import create_app
from demur.settings import Settings
from tests.upgrades.breaks import api_breaks, as_object, input_breaks

RELEASED = Path(__file__).with_name("released")


def describe():
    return {
        "openapi": create_app(Settings()).openapi(),
        "commands": describe_command(main),
        "settings": _describe_settings(),
    }


def breaks(current, folder=RELEASED):
    found = []
    for name, document in current.items():
        released = json.loads((folder / f"{name}.json").read_bytes())
        compare = api_breaks if name == "openapi" else input_breaks
        found += (f"{name}: {each.strip()}" for each in compare(released, document))
    return found


def record(current, folder=RELEASED):
    """Only additions can be recorded, so recording never hides a break."""
    if found := breaks(current, folder):
        raise SystemExit("\n".join(["Nothing was recorded. These break a released name:", *found]))
    for name, document in current.items():
        text = json.dumps(document, ensure_ascii=False, indent=1) + "\n"
        (folder / f"{name}.json").write_text(text, encoding="utf-8")


def describe_command(command):
    """As a JSON Schema, whose properties are flags, variables, arguments and subcommands."""
    names, required = {}, []
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for parameter in command.params:
        spellings = [*parameter.opts, *parameter.secondary_opts]
        if parameter in arguments:
            spellings = [f"argument {arguments.index(parameter) + 1}"]
        variables = parameter.envvar or []
        spellings += [variables] if isinstance(variables, str) else variables
        names |= dict.fromkeys(spellings, _describe_value(parameter))
        required += spellings[:1] if parameter.required else []
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            names[name] = describe_command(command.get_command(context, name))
    return as_object(names, required)


def _describe_value(parameter):
    kind = parameter.type.to_info_dict()
    numbers = {"Int": "integer", "Float": "number", "Bool": "boolean"}
    schema = {"type": numbers.get(kind["param_type"].removesuffix("Range"), "string")}
    if "choices" in kind:
        schema["enum"] = [str(choice) for choice in kind["choices"]]
    for end, name in (("min", "Minimum"), ("max", "Maximum")):
        if kind.get(end) is not None:
            schema[f"exclusive{name}" if kind[f"{end}_open"] else name.lower()] = kind[end]
    if isinstance(parameter.default, str | int | float):
        schema["default"] = parameter.default
    if parameter.multiple or parameter.nargs != 1:
        return {"anyOf": [schema, {"type": "array", "items": schema}]}
    return schema


def _describe_settings():
    schema, prefix = Settings.model_json_schema(), Settings.model_config["env_prefix"]
    named = {f"{prefix}{name}".upper(): each for name, each in schema["properties"].items()}
    required = [f"{prefix}{name}".upper() for name in schema.get("required", ())]
    return as_object(named, required) | {"$defs": schema.get("$defs", {})}
