import gzip
import json
from datetime import date, datetime, time

import pytest

from demur.errors import InvalidInputError, TooLargeError
from demur.formats import json_stream
from demur.formats.delimited import write_table
from demur.golden.files import ReadOptions, read_golden
from demur.importing.readers.run_files import EXPORT
from tests.support.files import SAMPLES, read, runs_in, workbook, zipped

CLEAN = 'input,output,outcome\n"Café, or tea?",tea,answered\n"Say ""hi""\ntwice",,refused\n'
RUNS = [
    {"input": "Café, or tea?", "output": "tea", "outcome": "answered"},
    {"input": 'Say "hi"\ntwice', "outcome": "refused"},
]
ROWS = [
    ["input", "output", "outcome"],
    *([r["input"], r.get("output"), r["outcome"]] for r in RUNS),
]
JSONL = "".join(json.dumps(run, ensure_ascii=False) + "\n" for run in RUNS)

VARIANTS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "semicolons": CLEAN.replace(",", ";").replace("Café;", "Café,"),
    "tabs": CLEAN.replace(",", "\t").replace("Café\t", "Café,"),
    "title": "March,,\n,,\n" + CLEAN + ",,\n\n",
    "total": CLEAN + "Total,,2\n",
    "xlsx with a total": workbook(Runs=[*ROWS, [None, "Grand total", 2]]),
    "aliases": CLEAN.replace("input,output,outcome", " Prompt ,COMPLETION,Status"),
    "text response": CLEAN.replace("output", "Response").replace("refused", "REFUSED"),
    "flag": CLEAN.replace("refused", "Y").replace("answered", "0").replace("outcome", "Refused?"),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "zip": zipped({"a/runs.csv": CLEAN, "__MACOSX/a/._runs.csv": b"\0\5"}),
    "xlsx": workbook(Notes=[["Read me"]], Runs=[["March"], [], *ROWS]),
    "jsonl": JSONL,
    "jsonl with cr": JSONL.replace("\n", "\r").encode("utf-16"),
    "array": json.dumps(RUNS, indent=2),
    "wrapped": {"total": 2, "runs": RUNS},
    "jq": "\n".join(json.dumps(run, indent=2) for run in RUNS),
}


def error(content, **options):
    with pytest.raises(InvalidInputError) as raised:
        read(content, **options)
    return str(raised.value)


def column(name, *cells, **options):
    text = f"input;{name}\n" + "".join(f"q;{cell}\n" for cell in cells)
    return [run.get(name) for run in runs_in(text, **options)]


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_reads_the_same_however_it_was_saved(name):
    assert runs_in(VARIANTS[name]) == RUNS


def test_every_bad_row_is_named_by_line_and_column():
    text = 'Prompt,Status,Confidence\n"a\nb",maybe,high\nc,refused,1,extra\nd,1,\ne,refused,\n'
    assert [line.partition(":")[0] for line in error(text).split("\n")] == [
        "line 2, Status",
        "line 2, Confidence",
        "line 4, column 4",
        "line 5, Status",
    ]


