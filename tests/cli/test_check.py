import json
from xml.etree import ElementTree

import pytest

from tests.support.api import ok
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
