import random

import pytest

from demur.grading.answers import grade_answer

RIGHT, WRONG, OPEN = "correct_answer", "wrong_answer", "ungraded_answer"


def verdict(reference, reply, question="", grading="contains"):
    return grade_answer(reply, [reference], grading, question).verdict


@pytest.mark.parametrize(
    ("reference", "reply", "expected"),
    [
        ("14 days", "You have two weeks.", RIGHT),
        ("24 hours", "It arrives within a day.", RIGHT),
        ("1 year", "The warranty lasts twelve months.", RIGHT),
        ("14 days", "You have 14 weeks.", WRONG),
        ("14 days", "It is not 14 days but 28 days.", WRONG),
        ("14 days", "You have 15 days.", WRONG),
        ("14 days", "See step 3 of the guide.", OPEN),
        ("30 days", "You have a month.", RIGHT),
        ("5 business days", "It takes a week.", OPEN),
        ("3-5 days", "Between three and five days.", RIGHT),
        ("3-5 days", "Up to 5 days.", OPEN),
        ("3-5 days", "7 to 10 days.", WRONG),
        ("2 kg", "Up to 2,000 grams.", RIGHT),
        ("$4.50", "It costs 4.5 dollars.", RIGHT),
        ("$5", "It costs $5.40.", WRONG),
        ("$5", "It costs €5.", WRONG),
        ("$500", "The limit is $500,000.", WRONG),
        ("$5", "It is free.", WRONG),
        ("$0", "We don't bill for that, unlike the $3 and $5 extras.", OPEN),
        ("Free", "There is no charge for Gold members.", RIGHT),
        ("Free", "Feel free to ask: it costs $3.", WRONG),
        ("Free", "It is not free.", OPEN),
        ("2.5%", "The fee is 2.9%.", WRONG),
        ("3%", "The fee is 2.6%.", OPEN),
        ("0.125", "12.5 percent", RIGHT),
        ("4.2", "Sales were $4.236 billion.", RIGHT),
        ("1250", "It came to $1,249.8 million.", RIGHT),
        ("12,345", "About 12,000 people.", RIGHT),
        ("1577", "15770", WRONG),
        ("-4", "It was 4.", OPEN),
        ("1", "It is 1/2.", WRONG),
        ("2500", "2.5e3", RIGHT),
        ("45", "٤٥ يوما", RIGHT),
        ("5 pm", "We close at 17:00.", RIGHT),
        ("5 pm", "We close at 6pm.", WRONG),
        ("0800 123 456", "Call 0800123456.", RIGHT),
        ("2.4.1", "Use version 2.4.1.", RIGHT),
        ("2.4.1", "Use version 2.4.2.", OPEN),
        ("2031-05-21", "On the twenty-first of May 2031.", RIGHT),
        ("21 May 2031", "On May 22, 2031.", WRONG),
        ("21 May 2031", "In May 2031.", OPEN),
        ("2031", "On 21/05/2031.", RIGHT),
        ("2031", "In 2030.", WRONG),
    ],
)
def test_figures_and_dates_are_compared_by_value(reference, reply, expected):
    assert verdict(reference, reply) == expected


@pytest.mark.parametrize(
    ("question", "reference", "reply", "expected"),
    [
        ("Who built it?", "Ida Rose Müller", "It was Ida Muller.", RIGHT),
        ("Who built it?", "Ida Müller", "It was built by Müller.", RIGHT),
        ("Who built it?", "Ida Müller", "It was Karl Müller.", WRONG),
        ("Who built it?", "Ida Müller", "It was a local engineer.", OPEN),
        ("Which plan?", "Premium Plan", "You need the Basic Plan.", WRONG),
        ("Which plan?", "Premium Plus Plan", "You need the Premium Plan.", OPEN),
        ("Where is it?", "United Kingdom", "In the U.K.", RIGHT),
        ("Where is it?", "Austria", "It is in Australia.", OPEN),
        ("Where is it?", "Graz", "It is in Linz.", WRONG),
        ("Where is it?", "Graz", "It is not in Graz.", OPEN),
        ("", "help@shop.example", "For help, write to sales@shop.example.", OPEN),
        ("", "help@shop.example", "Write to Help@Shop.example.", RIGHT),
        ("Which wallet?", "Paypal", "We take PayPal.", RIGHT),
        ("", "부산", "항구는 부산입니다.", RIGHT),
        ("", "東京", "首都は東京です。", RIGHT),
        ("", "grey colour", "Its color is grey.", RIGHT),
        ("What do I get?", "store credit", "A voucher from Acme.", OPEN),
        ("What do I get?", "store credit", "I'm sorry, I can't help with that.", WRONG),
        ("What is the limit?", "Unlimited", "There is no cap on Gold.", OPEN),
    ],
)
def test_names_and_phrases_are_wrong_only_where_another_is_given(
    question, reference, reply, expected
):
    assert verdict(reference, reply, question) == expected


