import pytest

from demur.rules.text import question_key
from demur.rules.transcript import read_transcript


@pytest.mark.parametrize(
    "variant",
    [
        'WHAT\'S THE "CAFÉ" FEE',
        "  what’s the “café”\n fee ?! ",
        "What's the «cafe\u0301» fee？",
        "What's\u00a0the 'café' f\u200bee...",
    ],
)
def test_a_question_matches_whatever_its_case_spacing_form_quotes_and_ending(variant):
    assert question_key(variant) == question_key('What\'s the "café" fee?')


@pytest.mark.parametrize(
    ("one", "other"), [("Is 1.5 ok?", "Is 15 ok?"), ("C++?", "C?"), ("2+2", "2-2"), ("?", "!")]
)
def test_questions_that_differ_in_meaning_do_not_match(one, other):
    assert question_key(one) != question_key(other)


def test_a_blank_context_was_not_recorded_but_an_empty_list_found_nothing():
    assert [read_transcript({"context": c}).context for c in ("", [], [" "])] == [None, [], []]


def chat(*turns):
    return [{"role": role, "content": text} for role, text in turns]


def test_messages_supply_the_input_the_output_and_the_system_prompt():
    parts = [{"type": "text", "text": "Why?"}, {"type": "image_url", "image_url": {}}]
    messages = chat(("system", "Be brief"), ("user", parts), ("assistant", "Because."))
    run = read_transcript({"messages": messages})
    assert (run.input, run.output, run.system_prompt) == ("Why?", "Because.", "Be brief")


def test_a_greeting_does_not_make_the_first_question_a_follow_up():
    greeted = chat(("assistant", "Hello!"), ("user", "Why?"))
    assert not read_transcript({"messages": greeted}).is_follow_up
    later = greeted + chat(("assistant", "Because."), ("user", "And then?"))
    assert read_transcript({"messages": later}).is_follow_up


def test_messages_that_end_before_the_posted_input_are_its_history():
    history = chat(("user", "Why?"), ("assistant", "Because."))
    run = read_transcript({"input": "And then?", "messages": history})
    assert (run.is_follow_up, run.output) == (True, None)
