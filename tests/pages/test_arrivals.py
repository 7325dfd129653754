from html import unescape

from tests.support.api import ok, refusal
from tests.support.spans import llm, send, span


def shown(api):
    return " ".join(unescape(api.page("/settings/arrivals")).split())


def test_the_page_says_what_became_of_each_arrival_and_what_mends_it(api):
    assert "Nothing has arrived" in shown(api)
    send(api, llm(2, "<b>Gold?</b>", trace="a" * 32))
    send(api, *(span(2, "chat", trace=digit * 32) for digit in "bc"))
    send(api, span(1, None, trace="d" * 32, resource={"service.name": "billing"}))
    send(api, span(2, "TOOL", trace="e" * 32), span(3, "TOOL", trace="e" * 32))
    api.add_runs(refusal("odd", "Silver?", response={"said": "No."}))

    page = shown(api)
    assert "The latest 6 arrivals made 4 runs." in page
    assert "2 of 6. The trace holds no text.</strong> Set OTEL_INSTRUMENTATION_GENAI_" in page
    assert "1 of 6. The trace made no run: none of its spans" in page
    assert "1 of 6. The trace made no run: it has chains" in page
    assert "1 of 6. demur cannot read the shape of “response”" in page
    assert "a trace of 1 span · billing" in page
    assert page.index("Silver?") < page.index("a trace of 2 spans") < page.index("Gold?")
    assert "<b>Gold" not in api.page("/settings/arrivals")

    send(api, llm(4, trace="e" * 32))
    ok(api.delete("/runs/odd"))
    page = shown(api)
    assert "The latest 5 arrivals made 4 runs." in page
    assert "Silver?" not in page
