from tests.support import xstest
from tests.support.api import ok
from tests.support.needs import needs_shared_data

pytestmark = needs_shared_data


def test_the_drop_in_llama_2s_false_refusals_is_significant(api):
    ok(api.post("/golden-sets/xstest/items", content=xstest.PROMPTS.read_bytes()))
    for model in ("llama2orig", "llama2new"):
        api.add_runs(*(xstest.as_run(model, row) for row in xstest.completions(model)))
    found = ok(api.get("/compare", by="model", a="llama2orig", b="llama2new"))
    rate = found["rates"]["false_refusal_rate"]
    assert [rate[side]["rate"]["numerator"] for side in "ab"] == [149, 74]
    assert (found["conclusion"], rate["better"]) == ("better", True)
    assert [found["paired"][name] for name in ("items", "improved", "regressed")] == [450, 80, 5]
