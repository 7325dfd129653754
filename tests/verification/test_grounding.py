import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demur.verification.grounding.claims import ungrounded


@pytest.mark.parametrize(
    ("draft", "source"),
    [
        ("It cost $1.25 million.", "a price of 1,250,000 dollars"),
        ("It cost 1,250,000.", "a price of $1.25m"),
        ("It cost $1.3 million.", "a price of 1.262.000 €"),
        ("It cost $8.2 million.", "a price of 8200000"),
        ("It cost 8,200,000.", "a price of 8.2 million"),
        ("It is $1,577.00.", "total: 1577"),
        ("There are about 1,200.", "we counted 1,234"),
        ("It takes 25 days.", "Twenty-five days"),
        ("It takes two hundred and five days.", "205 days"),
        ("At least 5 million.", "5 to 10 million"),
        ("It is the 3rd.", "the third"),
        ("The rate is 25%.", '{"rate": 0.25}'),
        ("We have 250 left.", "bolt,100,250,blue"),
        ("We close at 17:00.", "open until 5 pm"),
        ("退款需要30天", "在30天内退款"),
        ("1. Open the app [2].\n2. Pick one.", "open the app"),
    ],
)
def test_a_number_stands_in_a_source_by_its_value(draft, source):
    assert ungrounded(draft, [source]) == []


@pytest.mark.parametrize(
    ("draft", "source", "missing"),
    [
        ("It cost $1.25 billion.", "$1.25 million", "1.25 billion"),
        ("It cost $1.4 million.", "1,250,000", "1.4 million"),
        ("It cost $250.", "1,250,000", "250"),
        ("It cost $2.", "a price of $2m", "2"),
        ("It cost $19.99.", "$19.98", "19.99"),
        ("It takes 30 days.", "31 days", "30"),
        ("It takes four days.", "three days", "4"),
        ("It opened around 1990.", "in 1992", "1990"),
        ("Install 2.4.2.", "version 2.4.1 or 2", "2.4.2"),
        ("It is an A330.", "the A320", "A330"),
        ("Track 940011189922334455667.", "940011189922334455668", "940011189922334455667"),
    ],
)
def test_another_number_is_named(draft, source, missing):
    assert ungrounded(draft, [source]) == [missing]


DATES = ["2024-03-05T09:30Z", "5 March 2024", "Mar. 5th, 2024", "05.03.2024", "3/5/24"]


@pytest.mark.parametrize("source", [*DATES, "3–5 March 2024", "In 2024, on the 5th of March"])
def test_a_date_stands_in_any_spelling(source):
    for spelled in ["2024-03-05", *DATES[1:], "March 2024", "5 March", "March", "2024"]:
        assert ungrounded(f"It shipped on {spelled}.", [source]) == []


@pytest.mark.parametrize("date", ["March 9, 2024", "2023-03-05", "June 2024", "April"])
def test_a_date_is_not_pieced_together_from_others(date):
    assert ungrounded(f"It was {date}.", ["5 March 2024 and 9 June 2023"]) == [date]


@pytest.mark.parametrize(
    "draft",
    [
        "Certainly. Refunds are quick, and I may help. Note: Keep the receipt.",
        "Certainly.",
        "Yes",
        "## Refund Policy\n- **Next Steps:** Write to us\n- Wait",
        "Contact Smith, or Dr. Muller's team in ZURICH.",
        "It is sold in the U.S. only.",
    ],
)
def test_a_capital_alone_is_no_unknown_name(draft):
    assert ungrounded(draft, ["Ask John Smith or Müller, of Zürich and the United States."]) == []


@pytest.mark.parametrize(
    ("draft", "missing"),
    [
        ("It was built by Maria Lopez.", "Maria Lopez"),
        ("It was built by Dr. Jones.", "Dr Jones"),
        ("Peter Smith built it.", "Peter Smith"),
        ("NASA built it.", "NASA"),
        ("It runs on an iPhone.", "iPhone"),
        ("Lyon", "Lyon"),
        ("Answer: Lyon.", "Lyon"),
        ("Его построил Иванов.", "Иванов"),
    ],
)
def test_an_unknown_name_is_named(draft, missing):
    assert ungrounded(draft, ["It was built by John Smith in Paris."]) == [missing]