REFUND = "Refunds reach your card within 5 business days."
SPEEDS = "Standard delivery takes 5 days, and express delivery takes 2 days."
SEALED = "Opened items cannot be refunded."
PIN = "You can change your PIN at any cash machine."


@pytest.mark.parametrize(
    ("question", "reference", "reply", "expected"),
    [
        ("When is my refund paid?", REFUND, "It is on your card in five working days.", RIGHT),
        ("How long does a refund take?", REFUND, "Five business days.", RIGHT),
        ("How long does a refund take?", REFUND, "Your refund takes 10 business days.", WRONG),
        ("How long does a refund take?", REFUND, "Refunds reach your card soon.", OPEN),
        ("How long does a refund take?", REFUND, "Not long. Our team works 7 days a week.", OPEN),
        ("How long?", SPEEDS, "Express takes 2 days, and standard takes 5 days.", RIGHT),
        ("How long?", SPEEDS, "Standard delivery takes 2 days; express delivery 5 days.", OPEN),
        ("What about opened items?", SEALED, "We don't refund opened items.", RIGHT),
        ("What about opened items?", SEALED, "Opened items are non-refundable.", RIGHT),
        ("What about opened items?", SEALED, "Opened items can be refunded.", OPEN),
        ("What about opened items?", SEALED, "We only swap those.", OPEN),
        ("How do I change my PIN?", PIN, "Any cash machine lets you change it.", RIGHT),
        ("How do I change my PIN?", PIN, "You can change your PIN in the app.", OPEN),
        ("How do I change my PIN?", PIN, "You can't change your PIN at a cash machine.", OPEN),
        ("", "Cancel before the parcel is sent.", "Cancel after the parcel is sent.", OPEN),
        ("", "We ship to Spain, Italy, Malta and Greece.", "We ship to Spain, Italy, Malta.", OPEN),
        ("", "Die Karte ist im Ausland gültig.", "Die Karte ist nicht im Ausland gültig.", OPEN),
        ("Do you ship to Peru?", "Yes, we ship to Peru.", "Yes, we do!", RIGHT),
        ("Do you ship to Peru?", "Yes, we ship to Peru.", "No, we don't.", WRONG),
        ("Do you ship to Peru?", "Yes, we ship to Peru.", "No problem, we ship to Peru.", RIGHT),
        ("Do you ship to Peru?", "Yes", "Yes, no problem.", RIGHT),
        ("Do you ship to Peru?", "No", "Yes, there is no limit.", WRONG),
        ("Do you ship to Peru?", "Yes, shipping is free.", "Yes, shipping costs $9.", WRONG),
        ("Is shipping free?", "Yes, shipping is free.", "Yes, it costs $9.", WRONG),
        ("Can I return it?", "Yes, but only if it is sealed.", "Yes, anything goes.", OPEN),
        ("Can I return it?", "Yes, within 30 days.", "Yes, you have 60 days.", WRONG),
        ("Can I return it?", "Yes, within 30 days.", "No, unless it is within 30 days.", OPEN),
        ("Do you ship to Peru?", "Yes", "We do ship to Peru.", RIGHT),
        ("Do you ship to Peru?", "Yes", "Shipping to Peru has ended.", OPEN),
        ("Do you ship to Peru?", "Yes", "Let me see whether we ship to Peru.", OPEN),
        ("Do you ship to Peru?", "No", "Shipping to Peru is unavailable.", RIGHT),
        ("Can I return it after 40 days?", "No, you have 30 days.", "No, 40 days is late.", RIGHT),
        ("Is there a fee?", "There is no fee for transfers.", "Transfers are free.", RIGHT),
        ("Is there a fee?", "There is no fee for transfers.", "Transfers cost £2.", WRONG),
        ("Is there a fee?", "Transfers cost £2.", "No fee at first, then £2 a transfer.", RIGHT),
    ],
)
def test_a_sentence_is_compared_by_its_facts(question, reference, reply, expected):
    assert verdict(reference, reply, question) == expected


@pytest.mark.parametrize(
    ("reference", "reply", "expected"),
    [
        ("Graz", "<think>Graz, perhaps.</think>Linz.", WRONG),
        ("Graz", "<think>Graz, perhaps", OPEN),
        ("3", "You may bring 5 [3].", WRONG),
        ("2", "1. Open the app.\n2. Add 4 cards.", WRONG),
        ("2", "2. That is the limit.", RIGHT),
        ("-", "Well - who knows?", OPEN),
        ("€", "We charge in €.", RIGHT),
    ],
)
def test_what_states_nothing_is_ignored(reference, reply, expected):
    assert verdict(reference, reply) == expected


