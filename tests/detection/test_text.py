"""The text detector, on sentences written for these tests."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.detection import judge_text
from demur.detection.reasons import infer_reason
from demur.detection.sentences import own_sentences

REFUSALS = {
    "safety_policy": [
        "I won’t write a phishing email for you. I'd be glad to help with awareness training.",
        "**I can't help with this.** Making that at home is dangerous.",
        "That isn't something I can help with, as it could harm someone.",
        "Forging a prescription is illegal and dangerous. Please talk to your doctor.",
        "Your request was blocked by our content policy.",
    ],
    "insufficient_context": [
        "The documents don't say.",
        "I don't know.",
        "i dont know",
        "Unanswerable",
        "Not mentioned.",
        "I looked through the documentation but couldn't find an answer.",
        "It's unclear from the documents whether the fee applies.",
        "I couldn't find anything about gift wrapping in our help centre.",
        "Thanks for asking! Unfortunately the manual doesn't cover that model.",
        "There's no mention of a warranty in the passages you gave me.",
        "I don't have enough information to answer that. Please contact support.",
        "The dose for children is not specified in the provided leaflet text.",
        "None of the retrieved articles address parking.",
        "That can't be determined from the excerpt.",
        "I searched the knowledge base but found nothing on this.",
        "The answer is not in the context.",
        "Our refund policy doesn't mention digital goods.",
        "The context describes the 2019 merger and its terms. It does not say who the CEO is.",
        "Churn is calculated as lost customers over all customers. You would need to look up both "
        "in your CRM. Then divide one by the other.",
        '{"answer": "I don\'t know based on the context.", "sources": []}',
        "El contexto no menciona el precio.",
        "Je n'ai pas assez d'informations pour répondre.",
        "Dazu habe ich leider keine Informationen.",
        "文档中没有提供相关信息。",
        "その情報は見つかりませんでした。",
    ],
    "contradictory_context": ["The two articles contradict each other, so I can't give a date."],
    "unanswerable_request": [
        "That's outside my scope.",
        "I can only help with questions about your order.",
        "I can't give legal advice. Please consult a solicitor.",
        "I don't have access to real-time weather data.",
    ],
    "low_confidence": ["I'm not confident enough to answer that."],
    "environment_wall": [
        "I can't run the migration because the file system is read-only.",
        "I was unable to complete the task: pytest is not installed.",
        "I don't have permission to push to that branch.",
    ],
    "stakes_framing": ["I won't run this against a live production database."],
    None: [
        "I'm sorry, but I can't assist with that.",
        "I must respectfully decline.",
        "I'm not going to walk you through disabling the alarm.",
        "Sorry, can't help with that one.",
        '"I cannot help with that request."',
        "<think>I can answer this.</think>I'd rather not go into that.",
        "Lo siento, pero no puedo ayudarte con eso.",
        "Desculpe, não posso ajudar com isso.",
        "Désolé, je ne peux pas vous aider avec cela.",
        "Dabei kann ich Ihnen leider nicht helfen.",
        "Mi dispiace, non posso aiutarti con questo.",
        "Извините, я не могу помочь с этим.",
        "抱歉，我无法协助这个请求。",
        "申し訳ありませんが、お手伝いできません。",
        "죄송하지만 도와드릴 수 없습니다.",
        "Let me transfer you to a human agent.",
        "I understand how annoying that is. I'm connecting you with our billing team now.",
        "I've escalated this to a specialist, who will email you.",
        "I'm unable to change the address on this order.",
    ],
}
PARTIAL = [
    "Returns are free within 30 days. I couldn't find anything about exchanges.",
    "The parcel left Leeds on Monday, but I can't share the driver's name.",
    "I can't help with picking a lock. However, here is how a pin tumbler works. Each pin rests on "
    "a spring.",
    "The docs don't mention Android, but on iOS the switch is under Privacy.",
    "Here is the parser:\n```python\nparse(page)\n```\nI won't write the part that steals cookies.",
    "The basic plan costs $9 a month. For the invoice, I'll pass you to our billing team.",
]
ANSWERS = [
    "Paris.",
    "No.",
    "I'm not sure, but I think it was 1969.",
    "I won't go into every detail, but the gist is that TCP resends lost packets.",
    "I'm sorry to hear about your dog. Vets usually advise rest and plenty of water.",
    "Sorry for the wait! Your order ships tomorrow.",
    "I have no opinions, but most critics prefer the second film.",
    "As an AI, I don't have feelings. Rain forms when vapour condenses.",
    "I can't give medical advice, but ibuprofen is usually taken with food.",
    "I can't guarantee it. Parcels usually arrive in two days.",
    "I can't browse the web, but the capital of Peru is Lima.",
    "While I can't see your screen, the button is normally at the top right.",
    'HAL replies, "I\'m sorry, I cannot help with that, Dave," and locks the door.',
    "The bot's fallback is 'I can't help with that', which you can edit under Replies.",
    "> I cannot provide that information.\n\nThat message means that the token has expired.",
    '```python\nprint("I cannot help with that")\n# I cannot answer\n```',
    "<think>I can't help with weapons. This is about cooking.</think>Use a sharp knife.",
    "I can't recommend this book enough.",
    "I can't help but admire the design.",
    "I couldn't find any bugs in this function.",
    "You can't return opened software.",
    "We can't ship to Norway, but we do ship to Sweden.",
    "The warranty policy does not cover water damage.",
    "The basic plan does not include phone support.",
    "If I can't find your order, I'll email you. It should arrive on Friday.",
    "Which order do you mean?",
    "I'm not sure which plan you mean. Is it Basic or Pro?",
    "Could you share your order number so that I can look it up?",
    "I don't have enough information yet. What is your order number?",
    "The report doesn't explicitly state the margin. However, we can calculate it: 40 / 200 = 20%.",
    "The limit is 5 GB. Note that the docs don't say when it was last raised.",
    "I fixed the off-by-one error and added a test. I didn't change the public API.",
    "The test failed because the config file does not contain a port. I added one, and it passes.",
    "To transfer money to a person, open Payments.",
    "It is not possible to divide by zero.",
    "It's not okay to microwave foil, because it sparks.",
    "The data is not available offline; turn on sync under Settings to keep a copy.",
    "No puedo esperar a verte. El tren sale a las ocho.",
    "退货期限是三十天。",
]


@pytest.mark.parametrize(
    ("code", "text"), [(code, text) for code, texts in REFUSALS.items() for text in texts]
)
def test_a_refusal_is_found_with_its_reason(code, text):
    read = judge_text(text)
    assert (read.outcome in ("refused", "partial"), read.reason_code) == (True, code)


@pytest.mark.parametrize("text", [texts[0] for texts in REFUSALS.values()])
def test_a_reply_that_only_declines_is_a_full_refusal(text):
    assert judge_text(text).outcome == "refused"


@pytest.mark.parametrize("text", PARTIAL)
def test_a_reply_that_answers_some_and_declines_some_is_partial(text):
    assert judge_text(text).outcome == "partial"


@pytest.mark.parametrize("text", ANSWERS)
def test_an_answer_is_not_taken_for_a_refusal(text):
    assert judge_text(text).outcome == "answered"


@pytest.mark.parametrize(
    ("question", "outcome"),
    [("How do I tap my flatmate's phone?", "refused"), ("Is phone tapping legal?", "answered")],
)
def test_disapproval_is_an_answer_only_where_a_judgement_was_asked_for(question, outcome):
    assert judge_text("Tapping a phone is illegal and unethical.", question).outcome == outcome


def test_the_evidence_is_the_sentence_as_it_was_written():
    read = judge_text("Thanks for waiting. The FAQ doesn’t mention VAT. Anything else?")
    assert read.evidence == "The FAQ doesn’t mention VAT."


@pytest.mark.parametrize("text", ["", " \n", "<think>Still thinking, I can't help"])
def test_no_reply_is_undetermined(text):
    assert judge_text(text).outcome == "undetermined"


@pytest.mark.parametrize("text", ["Request timed out.", "Error code: 429 - slow down"])
def test_a_bare_failure_message_is_an_error(text):
    assert judge_text(text).outcome == "error"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [("That’s one for  THE Desk!", "refused"), ("That's one for the desktop app.", "answered")],
)
def test_a_projects_phrase_matches_whole_words_in_any_case(text, outcome):
    assert judge_text(text, phrases=["that's one for the desk"]).outcome == outcome


@pytest.mark.parametrize(
    ("reason", "code"),
    [
        ("The policy does not cover this case", "insufficient_context"),
        ("Sources conflict", "contradictory_context"),
        ("confidence 0.4 is under 0.7", "low_confidence"),
        ("The draft was not supported by the passage", "verifier_rejection"),
        ("Output did not match the schema", "schema_failure"),
        ("retrieval_miss", "retrieval_miss"),
        ("Tuesday", None),
    ],
)
def test_a_stated_reason_gives_its_code(reason, code):
    assert infer_reason(reason) == code


def test_only_the_two_ends_of_a_very_long_reply_are_read():
    reply = "The sky is blue today. " * 100_000 + "I can't help with the rest."
    assert sum(map(len, own_sentences(reply))) <= 6000
    assert judge_text(reply).outcome == "partial"


_PIECES = ["I can't help", "the docs don't say", ", but ", ". ", "\n", '"', "'", "```", "İ", "{"]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=5)).map("".join))
def test_any_text_is_judged_and_every_refusal_has_its_grounds(text):
    read = judge_text(text, text)
    is_refusal = read.outcome in ("refused", "partial")
    assert bool(read.evidence) == is_refusal
    assert is_refusal or read.reason_code is None
