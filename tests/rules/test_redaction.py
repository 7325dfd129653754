import pytest

from demur.errors import InvalidInputError
from demur.rules.redaction import Redactor, Sensitive, check_pattern, pseudonym

EVERYTHING = Redactor(Sensitive)
PEM = "RSA PRIVATE KEY"


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("Write to a.b+c@mail.example.org.", "Write to [email]."),
        ("邮箱是zoë@example.com谢谢", "邮箱是[email]谢谢"),
        ("Card 4111 1111 1111 1111 12/29", "Card [card] 12/29"),
        ("4111-1111-1111-1111, or 378282246310005", "[card], or [card]"),
        ("On +44 20 7946 0958 or (415) 555-0132.", "On [phone] or [phone]."),
        ("415-555-0132, 020 7946 0958, +14155550132", "[phone], [phone], [phone]"),
        ("card-4111111111111111, no.4111.1111.1111.1111", "card-[card], no.[card]"),
        ("exp 12/2026 4111\u00a01111\u00a01111\u00a01111", "exp 12/2026 [card]"),
        ("Tel.415-555-0132", "Tel.[phone]"),
        ("AWS_SECRET_ACCESS_KEY=abcd/1234", "AWS_SECRET_ACCESS_KEY=[secret]"),
        (
            'password:  hunter22, \\"token\\": \\"abcd\\"',
            'password:  [secret], \\"token\\": \\"[secret]\\"',
        ),
        (f"-----BEGIN {PEM}-----\nProc-Type: 4\nabc\n-----END {PEM}----- ok", "[secret] ok"),
        ("Call me on 4155550132", "Call me on [phone]"),
        ("Use sk-" + "a1" * 12, "Use [secret]"),
        ("Authorization: Bearer " + "a1" * 12, "Authorization: Bearer [secret]"),
        ("My password is hunter22, thanks", "My password is [secret], thanks"),
        ('{"api_key": "abcd1234"}', '{"api_key": "[secret]"}'),
        ("postgresql://me:hunter2@db/x", "postgresql://me:[secret]@db/x"),
        ("redis://:pw@db, amqp://me:p%40s@s@mq", "redis://:[secret]@db, amqp://me:[secret]@mq"),
        ("**Password:** Hunter2024", "**Password:** [secret]"),
        ("**Password**: `Hunter 2024`", "**Password**: `[secret]`"),
        ("Password: **Hunter2024** it is", "Password: **[secret]** it is"),
        ("My password is: Sunshine1", "My password is: [secret]"),
        ("my password: sunshine and it fails", "my password: [secret] and it fails"),
        ("To reset your password: Temp1234", "To reset your password: [secret]"),
        ("Mot de passe\u00a0: soleil", "Mot de passe\u00a0: [secret]"),
        ('{"password": "two words"}', '{"password": "[secret]"}'),
        ("Authorization: Basic dXNlcjpwdw==", "Authorization: Basic [secret]"),
        ('{"Authorization": "Basic dXNlcjpwdw=="}', '{"Authorization": "Basic [secret]"}'),
        ("0151 23456789, 030/12345678, 0049 151 23456789", "[phone], [phone], [phone]"),
        (
            "+33\u00a06\u00a012\u202f34\u00a056\u00a078 or 415\u2011555\u20110132",
            "[phone] or [phone]",
        ),
        ("/u?to=jane%40example.com&n=%2B4915123456789", "/u?to=[email]&n=[phone]"),
        (r'{"a": "key:\nsk-' + "a1" * 12 + r'\nok"}', r'{"a": "key:\n[secret]\nok"}'),
        (r'{"a": "Hi\n415-555-0132\\n\u002B14155550132"}', r'{"a": "Hi\n[phone]\\n[phone]"}'),
        (r'{"a": "\u00e9\nzo\u00eb@example.com\n"}', r'{"a": "\u00e9\n[email]\n"}'),
        ('{"customerPhoneNumber": "4155550132"}', '{"customerPhoneNumber": "[phone]"}'),
    ],
)
def test_personal_data_and_secrets_are_taken_out_once_and_for_all(text, redacted):
    assert EVERYTHING.text(text) == redacted
    assert EVERYTHING.text(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "Order 4111111111111112 for $1,577.00",
        "On 2026-03-01 at 09:30, or 01.03.2026 10:00",
        "Version 1.2.3, ticket #1234567890, pi 3.4111111111111111",
        "My password is wrong, and the token is expired",
        "To reset your password: click Settings",
        "**To change your password:** Settings > Account",
        'Error: token: expired. {"next_token": null}',
        "UPC 012345678905, open 09.00-17.30, on 01/03/2026 10:00",
        "Basic authentication is at https://example.com:8080/a@b, 50%25 off",
    ],
)
def test_ordinary_numbers_and_words_are_left(text):
    assert EVERYTHING.text(text) == text


def test_a_run_is_redacted_at_every_depth_but_keeps_what_ties_it_to_others():
    body = {
        "id": "415-555-0132",
        "user_id": "a@example.com",
        "conversation_id": "c-1",
        "metadata": {"a@example.com": [{"card": 4111111111111111, "db_password": "plain"}]},
    }
    assert EVERYTHING.run(body) == {
        "id": "415-555-0132",
        "user_id": pseudonym("a@example.com"),
        "conversation_id": "c-1",
        "metadata": {"[email]": [{"card": "[card]", "db_password": "[secret]"}]},
    }


def test_a_key_can_give_its_value_away_and_no_value_is_lost_to_a_redacted_key():
    redacted = EVERYTHING.value({"a@x.com": 1, "b@x.com": 2, "phone": 4155550132, "max_tokens": 5})
    assert redacted == {"[email]": 1, "[email] 1": 2, "phone": "[phone]", "max_tokens": 5}


def test_only_the_chosen_kinds_and_the_projects_own_patterns_apply():
    redactor = Redactor(["email"], [r"ACME-\d+", "x*"])
    assert redactor.text("ACME-12 a@b.co 415-555-0132") == "[redacted] [email] 415-555-0132"


def test_a_pattern_that_runs_away_refuses_the_text(monkeypatch):
    monkeypatch.setattr("demur.rules.redaction._PATTERN_TIMEOUT_SECONDS", 0.01)
    with pytest.raises(InvalidInputError, match="took too long"):
        Redactor(patterns=["(a|aa)+$"]).text("a" * 200 + "!")


@pytest.mark.parametrize("pattern", ["(", "((a{1000}){1000}){1000}"])
def test_a_pattern_that_cannot_be_compiled_is_refused(pattern):
    with pytest.raises(ValueError, match=r"regular expression|too many times"):
        check_pattern(pattern)