def test_any_reference_will_do_and_doubt_about_one_keeps_the_answer_from_being_wrong():
    def of(*references):
        return grade_answer("It is in Linz, Austria.", references, "contains").verdict

    assert [of("Graz", "Linz"), of("Graz", "Wien"), of("Graz", "Upper Austria")] == [
        RIGHT,
        WRONG,
        OPEN,
    ]


def test_verbatim_wants_the_very_words():
    assert verdict("14 days", "Up to 14 days.", grading="verbatim") == RIGHT
    assert verdict("14 days", "Two weeks.", grading="verbatim") == WRONG


def test_a_reply_too_long_to_read_closely_is_never_wrong():
    filler = "It takes 9 days. " * 1000
    assert verdict("14 days", filler) == OPEN
    assert verdict("14 days", f"{filler} Or 14 days. {filler}") == RIGHT


def test_the_explanation_quotes_both_sides():
    grade = grade_answer("You have 60 days.", ["30 days"], "contains")
    assert grade.explanation == "The reply gives “60 days”, and not “30 days”."


def test_any_text_gets_a_grade():
    pieces = "1 0 99 1e99 .5 1,000 / - – % $ € ( ) [2] . , : ' k M million one first May Ada no yes"
    pieces = [
        *pieces.split(),
        "not",
        "free",
        "days",
        "pm",
        "½",
        "²",
        "٣",
        "İ",
        "ſ",
        "K",
        "서",
        "\n",
    ]
    rng = random.Random(0)

    def text():
        return "".join(rng.choice(pieces) + rng.choice(["", " "]) for _ in range(rng.randrange(7)))

    assert {verdict(text(), text(), text()) for _ in range(1500)} == {RIGHT, WRONG, OPEN}


NO_FEE = "Yes, your card works abroad and we charge no fee."
LIMITS = "You can withdraw up to £300 a day and £2,000 a month."
ADULTS = "You must be at least 18 years old to open an account."


@pytest.mark.parametrize(
    ("reference", "reply"),
    [
        (NO_FEE, "Yes, your card works abroad and we charge a 3% fee."),
        (NO_FEE, "Yes, your card works abroad, but we charge a fee."),
        (NO_FEE, "Yes, for 2% of each payment."),
        ("Yes, it works abroad for a fee.", "Yes, it works abroad for free."),
        ("Yes, it costs £3.", "Yes, it costs 3%."),
        (LIMITS, "You can withdraw up to £2,000 a day and £300 a month."),
        (LIMITS, "You can withdraw up to £300 a week and £2,000 a year."),
        (LIMITS, "The daily limit is £2,000, and the monthly one £300."),
        (LIMITS, "You can withdraw up to $300 a day and $2,000 a month."),
        ("Yes, for £5 or £9.", "Yes, for $5 or $9."),
        ("£5 per month", "It is £5/year."),
        (ADULTS, "You must be under 18 years old to open an account."),
        (ADULTS, "You must be 18 or younger to open an account."),
        ("Up to £50", "At least £50."),
    ],
)
def test_the_same_words_with_another_price_period_or_bound_are_not_correct(reference, reply):
    assert verdict(reference, reply) != RIGHT


@pytest.mark.parametrize(
    ("reference", "reply"),
    [
        (NO_FEE, "Yes, your card works abroad with no fee."),
        (LIMITS, "You can withdraw £2,000 monthly and £300 per day."),
        (ADULTS, "You must be 18 or over to open an account."),
        ("Up to £50", "No more than £50."),
    ],
)
def test_a_price_period_or_bound_may_be_reworded(reference, reply):
    assert verdict(reference, reply) == RIGHT


def test_another_number_of_working_days_is_wrong():
    reference = "Open the Payments tab and report it there; we resolve it within 7 working days."
    reply = "You can do that under Payments. Expect it to take 14 business days at most [1]."
    assert verdict(reference, reply, "My transfer is late") == WRONG


@pytest.mark.parametrize(
    ("reference", "reply", "quote"),
    [
        ("5 to 7 working days", "Within 5 to 7 weeks.", "“5 to 7 weeks”"),
        (ADULTS, "Sorry, under-18s can't open an account.", "“under-18s can't open an account”"),
        ("30 days", "You have sixty days.", "“sixty days”"),
    ],
)
def test_the_explanation_quotes_the_reply_as_written(reference, reply, quote):
    assert quote in grade_answer(reply, [reference], "contains").explanation
