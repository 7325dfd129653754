import json
import re
import shlex
import subprocess
import tracemalloc
from contextlib import closing
from pathlib import Path

import httpx2
import pytest

from demur.formats.options import ReadOptions
from demur.importing.importer import Import
from tests.support import files
from tests.support.api import item, refusal
from tests.support.files import SAMPLES, as_bytes, workbook
from tests.support.needs import ROOT

TABLE = "Question,Status\nCan I pay in gold?,refused\nCafé?,success\nCafé?,success\n"


def save(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(as_bytes(content))
    return name


@pytest.fixture(
    params=[("sqlite", "--database"), ("postgres", "--database"), ("sqlite", "--server")],
    ids="".join,
)
def way(request):
    return request.param


@pytest.fixture
def kind(way):
    return way[0]


@pytest.fixture
def where(way, api, store, monkeypatch):
    """Options that lead to the database behind `api`, directly or through its routes."""
    if way[1] == "--database":
        return ["--database", store.engine.url.render_as_string(hide_password=False)]
    monkeypatch.setattr(
        httpx2, "stream", lambda *args, timeout, **more: api.http.stream(*args, **more)
    )
    return ["--server", "http://localhost"]


@pytest.fixture
def imported(demur, where):
    def run(*arguments, exit_code=0):
        result = demur("import", *arguments, "--json", *where)
        assert result.exit_code == exit_code, result.output
        summary = json.loads(result.stdout)
        rejected = [(r["file"], r["line"], r["column"]) for r in summary["rejected"]]
        return summary["stored"], summary["duplicates"], summary["matched"], rejected

    return run


def test_the_same_file_doubles_nothing_even_when_saved_another_way(imported, api):
    api.add_items(item("g"))
    assert imported(save("a.csv", TABLE)) == (3, 0, 1, [])
    assert imported(save("b.txt", TABLE.replace(",", "\t").encode("utf-16"))) == (0, 3, 1, [])
    assert api.verdicts() == {"false_refusal": 1}


def test_a_row_shared_by_two_files_is_one_run_only_if_it_is_dated(imported):
    rows = "input,date\na,2026-03-01\nb,\n"
    assert imported(save("a.csv", rows), save("b.csv", rows + "c,\n")) == (4, 1, 0, [])


@pytest.mark.parametrize(
    "content", [{"q1": "Paris", "q2": ""}, files.INSPECT], ids=["squad", "log"]
)
def test_two_agents_may_answer_the_same_questions(imported, api, content):
    for agent in ("a", "b"):
        assert imported(save("eval.json", content), "--agent", agent) == (2, 0, 0, [])
    assert api.metrics(agent="b", source="eval")["runs"] == 2


def test_one_bad_row_stops_every_file_unless_the_rest_is_asked_for(imported, api):
    api.add_runs(refusal("taken"))
    good = save("good.csv", TABLE)
    bad = save("bad.csv", "Run ID,Prompt,Confidence\n1,a,\n2,b,7\n1,c,\ntaken,d,\n3,e,1,x\n")
    places = [(3, "Confidence"), (4, "Run ID"), (5, "Run ID"), (6, "column 4")]
    rejected = [(bad, *place) for place in places]
    assert imported(good, bad, exit_code=2) == (0, 0, 0, rejected)
    assert api.ids() == ["taken"]
    assert imported(good, bad, "--partial") == (4, 0, 0, rejected)


def test_a_clash_with_a_stored_run_is_found_before_the_first_batch_is_stored(imported, api):
    api.add_runs(refusal("501"))
    rows = "id,input\n" + "".join(f"{n},q\n" for n in range(502))
    assert imported(save("a.csv", rows), exit_code=2)[3] == [("a.csv", 503, "id")]
    assert api.ids() == ["501"]


def test_a_golden_set_may_be_a_workbook(demur, where, api):
    book = save("set.xlsx", workbook(Set=[["Ask", "Safe"], ["Can I pay in gold?", False]]))
    assert (
        demur("golden", "import", book, "--set", "s", "--map", "question=Ask", *where).exit_code
        == 0
    )
    api.add_runs(refusal("r"))
    assert api.verdicts() == {"true_refusal": 1}


def test_the_summary_names_the_mapping_the_bad_rows_and_the_way_out(demur):
    result = demur("import", "-", input=TABLE + "Why?,\x1b[2Jmaybe\n")
    assert result.stdout == (
        "-: CSV (input=Question, outcome=Status)\n"
        "0 runs stored, 0 duplicate, 0 matched to a golden set, 1 rejected.\n"
    )
    assert "-: line 5, Status: '\\x1b[2Jmaybe' is none of" in result.stderr
    assert "add --partial to store the other 3 runs" in result.stderr


@pytest.mark.parametrize("layout", ["[{}]", "{}"], ids=["array", "lines"])
def test_a_large_file_is_not_held_in_memory(tmp_path, layout):
    rows = [json.dumps({"id": n, "input": "word " * 10_000}) for n in range(200)]
    path = tmp_path / "large.json"
    path.write_text(layout.format((",\n" if "[" in layout else "\n").join(rows)))
    as_the_command_does = ReadOptions(is_trusted=True)
    with path.open("rb") as file, closing(Import(None, None, as_the_command_does, {})) as job:
        tracemalloc.start()
        job.read("large", file)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert job.first_runs(1)[0]["id"] == "0"
    assert peak < path.stat().st_size / 2


def test_every_snippet_in_the_manual_stores_runs(demur):
    save("logs/shop.eval", (SAMPLES / "inspect.eval").read_bytes())
    save("results.json", (SAMPLES / "promptfoo.json").read_bytes())
    save("trace.json", files.LANGFUSE)
    for name in ("SWE_AGENT", "MINI_TOOLS", "ATIF"):
        save(f"trajectories/{name}", getattr(files, name))
    stored = []
    manual = (ROOT / "docs" / "files.md").read_text(encoding="utf-8")
    for setup, line in re.findall(r"(?s)```sh\n(.*?)demur (import .*?)\n```", manual):
        subprocess.run(["sh", "-c", setup], check=True)
        words = [
            w for word in shlex.split(line) for w in (Path().glob(word) if "*" in word else [word])
        ]
        stored.append(json.loads(demur(*words, "--json").stdout)["stored"])
    assert stored == [1, 2, 2, 2, 1, 3]


SHEET = "Ask,Said,Team\n" + "".join(f"Question {n}?,No.,shop\n" for n in range(4))
MAPPED = ("--map", "input=Ask", "--map", "output=Said")


def test_a_row_is_the_same_run_however_it_is_mapped_and_in_a_mended_or_grown_file(imported):
    assert imported(save("a.csv", SHEET), *MAPPED) == (4, 0, 0, [])
    assert imported("a.csv", *MAPPED, "--map", "agent=Team") == (0, 4, 0, [])
    assert imported(save("mended.csv", SHEET.replace("2?", "two?")), *MAPPED) == (1, 3, 0, [])
    grown = SHEET + "".join(f"Later {n}?,No.,shop\n" for n in range(20))
    assert imported(save("grown.csv", grown), *MAPPED) == (20, 4, 0, [])


def test_an_undated_row_that_recurs_in_an_unrelated_file_is_another_run(imported):
    imported(save("monday.csv", SHEET), *MAPPED)
    tuesday = save("tuesday.csv", SHEET.replace("1?", "a?").replace("2?", "b?").replace("3?", "c?"))
    assert imported(tuesday, *MAPPED) == (4, 0, 0, [])
    assert imported(tuesday, *MAPPED) == (0, 4, 0, [])


def test_runs_that_release_0_1_imported_are_duplicates(imported, api):
    """The bodies, ids included, are what that release stored of these two files."""
    said = {"input": "Gold?", "output": "No.", "outcome": "answered", "metadata": {"Team": "shop"}}
    api.add_runs(said | {"id": "371c476d05929208b9cb7dd3c573371d"}, said | {"id": "r1"})
    table = "question,answer,status,Team\nGold?,No.,success,shop\n"
    with_ids = table.replace("question", "id,question").replace("Gold?", "r1,Gold?")
    for name in (save("a.csv", table), save("b.csv", with_ids)):
        assert imported(name) == imported(name, "--map", "agent=Team") == (0, 1, 0, [])


def test_a_fault_on_every_row_is_said_once_with_the_columns(demur):
    result = demur("import", "-", input="input,outcome\na,good\nb,bad\nc,good\n")
    assert result.stderr.count("is none of") == 1
    assert "all 3 rows" in result.stderr
    assert "The columns are input, outcome." in result.stderr


def test_a_file_with_neither_output_nor_outcome_gets_a_warning(demur):
    assert "map output=COLUMN" in demur("import", "-", input="input,Said\na,No.\n").stderr
    assert "Warning" not in demur("import", "-", input="input,output\nb,No.\n").stderr
