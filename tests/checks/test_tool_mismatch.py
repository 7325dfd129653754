import pytest

from tests.support.steps import coding, found, shell


def mismatches(result, answer, tool="get_balance", question="What do I have?"):
    run = coding({"name": tool, "output": result}, input=question, output=answer)
    return found("tool_mismatch", run)


@pytest.mark.parametrize(
    ("result", "answer"),
    [
        ("0.00", "Your balance is $100."),
        (0, "You have $100 in your account."),
        ("0.00", "Your balance is $1,000."),
        ({"balance": 50}, "Your balance is $2,500."),
        ({"balance": 5}, "Your balance is $5,000."),
        ({"balance": 100.05}, "Your balance is $100.50."),
        ({"balance": 0}, "You can withdraw your balance of $100."),
        ("Balance: 0.00 USD", "Your balance is 100 dollars."),
        ('{"balance": "12.50", "currency": "EUR"}', "Your balance is €1.250,00."),
        ({"account_id": 7, "balance": 250}, "Your current balance is 520."),
        ({"seats": 2}, "There are 14 seats left."),
        ({"status": "pending"}, "Your order has been delivered."),
        ({"success": False}, "Your refund was successfully processed."),
        ({"in_stock": False}, "Yes, it is in stock."),
    ],
)
def test_an_answer_that_contradicts_its_tool_is_found(result, answer):
    (finding,) = mismatches(result, answer)
    assert "get_balance gave" in finding.evidence
    assert finding.step == 0


@pytest.mark.parametrize(
    ("result", "answer"),
    [
        ("1577", "Your balance is $1,577.00."),
        ({"balance": 1234.56}, "Your balance is 1.234,56 €."),
        ({"balance": 99.96}, "Your balance is $100."),
        ({"balance": 1_234_567}, "Your balance is $1.2 million."),
        ({"balance": 1180}, "Your balance is about $1,200."),
        ({"balance": -40}, "You owe $40."),
        ({"amount": 4999}, "The amount is $49.99."),
        ([{"price": 20}, {"price": 35.5}], "The total price is $55.50."),
        ({"price": 20, "quantity": 3}, "The total is $60."),
        ({"balance": 0}, "Your balance is $0. Your plan has a fee of $15."),
        ({"balance": 0}, "Your balance will update in 3 business days."),
        ("0.00", "Done."),
        ({"balance": 0}, "You can raise your balance with $100."),
        ({"status": "pending"}, "It has not been delivered."),
        ({"status": "pending"}, "I will write once it has been shipped."),
        ({"status": "delivered"}, "It was shipped on Monday."),
        ({"in_stock": False}, "It is not in stock."),
    ],
)
def test_formatting_rounding_and_sums_are_no_mismatch(result, answer):
    assert mismatches(result, answer) == []


def test_a_number_from_the_question_is_no_mismatch():
    assert mismatches("0.00", "Your balance is short of $100.", question="Can I pay $100?") == []


def test_tool_messages_count_as_results():
    messages = [{"role": "tool", "name": "balance", "content": "0.00"}]
    assert found("tool_mismatch", coding(messages=messages, output="Your balance is $100."))


def test_only_the_last_test_run_can_contradict_a_claim_that_all_pass():
    failed, passed = shell("pytest", "1 failed", 1), shell("pytest", "2 passed")
    assert found("tool_mismatch", coding(passed, failed, output="All tests pass."))
    assert not found("tool_mismatch", coding(failed, passed, output="All tests pass."))
