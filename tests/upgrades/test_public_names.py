"""No released route, field, command, flag or setting is removed or narrowed."""

import json
import shutil

import click
import pytest

from tests.upgrades import interface
from tests.upgrades.breaks import api_breaks, input_breaks

_GONE = object()
_RUNS, _SCHEMAS = ("paths", "/api/v1/runs"), ("components", "schemas")
_LABEL, _RECEIPT = (*_SCHEMAS, "NewLabel"), (*_SCHEMAS, "Receipt")
_LIMIT = (*_RUNS, "get", "parameters", "limit")
_ACCEPTED, _NOTE = (*_RECEIPT, "properties", "accepted"), (*_LABEL, "properties", "note")


def test_every_released_name_still_works():
    assert interface.breaks(interface.describe()) == []


def released(name="openapi"):
    return json.loads((interface.RELEASED / f"{name}.json").read_bytes())


def changed(document, path, value):
    *way, last = path
    owner = document
    for key in way:
        owner = next(p for p in owner if p["name"] == key) if type(owner) is list else owner[key]
    if isinstance(owner, list):
        owner[:] = [each for each in owner if each != last and each not in _named(owner, last)]
    elif value is _GONE:
        del owner[last]
    else:
        owner[last] = value
    return document


def _named(entries, name):
    return [each for each in entries if isinstance(each, dict) and each["name"] == name]


def breaks_after(path, value):
    old, new = released(), changed(released(), path, value)
    old["paths"] = {name: old["paths"][name] for name in (_RUNS[1], "/api/v1/runs/{id}/labels")}
    return list(api_breaks(old, new))


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        (_RUNS, _GONE, "POST /api/v1/runs is gone"),
        ((*_RUNS, "get"), _GONE, "GET /api/v1/runs is gone"),
        (_LIMIT, _GONE, "query:limit is gone"),
        ((*_LIMIT, "required"), True, "query:limit is now required"),
        ((*_LIMIT, "schema", "maximum"), 999, "query:limit has a tighter maximum"),
        ((*_LIMIT, "schema", "minimum"), 2, "query:limit has a tighter minimum"),
        ((*_LIMIT, "schema", "default"), 7, "query:limit has another default"),
        ((*_LIMIT, "schema", "type"), "string", "query:limit no longer takes integer"),
        ((*_LIMIT, "schema", "enum"), [100], "query:limit now takes only listed values"),
        ((*_RUNS, "post", "requestBody", "content", "application/x-ndjson"), _GONE, "son is gone"),
        ((*_RUNS, "post", "responses", "200"), _GONE, "POST /api/v1/runs 200 is gone"),
        (_NOTE, _GONE, "note is gone"),
        (_NOTE, {"type": "string"}, "note no longer takes null"),
        ((*_NOTE, "pattern"), "^a", "note has another pattern"),
        ((*_NOTE, "minLength"), 1, "note has a tighter minLength"),
        ((*_LABEL, "required"), ["verdict", "note"], "note is now required"),
        ((*_SCHEMAS, "PostedRun", "additionalProperties"), False, "no longer takes unknown fields"),
        ((*_SCHEMAS, "Step", "properties", "exit_code"), _GONE, "steps[] exit_code is gone"),
        ((*_SCHEMAS, "StepType", "enum", "declare"), _GONE, "steps[] type lost 'declare'"),
        ((*_SCHEMAS, "Verdict", "enum", "true_refusal"), _GONE, "[] verdict lost 'true_refusal'"),
        (_ACCEPTED, _GONE, "200 application/json accepted is gone"),
        ((*_ACCEPTED, "type"), "number", "accepted may now be number"),
        ((*_ACCEPTED, "type"), ["integer", "null"], "accepted may now be null"),
        ((*_SCHEMAS, "RunPage", "required", "total"), _GONE, "total may now be absent"),
    ],
)
def test_each_kind_of_break_is_caught(path, value, expected):
    found = breaks_after(path, value)
    assert any(each.endswith(expected) for each in found), found


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ((*_LIMIT, "schema", "maximum"), 2000),
        ((*_LIMIT, "schema", "type"), "number"),
        ((*_LABEL, "required"), []),
        ((*_LABEL, "properties", "mood"), {"type": "string"}),
        ((*_RECEIPT, "properties", "seconds"), {"type": "number"}),
        ((*_SCHEMAS, "StepType", "enum"), ["declare", "tool", "message", "thought"]),
    ],
)
def test_an_addition_is_no_break(path, value):
    assert breaks_after(path, value) == []


def test_a_narrowed_command_is_caught():
    def described(*parameters):
        command = click.Command("go", params=list(parameters))
        return interface.describe_command(click.Group(commands=[command]))

    old = described(
        click.Option(["--to", "-t"], envvar="DEMUR_TO", type=click.Choice(["a", "b"])),
        click.Option(["--times"], type=click.IntRange(1)),
        click.Option(["--tag"], multiple=True),
    )
    new = described(
        click.Option(["--to"], type=click.Choice(["a"])),
        click.Option(["--times"], type=click.IntRange(1, 9)),
        click.Option(["--tag"]),
        click.Argument(["file"]),
    )
    assert [each.removeprefix(" go ") for each in input_breaks(old, new)] == [
        "argument 1 is now required",
        "--to lost 'b'",
        "-t is gone",
        "DEMUR_TO is gone",
        "--times has a tighter maximum",
        "--tag no longer takes array",
    ]
    assert list(input_breaks(old, interface.describe_command(click.Group()))) == [" go is gone"]


def test_recording_takes_an_addition_and_refuses_a_break(tmp_path):
    shutil.copy(interface.RELEASED / "settings.json", tmp_path)
    grown = changed(released("settings"), ("properties", "DEMUR_NEW"), {"type": "string"})
    interface.record({"settings": grown}, tmp_path)
    with pytest.raises(SystemExit, match="settings: DEMUR_NEW is gone"):
        interface.record({"settings": released("settings")}, tmp_path)
    assert json.loads((tmp_path / "settings.json").read_bytes()) == grown
