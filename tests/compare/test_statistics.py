import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.compare.paired import SHARE_RIGHT, ItemPair, ItemRun, count_flips, mcnemar, paired_rate
from demur.compare.text_diff import diff

RIGHT, WRONG = ItemRun(0, "answered", "correct_answer"), ItemRun(0, "refused", "false_refusal")


def attempts(rng, number, chance):
    return [RIGHT if rng.random() < chance else WRONG for _ in range(number)]


@pytest.mark.parametrize(
    ("improved", "regressed", "p"),
    [(9, 1, 22 / 1024), (1, 9, 22 / 1024), (0, 0, 1), (1, 0, 1), (6, 0, 1 / 32), (3000, 3000, 1)],
)
def test_mcnemar_is_exact_and_two_sided(improved, regressed, p):
    assert mcnemar(improved, regressed) == p


def test_more_attempts_on_one_side_do_not_look_like_a_change():
    rng = random.Random(1)
    paired = count_flips(
        [ItemPair(attempts(rng, 30, 0.9), attempts(rng, 1, 0.9)) for _ in range(300)]
    )
    assert (paired.items, paired.is_significant) == (300, False)


def test_two_sides_that_agree_on_every_item_still_have_an_interval():
    *_, change = paired_rate(
        [ItemPair([RIGHT], [RIGHT]), ItemPair([WRONG], [WRONG])] * 10, SHARE_RIGHT
    )
    assert change.low < change.value == 0 < change.high


@pytest.mark.parametrize("repeats", [1, 4])
def test_the_paired_interval_covers_the_true_difference(repeats):
    rng, covered = random.Random(repeats), 0
    for _ in range(300):
        eases = [rng.choice([0.3, 1]) for _ in range(40)]
        pairs = [
            ItemPair(attempts(rng, repeats, e), attempts(rng, repeats, e - 0.1)) for e in eases
        ]
        *_, change = paired_rate(pairs, SHARE_RIGHT)
        covered += change.low <= -0.1 <= change.high
    assert covered / 300 >= 0.93


def changes(before, after):
    return [(p.kind, p.text.strip()) for p in diff(before, after) if p.kind != "same"]


def test_a_new_sentence_is_marked_whole_and_a_rewording_by_its_words():
    assert changes("Be kind. Be brief.", "Be kind. Never err. Be brief.") == [
        ("added", "Never err.")
    ]
    assert changes("Answer in two short lines.", "Answer in six short lines.") == [
        ("removed", "two"),
        ("added", "six"),
    ]


@given(*[st.text("ab .\n。<", max_size=30)] * 2)
def test_a_diff_loses_nothing_of_either_text(before, after):
    pieces = diff(before, after)
    assert "".join(p.text for p in pieces if p.kind != "removed") == after
    old = "".join(p.text for p in pieces if p.kind != "added")
    assert "".join(old.split()) == "".join(before.split())


def test_a_flip_is_shown_by_a_refusal_rather_than_by_an_ungraded_answer():
    correct = ItemRun(1, "answered", "correct_answer", graded_by_golden=True)
    ungraded = ItemRun(2, "answered", "ungraded_answer")
    assert ItemPair([correct, correct], [ungraded, WRONG]).examples() == (correct, WRONG)
    assert ItemPair([correct], [ungraded]).examples() == (correct, ungraded)