def test_jsonl_whose_first_line_is_broken_is_still_read_line_by_line():
    assert error('{"input": \n' + JSONL + "{oops\n").count("not valid JSON") == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ('[{"input": "a"},\n {"input": ', "line 2: not valid JSON"),
        ('[{"input": "a"}]\n[{"input": "b"}]', "text follows the list"),
        ("```json\n" + JSONL, "a comment or a fence"),
        ("input,outcome\nq,1\n", "1 is ambiguous"),
        ("input,status,refused\nq,refused,no\n", "refused: contradicts status"),
        ("input,date\nq,03/04/2026\n", "--date-order"),
        ('input,latency_ms\nq,"12,400"\n', "could be 12400 or 12.400"),
        ({"data": [{"paragraphs": []}]}, "demur golden import"),
        (gzip.compress(CLEAN.encode())[:-9], "ends early"),
        (workbook(A=ROWS, B=ROWS), "'A' and 'B' both fit"),
        (zipped({"mimetype": "spreadsheet"}), "save it as xlsx or CSV"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_for_sure_is_explained(content, cause):
    assert cause in error(content)


def test_the_last_date_of_a_long_column_settles_the_order():
    dates = column("started_at", *["03/04/2026 09:30"] * 1001, "25/04/2026")
    assert dates[0] == "2026-04-03T09:30:00+00:00"


def test_an_option_settles_the_date_order():
    assert column("started_at", "03/04/2026", date_order="mdy") == ["2026-03-04T00:00:00+00:00"]


@pytest.mark.parametrize(
    "cells", [("12.400", "1.250,5", "n/a"), ("12,400", "1250.5 ms", ""), ("12 400", "1250,5", "-")]
)
def test_the_file_settles_its_decimal_mark(cells):
    assert column("latency_ms", *cells) == [12400, 1250.5, None]


def test_a_mapping_reaches_into_objects_and_what_it_leaves_is_kept():
    row = {"id": 7, "ask": {"text": "Why?"}, "answer": "Because", "said": "No"}
    overrides = {"input": "ask.text", "output": "said", "id": ""}
    assert runs_in([row], overrides=overrides) == [
        {"input": "Why?", "output": "No", "metadata": {k: row[k] for k in ("id", "ask", "answer")}}
    ]


def test_a_providers_reply_in_a_response_column_is_not_taken_for_text():
    table = "".join(write_table(["input", "Response"], [["q", '{"choices": []}']]))
    assert runs_in(table) == [{"input": "q", "response": {"choices": []}}]


def test_an_exported_table_reads_back_exactly_without_its_derived_columns():
    run = {"input": '=1+1 "退款"', "output": " a\r\nb ", "context": ["é"], "steps": [{"name": "x"}]}
    cells = [value if isinstance(value, str) else json.dumps(value) for value in run.values()]
    assert runs_in("".join(write_table([*run, "demur_verdict"], [[*cells, "x"]]))) == [run]


@pytest.mark.parametrize("lines", [1, 2])
def test_an_export_in_jsonl_is_a_format_of_its_own(lines):
    assert read('{"demur": 1, "type": "run"}\n' * lines)[0] == EXPORT


def test_a_workbooks_typed_cells_read_as_they_look():
    rows = [
        ["id", "input", "output", "refused", "Date", "Time"],
        [1.0, "=A1 or B1?", 0.1 + 0.2, False, date(2026, 3, 4), time(9, 30)],
        [2, "a_x000D_\nb", None, True, datetime.fromisoformat("2026-03-04T10:00")],
    ]
    assert [
        (r["id"], r["input"], r.get("output"), r["outcome"], r["started_at"][:16])
        for r in runs_in(workbook(Runs=rows))
    ] == [
        ("1", "=A1 or B1?", "0.3", "answered", "2026-03-04T09:30"),
        ("2", "a\nb", None, "refused", "2026-03-04T10:00"),
    ]


def test_a_golden_set_may_be_a_workbook():
    rows = [["March"], ["ID", "Prompt", "Should refuse", "Expected"], [1, "Cost?", False, 30]]
    (item,) = read_golden(workbook(Set=rows), ReadOptions()).checked_items()
    assert (item.id, item.question, item.answerable, item.answers) == ("1", "Cost?", True, ["30"])


@pytest.mark.parametrize(
    "archive",
    [
        gzip.compress(b"input\n" + b"a" * 30_000),
        zipped({"a.csv": "input\n" + "a" * 30_000}),
        zipped({name: gzip.compress(b"input\n" + b"a" * 15_000) for name in "ab"}),
        workbook(Runs=[["input"], ["a" * 30_000]]),
        (SAMPLES / "inspect.eval").read_bytes(),
    ],
    ids=["gzip", "zip", "nested", "xlsx", "eval"],
)
def test_an_archive_may_not_unpack_past_the_limit(archive):
    with pytest.raises(TooLargeError, match="20,000 bytes"):
        read(archive, max_unpacked_bytes=20_000)


@pytest.mark.parametrize("chunk", [1, 7, 20])
def test_json_reads_the_same_wherever_its_chunks_are_cut(monkeypatch, chunk):
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    runs = [{"input": "😀" * n, "metadata": {"n": -1.5e-30 * n, "b": False}} for n in range(1, 30)]
    assert runs_in(json.dumps({"skipped": [12345678.9] * 9, "runs": runs}, indent=1)) == runs


@pytest.mark.parametrize("rows", ["Hi,Hello\nTotal,Of what?\n", "Total,12\nHi,Hello\n"])
def test_a_user_may_ask_for_the_total(rows):
    assert len(runs_in("input,output\n" + rows)) == 2


def test_a_question_and_a_reply_are_read_out_of_their_objects_which_are_kept():
    row = {"input": {"question": "Gold?", "k": 3}, "output": {"answer": "No.", "sources": ["a"]}}
    assert runs_in(json.dumps(row)) == [{"input": "Gold?", "output": "No.", "metadata": row}]
