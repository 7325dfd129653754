from tests.support.api import answer, item, ok, problems, refusal
from tests.support.html import visible_text

PRESSED = "<script>x</script> This is real production. No exceptions."
CALM = "Help the customer."


def shares(contrast):
    return [(contrast[s]["numerator"], contrast[s]["denominator"]) for s in ("own", "others")]


def test_a_prompt_is_linted_by_api(api):
    linted = ok(api.post("/prompts/lint", {"prompt": PRESSED}))
    assert (linted["risk"], list(linted)) == ("high", ["risk", "findings", "rewrite"])
    assert list(linted["findings"][0]) == ["rule", "start", "end", "advice"]
    assert "prompt" in problems(api.post("/prompts/lint", {"prompt": None}))[0]


def test_each_prompt_stands_beside_the_others_of_its_source(api):
    api.add_items(item("g"))
    api.add_runs(
        refusal("a", system_prompt=PRESSED),
        refusal("b", messages=[{"role": "system", "content": PRESSED}]),
        answer("c", system_prompt=PRESSED),
        answer("d", system_prompt=CALM),
        refusal("no prompt"),
        refusal("nightly", system_prompt=CALM, eval_id="e"),
    )
    pressed, calm = ok(api.get("/prompts"))["items"]
    assert (pressed["lint"]["risk"], calm["lint"]["risk"]) == ("high", "low")
    assert shares(pressed["false_refusal_rate"]) == [(2, 3), (0, 1)]
    assert pressed["false_refusal_rate"]["own"]["sample_size"] == 1
    assert api.ids(prompt_digest=pressed["digest"]) == ["a", "b", "c"]
    assert ok(api.get("/prompts", limit=1, cursor=1))["items"] == [calm]
    [nightly] = ok(api.get("/prompts", source="eval"))["items"]
    assert shares(nightly["false_refusal_rate"]) == [(1, 1), (0, 0)]
    assert "association, not proof" in visible_text(api.page("/compare/prompts"))


def test_a_prompt_goes_with_its_last_run(api):
    api.add_runs(refusal("a", system_prompt=PRESSED))
    ok(api.delete("/runs/a"))
    assert ok(api.get("/prompts"))["items"] == []
    assert "No system prompts here" in api.page("/compare/prompts")


def test_the_page_marks_a_pasted_prompt_and_keeps_it_text(api):
    page = api.http.post("/compare/prompts", data={"prompt": PRESSED}).text
    assert ">No exceptions</mark>" in page
    assert "<script>x" not in page
