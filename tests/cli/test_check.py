import json
from xml.etree import ElementTree

import pytest

from tests.support.api import answer, item, ok, refusal
from tests.support.server import serving
from tests.support.versions import add_questions, pass_over

HOSTILE = "v2|<b>\x01\n[x]"


def test_check_does_the_same_on_a_database_and_on_a_server(demur, sqlite, tmp_path):
    with serving(sqlite) as server:
        api = server.api()
        add_questions(api, 10)
        api.add_runs(*pass_over(10, "v1", "mon"), *pass_over(10, HOSTILE, "tue", range(7)))
        expected = ok(api.get("/check", baseline="v1", min_judged=10))
        for where in (["--database", sqlite], ["--server", server.url]):
            failed = demur("check", "--json", "--baseline", "v1", "--min-judged", 10, *where)
            assert (failed.exit_code, json.loads(failed.stdout)) == (1, expected)
            passed = demur("check", *where, env={"DEMUR_MAX_REFUSAL_RATE": "0.7"})
            assert (passed.exit_code, passed.stdout[:15]) == (0, "Judged eval tue")

    files = ["--junit", "out/junit.xml", "--markdown", "out/check.md"]
    demur("check", "--baseline", "v1", "--min-judged", 10, "--database", sqlite, *files)
    cases = ElementTree.parse(tmp_path / "out/junit.xml").findall("*/testcase")
    failures = {case.get("name"): case.find("failure") is not None for case in cases}
    assert failures == {"Judged runs": False, "Baseline": True}
    last_row = (tmp_path / "out/check.md").read_text(encoding="utf-8").splitlines()[-1]
    assert last_row.startswith(r"| FAIL | Baseline | no regression | v2\|\<b\>  \[x\] is worse")


def test_no_data_exits_1(demur):
    result = demur("check", "--min-refusal-accuracy", 0)
    assert (result.exit_code, "no data" in result.stdout) == (1, True)


@pytest.mark.parametrize("floor", ["95", "nan", "high"])
def test_a_floor_that_is_no_fraction_is_bad_usage(demur, floor):
    result = demur("check", "--min-refusal-accuracy", floor)
    assert (result.exit_code, "--min-refusal-accuracy: " in result.stderr) == (2, True)


def test_the_reports_give_ranges_and_warnings(demur, sqlite, tmp_path):
    with serving(sqlite) as server:
        api = server.api()
        api.add_items(item("known", "When?", answers=["2019"]), item("open", "Why?"))
        api.add_runs(answer("right", "When?", "2019"), answer("ungraded", "Why?"))
        api.add_runs(*(refusal(n, "When?", context=[]) for n in range(6)))
    limits = ["--max-unanswered-rate", 0.5, "--min-answer-precision", 0.5]
    files = ["--junit", "junit.xml", "--markdown", "check.md"]
    checked = demur("check", "--database", sqlite, *limits, *files)
    assert (checked.exit_code, "Failed: 1 of 2 met." in checked.stdout) == (1, True)
    written = [(tmp_path / name).read_text(encoding="utf-8") for name in files[1::2]]
    for text in (checked.stdout, *written, demur("report", "--database", sqlite).stdout):
        assert "50% to 100%" in text
        assert "Retrieval is failing: 6 of 6" in text
