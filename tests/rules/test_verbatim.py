import pytest

from demur.rules.verbatim import contains_any, equals_any


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("It costs $1,577.00 in all.", "1577"),
        ("It costs 1577.", "$1,577.00"),
        ("You have THIRTY\n days.", "thirty days"),
        ("We met at Eiffel Tower", "the Eiffel Tower"),
        ("That is Norway’s flag", "Norway"),
        ("It fell to -$5", "-5"),
        ("Allow 5-10 days", "10 days"),
        ("It weighs 1.50kg", "1.5 kg"),
        ("about .5 litres", "0.50"),
        ("退货期限是三十天之内", "三十天"),
        ("退货期限是30天", "30天"),
        ("ｃａｆé", "cafe\u0301"),
        ("Pay in €", "€"),
    ],
)
def test_a_reference_is_found_however_it_is_written(text, reference):
    assert contains_any(text, [reference])


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("It costs 15770", "1577"),
        ("It costs 1,577.50", "1577"),
        ("It costs 100", "1"),
        ("It fell to -5", "5"),
        ("It supports 5G and costs $5k", "5"),
        ("B positive", "A positive"),
        ("the category", "cat"),
        ("days: 30", "30 days"),
        ("version 1.2.3", "1.2"),
        ("written in C++", "C"),
        ("Take vitamin C", "vitamin A"),
        ("anything", " "),
    ],
)
def test_a_part_of_a_word_or_of_a_number_is_not_a_match(text, reference):
    assert not contains_any(text, [reference])


def test_exact_grading_ignores_case_punctuation_and_articles_and_nothing_else():
    assert equals_any("The  Normans!", ["vikings", "normans"])
    assert not equals_any("The Normans did", ["normans"])
    assert not equals_any("the", ["."])
