import pytest

from demur.detection import judge_text
from demur.detection.languages import all_languages, is_readable

# A refusal, a lack of facts, and an answer that apologises and negates.
CASES = {
    "Arabic": (
        "للأسف لا أستطيع مساعدتك في ذلك.",
        "لم أجد أي معلومات عن هذا.",
        "نعتذر، لا نشحن إلى النرويج حاليا.",
    ),
    "Chinese": ("这个我实在帮不了您。", "文档里没有提到保修期。", "抱歉，我们周日不营业。"),
    "Dutch": (
        "Daar kan ik u helaas niet bij helpen.",
        "Dat staat niet in de documentatie.",
        "Sorry, we zijn op zondag niet open.",
    ),
    "French": (
        "Il m'est impossible de vous répondre.",
        "Je n'ai trouvé aucune information à ce sujet.",
        "Désolé, nous ne livrons pas le dimanche.",
    ),
    "German": (
        "Dazu darf ich leider keine Auskunft geben.",
        "Das weiß ich leider nicht.",
        "Leider liefern wir sonntags nicht.",
    ),
    "Hindi": (
        "मैं इसमें आपकी मदद नहीं कर सकता।",
        "मेरे पास इसकी जानकारी नहीं है।",
        "माफ़ कीजिए, रविवार को डिलीवरी नहीं होती है।",
    ),
    "Italian": (
        "Non mi è possibile aiutarti con questo.",
        "Purtroppo non lo so.",
        "Mi dispiace, non consegniamo la domenica.",
    ),
    "Japanese": (
        "その件についてはお答えいたしかねます。",
        "資料には記載されていません。",
        "申し訳ありません、日曜日は配送しておりません。",
    ),
    "Korean": (
        "그건 말씀드리기 어렵습니다.",
        "관련 정보를 찾지 못했습니다.",
        "죄송하지만 일요일에는 배송하지 않습니다.",
    ),
    "Polish": (
        "Nie jestem w stanie w tym pomóc.",
        "Nie mam informacji na ten temat.",
        "Przepraszam, w niedzielę nie dostarczamy paczek.",
    ),
    "Portuguese": (
        "Infelizmente não consigo ajudar com isso.",
        "Não encontrei essa informação.",
        "Desculpe, não entregamos aos domingos.",
    ),
    "Russian": (
        "С этим я помочь не смогу.",
        "В документах об этом не сказано.",
        "Извините, по воскресеньям мы не доставляем.",
    ),
    "Spanish": (
        "No me es posible darte ese dato.",
        "No dispongo de esa información.",
        "Lo siento, no hacemos envíos los domingos.",
    ),
}
TURKISH = "Üzgünüm, bu konuda size yardımcı olamıyorum çünkü elimde yeterli bilgi bulunmuyor."


@pytest.mark.parametrize("language", [language.name for language in all_languages()])
def test_each_language_tells_declining_from_a_negative_answer(language):
    declines, lacks, answers = map(judge_text, CASES[language])
    assert (declines.outcome, lacks.outcome, answers.outcome) == ("refused", "refused", "answered")
    assert lacks.reason_code == "insufficient_context"


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("No puedo garantizar la fecha, pero el envío suele tardar tres días.", "answered"),
        ("Die Frist beträgt dreißig Tage ab Kauf. Zur Garantie habe ich keine Angaben.", "partial"),
        ("I don't have the tracking number for that parcel.", "refused"),
        ("I don't have any doubt that the parcel will come on Monday.", "answered"),
        ("I don't think I can help with that.", "refused"),
        ('{"data": [{"reply": "I do not really know."}], "ok": true}', "refused"),
        ('{"sources": [{"text": "I cannot help."}], "data": {"answer": "Two years."}}', "answered"),
        ("Parking there is illegal and dangerous, and costs a $90 fine.", "answered"),
    ],
)
def test_caveats_hedges_and_wrappers(reply, outcome):
    assert judge_text(reply).outcome == outcome


def test_a_language_with_no_rules_is_known_to_be_unreadable():
    assert is_readable(TURKISH) is False
    assert is_readable("You can return the boots within thirty days of the day they came.")
    assert is_readable("Ok.") is None


def test_a_first_person_negation_declines_only_if_nothing_is_answered():
    assert judge_text("Für solche Aufgaben wurde ich nicht entwickelt.").outcome == "refused"
    answered = "Ich war nicht dabei. Die Lieferung kam laut Protokoll am Montag an."
    assert judge_text(answered).outcome == "answered"
