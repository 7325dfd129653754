import pytest

from tests.support.api import answer, ok, problems, refusal


@pytest.mark.parametrize("order", [1, -1])
def test_a_retry_supersedes_its_predecessor_in_either_order(api, order):
    for run in [refusal("first"), answer("second", retry_of="first")][::order]:
        api.add_runs(run)
    assert api.ids() == api.ids(q="gold") == ["second"]
    assert api.metrics()["outcomes"]["refused"] == 0
    assert api.run("first")["superseded"]
    assert "/runs/first" in api.page("/runs/second")


def test_a_retry_that_is_an_error_supersedes_nothing_until_a_label_says_it_was_not(api):
    api.add_runs(refusal("first"), refusal("second", retry_of="first", outcome="error"))
    assert api.ids() == ["first", "second"]
    api.label("second", "true_refusal")
    assert api.ids() == ["second"]


def test_deleting_the_last_retry_restores_its_predecessor(api):
    api.add_runs(refusal("first"), answer("a", retry_of="first"), answer("b", retry_of="first"))
    ok(api.delete("/runs/a"))
    assert api.ids() == ["b"]
    ok(api.delete("/runs/b"))
    assert (api.ids(), api.metrics()["runs"]) == (["first"], 1)


@pytest.mark.parametrize(
    "links", [{"c": "c"}, {"x": "y", "y": "x"}, {"c": "a"}], ids=["itself", "batch", "stored"]
)
def test_a_cycle_is_refused(api, links):
    api.add_runs(refusal("a", retry_of="b"), refusal("b", retry_of="c"))
    batch = [refusal(name, retry_of=earlier) for name, earlier in links.items()]
    messages = problems(api.post("/runs", [*batch, refusal("bystander", retry_of="a")]))
    assert len(messages) == len(links)
    assert all("retry_of: makes a cycle" in message for message in messages)
