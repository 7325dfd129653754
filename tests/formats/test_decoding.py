import json

import pytest

from demur.formats.decoding import decode

QUESTIONS = [
    ("Сколько стоит доставка?", "cp1251"),
    ("Ile kosztuje wysyłka? Proszę o odpowiedź.", "cp1250"),
    ("Kolik stojí doprava? Děkuji, přeji hezký den.", "cp1250"),
    ("送料はいくらですか。返品できますか。", "cp932"),
    ("运费是多少？可以退货吗？", "gbk"),
    ("배송비는 얼마인가요?", "cp949"),
    ("Πόσο κοστίζει η αποστολή;", "cp1253"),
    ("¿Cuánto cuesta el envío a España?", "cp1252"),
    ("Où est ma commande ? Elle est très chère.", "cp1252"),
    ("Perché è così?", "cp1252"),
    ("Qual è la città più bella?", "cp1252"),
    ("Può già", "cp1252"),
    ("Très bien", "cp1252"),
    ("It’s £5 – or €6?", "cp1252"),
    ("Is that a naïve question?", "cp1252"),
    ("Is crème brûlée on the menu?", "cp1252"),
    ("Do you ship to São Paulo?", "cp1252"),
    ("Do you ship to Tromsø?", "cp1252"),
    ("Plain words", "utf-16-be"),
    ("运费是多少？", "utf-16-le"),
    ("Grüße", "utf-16"),
    ("Grüße", "utf-32"),
]


@pytest.mark.parametrize(("question", "encoding"), QUESTIONS)
def test_tables_and_json_are_read_in_the_encoding_that_they_were_saved_in(question, encoding):
    for text in (
        f"question,answerable\n{question},yes\n",
        json.dumps({"input": question, "output": "No."}, ensure_ascii=False),
    ):
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(("question", "encoding"), QUESTIONS)
def test_a_few_rows_are_read_right_among_many_in_english(question, encoding):
    text = "question\n" + ("How much is the delivery to my home?\n" * 60 + f"{question}\n") * 5
    assert decode(text.encode(encoding)) == text


def test_the_first_letter_beyond_ascii_may_come_late():
    text = "question\n" + "How much is it?\n" * 20_000 + "Сколько стоит доставка?\n" * 3
    assert decode(text.encode("cp1251")) == text


@pytest.mark.parametrize("text", ["é", "Ã©", "a\0b", "~{<:Ky2;~}", "+AGE-", "\x1b$B$3\x1b(B", ""])
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == decode(text.encode("utf-8-sig")) == text
