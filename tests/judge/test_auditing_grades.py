from tests.judge.test_grades import grade, graded  # noqa: F401
from tests.support.api import answer
from tests.support.recount import assert_consistent


def test_the_answers_queue_serves_the_judges_grades_last(api, store, graded):  # noqa: F811
    api.add_runs(answer("live", "Another question?"))
    assert_consistent(store)
    for name in ("live", "r"):
        assert api.lease(kind="answers") == name
        api.label(name, "wrong_answer")
    assert api.run("r")["labels"][0]["draw"]["pool"] == "graded_by_judge"
    assert_consistent(store)
