"""Fast ways of working things out, against plain ones."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from demur.queries.repeats import count_repeats, mark, pack
from demur.rules.rates import FORMULAS
from demur.rules.text import question_key
from demur.rules.transcript import Transcript
from demur.storage import search_terms

STANDINGS = [
    *((o, "true_refusal", "retrieval_miss") for o in ("refused", "partial")),
    *(
        (o, v, None)
        for o in ("refused", "partial")
        for v in (None, "true_refusal", "false_refusal")
    ),
    *(("answered", v, None) for v in (None, "missed_refusal", "correct_answer", "wrong_answer")),
    ("answered", "ungraded_answer", None),
]
PIECES = st.sampled_from([*"aZ9_ \t\x1c\"`'.-’“é́\u200b漢字ﬁİ", "a" * 70])


@given(st.lists(st.tuples(st.sampled_from([1, 2, 70_000, 2**28 - 1]), st.sampled_from(STANDINGS))))
def test_repeats_are_the_runs_beyond_the_first_of_each_item(runs):
    counted = count_repeats(pack(Counter(mark(item, *standing) for item, standing in runs)))
    for name, formula in FORMULAS.items():
        items = [item for item, standing in runs if set(standing) & set(formula.denominator)]
        assert counted[name] == len(items) - len(set(items))


@given(st.lists(PIECES).map("".join))
def test_text_is_indexed_under_the_terms_that_the_tokenizer_gives(text):
    assert search_terms.index_terms(Transcript(text)) == sorted(search_terms._terms(text).split())


def test_a_question_keeps_the_key_under_which_it_is_stored():
    assert (
        question_key('Can I pay , in "gold" ?')
        == question_key("can i pay,in “gold”")
        == 3013359319041455278
    )
