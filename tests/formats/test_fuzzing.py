"""Damaged files give runs or clear errors. FUZZ_ROUNDS makes the search longer."""

import copy
import gzip
import io
import json
import os
import random
import zipfile
from contextlib import closing

import pytest

from demur.formats.json_records import Record
from demur.formats.options import ReadOptions
from demur.importing.batches import BatchResult
from demur.importing.history import Overlap
from demur.importing.identity import without_source
from demur.importing.importer import Import
from demur.runs.preparation import Preparer
from demur.storage.tables import Project
from tests.support import files
from tests.support.files import SAMPLES, as_bytes, workbook, zipped

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))
TABLE = (
    "id,input,response,status,date,confidence,steps,tags,metadata\n"
    '1,"a,""b""",c,refused,25/03/2026,"0,5","[{""name"": ""x""}]",a|b,{}\n'
)
BOOK = workbook(Runs=[["input", "confidence"], ["=1+1", 0.5]])
DOCUMENTS = {
    "runs": [{"id": 1, "input": "q", "started_at": "25/03/2026", "cost_usd": "1", "status": "ok"}],
    "squad": {"q1": "a", "q2": "", "q3": "b"},
    "promptfoo": {
        "results": {
            "version": 3,
            "results": json.loads((SAMPLES / "promptfoo.json").read_bytes())["results"]["results"],
        }
    },
    **{
        name: getattr(files, name.upper())
        for name in ("inspect", "langfuse", "swe_agent", "mini_text", "mini_tools", "atif")
    },
}
BYTES = {
    "csv": TABLE.encode(),
    "utf-16": TABLE.encode("utf-16"),
    "jsonl": b'{"input": "q", "tags": ["a"]}\n{"input": "\\u00e9", "confidence": 1e-1}\n',
    "json": as_bytes(files.INSPECT),
    "gzip": gzip.compress(TABLE.encode(), mtime=0),
    "zip": zipped({"a.csv": TABLE}),
    "xlsx": BOOK,
    "eval": (SAMPLES / "inspect.eval").read_bytes(),
}
ODD_VALUES = [
    *(None, True, -1, 10**400, float("inf"), "", "\0\ud800", "[" * 3000, '"', "attachment://"),
    *([], [None], [[]], [{}], {}, {"": {}}, json.loads("[" * 500 + "]" * 500)),
]
ODD_BYTES = [b"", b'"', b"\n", b"\r", b",", b"\0", b"\xff\xff", b"[" * 2000, b"9" * 5000, b"}"]


class EmptyProject:
    def overlap(self, rows):
        return Overlap()

    def check(self, records):
        runs = [Record(without_source(record.value), record.index) for record in records]
        prepared_runs, problems = Preparer(Project(name="default"), 64).all(runs)
        return BatchResult(len(prepared_runs), problems=problems)


def assert_runs_or_clear_errors(content):
    with closing(Import(EmptyProject(), None, ReadOptions(), {})) as job:
        job.read("file", io.BytesIO(as_bytes(content)))
        summary = job.check()
    assert summary.stored or summary.rejected
    assert all(rejected.cause and str(rejected).encode() for rejected in summary.rejected)


def places(value):
    keys = value if isinstance(value, dict) else range(len(value) if type(value) is list else 0)
    for key in keys:
        yield value, key
        yield from places(value[key])


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data) + 1)
        if chance.random() < 0.5:
            data[at : at + 1] = chance.randbytes(1)
        else:
            data[at : at + chance.choice([0, 1, 9, len(data)])] = chance.choice(ODD_BYTES)
    return bytes(data)


@pytest.mark.parametrize("name", DOCUMENTS)
def test_any_part_of_a_document_may_be_of_the_wrong_type(name):
    chance = random.Random(name)
    for _ in range(ROUNDS):
        document = copy.deepcopy(DOCUMENTS[name])
        for parent, key in chance.sample(list(places(document)), 2):
            parent[key] = chance.choice(ODD_VALUES)
        assert_runs_or_clear_errors(document)


@pytest.mark.parametrize("name", BYTES)
def test_any_byte_of_a_file_may_be_damaged(name):
    chance = random.Random(name)
    for _ in range(ROUNDS):
        assert_runs_or_clear_errors(damaged(BYTES[name], chance))


def test_any_part_of_a_workbook_may_be_damaged():
    chance, book = random.Random(0), zipfile.ZipFile(io.BytesIO(BOOK))
    members = {name: book.read(name) for name in book.namelist()}
    for name in chance.choices(list(members), k=ROUNDS // 2):
        assert_runs_or_clear_errors(zipped(members | {name: damaged(members[name], chance)}))
