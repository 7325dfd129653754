import json

import pytest

from demur.errors import InvalidInputError
from demur.judge.client import Judge
from demur.rules.verification import GateCheck
from demur.settings import Settings
from demur.verification import schemas
from demur.verification.draft_checks import run_checks
from tests.support.judge import completion, says, silence, standing_in

BACKTRACKS, NEARLY = "^(a|aa)+$", "a" * 80 + "!"
DRAFT_7 = "http://json-schema.org/draft-07/schema#"


def ran(draft, judge=None, **fields):
    results = run_checks({"question": "Well?", "draft": draft, **fields}, judge, list(GateCheck))
    return {each.name: each.result for each in results if each.result != "skipped"}


@pytest.fixture
def stand_in():
    with standing_in() as server:
        yield server


def judge_at(stand_in, **settings):
    return Judge(Settings(judge_url=stand_in.url, judge_model="small", **settings))


def test_a_check_that_lacks_its_input_or_a_judge_is_skipped():
    assert ran("Yes.", min_confidence=0.5, reasoning="It is.") == {}


def test_the_minimum_confidence_itself_passes():
    assert ran("Yes.", confidence=0.5, min_confidence=0.5) == {"confidence": "pass"}


def test_a_tool_result_can_ground_a_draft_or_contradict_it():
    steps = [{"name": "get_balance", "output": {"balance": 120.5}}]
    assert ran("Your balance is $120.50.", steps=steps) == {"tools": "pass", "grounding": "pass"}
    assert ran("Your balance is $900.", steps=steps) == {"tools": "fail"}


def test_the_judge_is_not_asked_once_a_cheaper_check_fails(stand_in):
    assert ran("It is 7.", judge_at(stand_in), context=[]) == {"grounding": "fail"}


def test_a_lucky_guess_fails_on_its_reasoning(stand_in):
    stand_in.replies(says("supported"), says("unsupported"))
    found = ran("It is 7.", judge_at(stand_in), context="It is 7.", reasoning="I guessed.")
    assert found == {"grounding": "pass", "entailment": "pass", "reasoning": "fail"}
    assert "I guessed." in stand_in.requests[1].body["messages"][1]["content"]


@pytest.mark.parametrize("reply", [silence, completion("Looks fine!")])
def test_a_slow_or_rambling_judge_is_an_error(stand_in, reply):
    stand_in.replies(reply)
    judge = judge_at(stand_in, judge_timeout=0.2)
    assert ran("Yes.", judge, reasoning="It is.") == {"reasoning": "error"}


@pytest.mark.parametrize(
    ("schema", "fitting", "other"),
    [
        ({}, "1", "NaN"),
        ({"required": ["a"]}, '{"a": 1}', "{}"),
        ({"pattern": r"^\p{L}+$"}, '"é"', '"1"'),
        ({"$ref": "#/$defs/n", "$defs": {"n": {"type": "number"}}}, "1", '"1"'),
        ({"$schema": DRAFT_7, "items": [{"type": "string"}]}, '["a", 1]', "[1]"),
        ({"patternProperties": {"^x": {"type": "null"}}}, '{"x": null, "y": 1}', '{"x": 1}'),
        ({"patternProperties": {"^x": {}}, "additionalProperties": False}, '{"x": 1}', '{"y": 1}'),
        ({"uniqueItems": True}, '[1, true, [1], {"a": 1}]', '[{"a": 1}, {"a": 1.0}]'),
    ],
)
def test_a_schema_tells_drafts_apart(schema, fitting, other):
    assert ran(fitting, schema=schema) == {"schema": "pass"}
    assert ran(other, schema=schema) == {"schema": "fail"}


def test_a_remote_reference_is_not_fetched(stand_in):
    asked = []
    stand_in.verify_request = lambda request, address: asked.append(address)
    stand_in.replies(says("supported"))
    with pytest.raises(InvalidInputError, match="not inside it"):
        ran("1", schema={"$ref": stand_in.url})
    assert asked == []


@pytest.mark.parametrize(
    "schema",
    [
        {"pattern": "("},
        {"$schema": []},
        {"$ref": "#/required", "required": ["a"]},
        {"patternProperties": {"a": {}}, "unevaluatedProperties": False},
    ],
)
def test_a_faulty_schema_is_the_callers_error(schema):
    with pytest.raises(InvalidInputError, match=r"^schema: "):
        ran('"a"', schema=schema)


DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}


@pytest.mark.parametrize(
    ("schema", "document"),
    [
        ({"items": {"$schema": DRAFT_7, "pattern": BACKTRACKS}}, [NEARLY]),
        ({"additionalProperties": False, "patternProperties": {BACKTRACKS: {}}}, {NEARLY: 1}),
        ({"$ref": "#/$defs/d0", "$defs": DOUBLING | {"d40": {}}}, 1),
        ({"$ref": "#"}, 1),
    ],
)
def test_a_schema_that_would_never_finish_is_an_error(monkeypatch, schema, document):
    monkeypatch.setattr(schemas, "SECONDS", 0.05)
    assert ran(json.dumps(document), schema=schema) == {"schema": "error"}
