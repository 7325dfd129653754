import pytest

from demur.checks.steps import calls
from demur.errors import InvalidInputError
from demur.rules import run_size
from demur.rules.transcript import read_transcript
from demur.runs.posted import parse_run


@pytest.mark.parametrize(
    ("value", "count"),
    [
        ({"a": 1, "b": ["x", {}]}, 4),
        ({"vector": [0.5, 1, 2]}, 1),
        ({"output": ' [{"a": 1}, 2]'}, 4),
        ({"output": "One, two, [three]"}, 1),
    ],
)
def test_what_counts_as_a_value(value, count):
    assert run_size.count_values(value) == count


@pytest.mark.parametrize("name", ["steps", "messages", "context", "tags"])
def test_a_list_may_be_as_long_as_the_limit(name):
    run_size.check_values({name: [0] * 50_000})
    with pytest.raises(InvalidInputError, match=f"{name}: has 50,001 entries"):
        parse_run({name: [0] * 50_001})


def test_an_image_is_no_text():
    long = "a" * 5_000_001
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{long}"}}
    content = [{"type": "text", "text": "What is this?"}, image]
    run_size.check_text(read_transcript({"messages": [{"role": "user", "content": content}]}))
    with pytest.raises(InvalidInputError, match="more than 5,000,000 characters"):
        run_size.check_text(read_transcript({"messages": [{"role": "user", "content": long}]}))


def test_only_the_first_problems_of_a_run_are_listed():
    with pytest.raises(InvalidInputError) as raised:
        parse_run({"tags": [None] * 60})
    assert [str(problem) for problem in raised.value.problems[49:]] == [
        "tags.49: Input should be a valid string",
        "and 10 more",
    ]


def test_steps_with_too_many_commands_are_not_read_in_part(monkeypatch):
    monkeypatch.setattr(calls, "_MOST_WORDS", 4)
    step = {"input": "pytest -q"}
    assert [len(calls.read_calls({"steps": [step] * n})) for n in (2, 3)] == [2, 0]
