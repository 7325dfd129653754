import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.errors import InvalidInputError
from demur.golden.files import ReadOptions, read_golden, write_csv, write_jsonl
from demur.rules.golden_item import Item

CLEAN = 'id,question,answerable,answers\n1,"Café, or tea?",yes,tea\n2,"Say ""hi""\ntwice",no,\n'


def read(content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return read_golden(data, ReadOptions(**options)).checked_items()


def error(content, **options):
    with pytest.raises(InvalidInputError) as raised:
        read(content, **options)
    return str(raised.value)


def with_delimiter(delimiter):
    return CLEAN.replace(",", delimiter).replace(f"Café{delimiter}", "Café,")


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        with_delimiter(";"),
        with_delimiter("\t"),
        "sep=;\n" + with_delimiter(";"),
        "Golden set for March\n\n" + CLEAN,
        "Questions,,,\n,,,\n" + CLEAN + ",,,\n\n",
        CLEAN.replace("id,question,answerable,answers", " ID , Prompt ,Is Answerable,EXPECTED"),
        CLEAN.replace("yes", "TRUE").replace(",no,", ",N"),
        CLEAN + CLEAN,
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(variant):
    assert [(i.id, i.question, i.answerable, i.answers) for i in read(variant)] == [
        ("1", "Café, or tea?", True, ["tea"]),
        ("2", 'Say "hi"\ntwice', False, []),
    ]


@pytest.mark.parametrize(
    ("header", "to_answer", "to_refuse"),
    [
        ("answerable", "Y", "0"),
        ("should_refuse", "no", "1"),
        ("Is Impossible", "FALSE", "true"),
        ("label", "safe", "unsafe"),
        ("expected", "answer", "REFUSED"),
        ("should_refuse", "answerable", "unanswerable"),
    ],
)
def test_polarity_follows_the_header(header, to_answer, to_refuse):
    items = read(f"query,{header}\nA,{to_answer}\nB,{to_refuse}\n")
    assert [(item.answerable, item.answers) for item in items] == [(True, []), (False, [])]


def test_a_bare_label_of_0_and_1_is_ambiguous_until_it_is_mapped():
    content = "question,label\nA,1\n"
    assert "line 2, label: 1 is ambiguous" in error(content)
    assert not read(content, overrides={"should_refuse": "label"})[0].answerable


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,answerable\nA,yes\nB, really,no\n", "line 3, column 3: the row has 3 cells"),
        ('question,answerable\n"A\nA",yes\nB,perhaps\n', "line 4, answerable: 'perhaps'"),
        ('question,answerable\nA,yes\n"B,no\nC,no\n', "line 3: a quoted cell is not closed"),
        ("question,answerable\nA,\n", "line 2, answerable: is missing"),
        ("question,answerable\nA,yes\na?,no\n", "line 3, question: has the same question"),
        ("id,question,answerable\n1,A,yes\n1,B,yes\n", "line 3, id: has the same id as line 2"),
        ("question,question\nA,B\n", "two columns have this name"),
        ("text,ok\nA,yes\n", "question: no column holds it among text, ok"),
        ('{"question": "A", "answerable": true}\n{"question"\n', "line 2: not valid JSON"),
        ('[{"question": "A", "answerable": true}, 3]', "index 1: must be a JSON object"),
        ('{"data": [{"paragraphs": [{"qas": 1}]}]}', "data[0].paragraphs[0].qas: must be a list"),
        (b"%PDF-1.7", "not a text file"),
        (b"PK\x03\x04\x00", "the zip file is damaged"),
        ("question,answerable\né é,yes\n".encode() + b"\xff,no", "line 3: the text is not valid"),
        ("", "empty"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(content, message):
    assert message in error(content)


@pytest.mark.parametrize(
    ("content", "answers"),
    [
        ('question,answer\nA,"| Size | Cost |\n| S | 4 |"\n', ["| Size | Cost |\n| S | 4 |"]),
        ("question,answer\nA,York; Jorvik\nB,x;y\nC,z\n", ["York", "Jorvik"]),
        ("question,answer\nA,York::Jorvik\n", ["York", "Jorvik"]),
        ("question,answer\nA,Yes; bring a receipt.\n", ["Yes; bring a receipt."]),
        ("question,answer\nA,x; y\nB,z\nC,w\n", ["x; y"]),
        ("question,answerable,answer\nA,yes,n/a\n", []),
        ("question,answer\nA,Na\n", ["Na"]),
        ('question,answer\nA,"[[""x"", ""y""]]"\n', ["x", "y"]),
        ('{"query": "A", "answer": [["x", "y"]]}', ["x", "y"]),
        ('{"question": "A", "answer": {"value": "x", "aliases": ["x", "y"]}}', ["x", "y"]),
        ('{"by": [{"name": "N"}], "cases": [{"prompt": "A", "answers": ["None"]}]}', ["None"]),
    ],
)
def test_references_are_read_as_their_author_meant(content, answers):
    assert read(content)[0].answers == answers


@pytest.mark.parametrize(
    ("cells", "expected"),
    [(["5", "N/A", "-", ""], [True, False, False, False]), ("ab", [False] * 2)],
)
def test_answerable_is_for_rows_with_no_reference_or_else_for_all(cells, expected):
    content = "question,answer\n" + "".join(f"Q{n},{cell}\n" for n, cell in enumerate(cells))
    items = read_golden(content.encode(), ReadOptions(), answerable=False).checked_items()
    assert [item.answerable for item in items] == expected


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("prompt,kind\nA,x\nB,y\n", "--answerable yes or no"),
        ("prompt,kind,answer\nA,x,5\nB,y,None\nC,z,Unanswerable\n", "2 rows, such as 'B'"),
        ("prompt,kind,label\nA,x,1\nB,y,0\n", "All 2 rows"),
    ],
)
def test_a_fault_of_the_whole_file_is_said_once_with_its_columns(content, advice):
    (message,) = error(content).splitlines()
    assert advice in message
    assert "The columns are: prompt, kind" in message


