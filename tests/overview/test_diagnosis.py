from collections import Counter

from demur.overview.diagnosis import PromptRisk, diagnose

MISS, DOUBT = ("retrieval_miss", "true_refusal"), ("low_confidence", "false_refusal")


def causes(*days):
    found = diagnose([Counter(day) for day in days], PromptRisk.NOT_HIGH)
    return [(cause.reason_codes[0], count) for cause, count in found]


def test_the_largest_cause_leads():
    assert causes({DOUBT: 20, MISS: 50}) == [("retrieval_miss", 50), ("low_confidence", 20)]


def test_a_cause_that_has_stopped_gets_no_advice():
    assert causes({DOUBT: 20, MISS: 5}, {MISS: 10}) == [("retrieval_miss", 15)]
    assert ("low_confidence", 20) in causes({DOUBT: 20, MISS: 5}, {MISS: 2})