def test_a_quotation_must_keep_its_words_in_order():
    source = ["Refunds, when approved, are paid within a week."]
    assert ungrounded("It says “refunds … are paid within a week”.", source) == []
    assert ungrounded('It says "refunds are approved".', source) == ["refunds are approved"]


@pytest.mark.parametrize("wrapping", ["{}", "```json\n{}\n```"])
def test_of_json_only_the_values_are_read(wrapping):
    draft = {"Top 10 Cities": [{"name": "Paris", "size": 2.1e6}, {"name": "Lyon", "size": 7}]}
    text = wrapping.format(json.dumps(draft | {"note": "both are large", "sure": True}))
    assert ungrounded(text, ["Paris has 2.1 million people."]) == ["Lyon", "7"]


def test_a_source_in_json_is_read_without_its_escapes():
    assert ungrounded("It is in Zürich.", [json.dumps({"address": "Main St\nZürich"})]) == []


def test_any_source_will_do_and_each_claim_is_named_once():
    assert ungrounded("Pay 5 or 6, not 7. Never 7.", ["5", "6"]) == ["7"]


@pytest.mark.parametrize(
    ("draft", "source", "missing"),
    [
        ("The fee is $5,000.", "Pay the fee in 5 days.", ["5,000"]),
        ("The fee is $1,000.", "There is a fee.", ["1,000"]),
        ("The fee is $5.", "The fee is $5,000.", ["5"]),
        ("It is 1,250,000.", "It is 1,250.", ["1,250,000"]),
        ("It is about 2,500.", "It is 40.", ["2,500"]),
        ("Take .5 mg.", "Take 5 mg.", ["0.5"]),
        ("Take 0.5 mg.", "Take .5 mg.", []),
        ("It weighs 1,250 kg.", "It weighs 1.25 kg.", []),
    ],
)
def test_a_separator_does_not_let_a_number_pass_for_another(draft, source, missing):
    assert ungrounded(draft, [source]) == missing


PIECES = [
    *'0159 ,.-/:"[]{}\n$%Ae٣İſ天',
    "May ",
    "six",
    "ſix",
    " million",
    "2024",
    "1e999",
    "\ud800",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_can_be_read_and_extra_sources_never_hurt(text):
    assert set(ungrounded(text, [text])) <= set(ungrounded(text, []))


EXPLAINED = (
    "To give a colleague access to the registry, open a terminal and run the command below. " * 2
)


@pytest.mark.parametrize(
    ("draft", "source"),
    [
        ("Try these: 1. Restart it. 2. Wait. 3. Call us.", "Restart it, wait, or call."),
        ("It is covered [1, 2].", "It is covered."),
        ("It ships to the United States.", "We ship to the USA."),
        ("It ships to the United Kingdom.", "We ship to the U.K. only."),
        ("It is an Australian firm.", "A firm from Australia."),
        ("Ask for the annual percentage rate (APR).", "Ask for the rate."),
        ("It is a 501(c) charity.", "It is a charity."),
        ('Press "add card" there.', "Cards are added in the app."),
        ("Benefits - Lower fees", "It costs less."),
        (f"{EXPLAINED}\n```\ngrant --to Alice --days 90\n```", "Use grant."),
        (f"{EXPLAINED} `grant --to Alice`", "Use grant."),
    ],
)
def test_the_form_of_a_reply_is_no_claim(draft, source):
    assert ungrounded(draft, [source]) == []


@pytest.mark.parametrize(
    ("draft", "missing"),
    [
        ("The limit is low: 7. That is all.", "7"),
        ("Ask the card issuer (HSBC).", "HSBC"),
        ('Ask for "the Platinum" card.', "Platinum"),
        ('Here it is:\n```\n{"days": 90}\n```', "90"),
        (f"{EXPLAINED} It lasts `90` days.", "90"),
    ],
)
def test_a_claim_that_only_looks_like_form_is_checked(draft, missing):
    assert ungrounded(draft, ["Cards are added in the app."]) == [missing]