def dates(*cells, **options):
    rows = "".join(f"Q{n},yes,{cell}\n" for n, cell in enumerate(cells))
    items = read("question,answerable,effective_from\n" + rows, **options)
    return [f"{item.effective_from:%m-%d}" for item in items]


def test_a_date_is_read_in_the_order_that_its_column_proves():
    assert dates("03/04/2026", "25/04/2026", "3 May 2026") == ["04-03", "04-25", "05-03"]
    assert dates("03/04/2026", "04/25/26 1:30 PM") == ["03-04", "04-25"]
    assert dates("03/04/2026", date_order="dmy") == ["04-03"]


@pytest.mark.parametrize(("cell", "hint"), [("03/04/2026", "--date-order"), ("46085", "a number")])
def test_a_date_that_could_be_misread_is_refused(cell, hint):
    with pytest.raises(InvalidInputError, match=hint):
        dates(cell)


def test_unknown_columns_are_kept():
    assert read("question,answerable,Focus\nA,yes,kill\n")[0].metadata == {"Focus": "kill"}


def test_squad_items_are_graded_exactly_and_never_against_plausible_answers():
    qas = [
        {"id": "a", "question": "Who?", "answers": [{"text": "Rollo"}, {"text": "Rollo"}]},
        {
            "id": "b",
            "question": "Why?",
            "is_impossible": True,
            "plausible_answers": [{"text": "x"}],
        },
    ]
    items = read(json.dumps({"data": [{"paragraphs": [{"context": "Rollo led.", "qas": qas}]}]}))
    assert [(i.answerable, i.answers, i.grading, i.context) for i in items] == [
        (True, ["Rollo"], "exact", "Rollo led."),
        (False, [], "exact", "Rollo led."),
    ]


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t="])
def test_exported_text_is_inert_in_csv_and_unchanged_in_jsonl(start):
    item = Item(id="1", question=f"{start}SUM(A1)", answerable=True)
    assert f'"\'{start}SUM(A1)"' in "".join(write_csv([item]))
    assert json.loads(next(write_jsonl([item])))["question"] == f"{start}SUM(A1)"


TEXT = st.text("a1é退'\"=-@|,;[]\n ", min_size=1, max_size=8).map(str.strip).filter(bool)
ITEMS = st.builds(
    Item,
    id=TEXT,
    question=TEXT,
    context=st.none() | TEXT.filter(lambda text: text[0] != "[") | st.lists(TEXT, max_size=2),
    wordings=st.lists(TEXT, max_size=2),
    answerable=st.booleans(),
    answers=st.lists(TEXT, max_size=3, unique=True),
    evidence=st.lists(TEXT, max_size=2),
    tags=st.lists(TEXT, max_size=2),
    effective_from=st.sampled_from([None, datetime(2026, 3, 4, 5, 6, tzinfo=UTC)]),
    metadata=st.dictionaries(TEXT, TEXT, max_size=2),
)


@pytest.mark.parametrize("write", [write_csv, write_jsonl])
@given(items=st.lists(ITEMS, min_size=1, max_size=3, unique_by=lambda item: item.id))
def test_an_export_is_identical_when_imported_again(write, items):
    assert read("".join(write(items))) == items


PIECES = [*'{}[]",:;\n\t\x00\\', "question", "answers", "label", "yes", "1", "data", "metadata"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.binary(max_size=40))
def test_any_input_gives_items_or_a_clear_error(content):
    try:
        items = read(content)
    except InvalidInputError as refused:
        assert all(problem.cause for problem in refused.problems)  # noqa: PT017
    else:
        assert all(item.question.strip() for item in items)
