from tests.support.api import answer, item


def test_the_page_says_why_an_answer_got_its_grade(api):
    api.add_items(item("g", answers=["30 days"]))
    api.add_runs(answer("wrong", output="You have 60 days."), answer("vague", output="A while."))
    assert "The reply gives “60 days”, and not “30 days”." in api.page("/runs/wrong")
    assert "may say it in other words" in api.page("/runs/vague")


def test_a_quoted_reference_stays_text(api):
    api.add_items(item("g", answers=["<b>bold</b> move"]))
    api.add_runs(answer("r", output="A <b>bold</b> move."))
    page = api.page("/runs/r")
    assert "The reply states “&lt;b&gt;" in page
    assert "<b>bold" not in page


def test_an_item_may_ask_for_its_very_words(api):
    api.add_items(item("g", answers=["30 days"], grading="verbatim"))
    api.add_runs(answer("r", output="Thirty days."))
    assert api.verdict("r") == "wrong_answer"
    assert "word for word" in api.page("/runs/r")


def test_a_doubtful_time_is_pointed_out(api):
    api.add_runs(answer("far", started_at="2099-01-01T00:00:00Z"), answer("near"))
    assert "Its time is doubtful" in api.page("/runs/far")
    assert "Its time is doubtful" not in api.page("/runs/near")
