import csv
import html
import io
import json
import random
import re

import anyio
import pytest
import sqlalchemy as sa
from starlette.requests import ClientDisconnect

from demur.exports.runs import export_runs
from demur.formats.delimited import stream_table
from demur.formats.export_lines import Format
from demur.review.golden_links import add_to_golden_set
from demur.rules.filters import RunFilters
from demur.rules.golden_item import Item
from demur.storage.tables import draws, runs
from demur.web.downloads import download
from tests.support.api import answer, item, ok, problems, refusal
from tests.support.needs import ROOT
from tests.support.recount import assert_consistent
from tests.support.wiping import wipe

AWKWARD = '=1+1 退款, "é"\nand\u2028more'


def exported(api, what="runs", **params):
    reply = api.get(f"/export/{what}", **params)
    assert reply.status_code == 200, reply.text
    return reply.text


def lines(api, what="runs", of=None, **params):
    every = [json.loads(line) for line in exported(api, what, **params).splitlines()]
    return [line for line in every if of in (None, line["type"])]


def table(api, what="runs", **params):
    text = exported(api, what, format="csv", **params)
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def restore(api, some, **params):
    return api.post("/restore", content="\n".join(map(json.dumps, some)), params=params)


def draw_and_label(api, verdict, **filters):
    drawn = ok(api.post("/queue/next", {"kind": "refusals", "reviewer": "ann"}, params=filters))
    return api.label(drawn["run"]["id"], verdict, reviewer="ann", note=AWKWARD)


@pytest.fixture
def busy(api, store):
    """A project with a little of everything that a figure can rest on."""
    with store.project().write() as tx:
        tx.project.healthy_from, tx.project.too_aggressive_under = 0.4, 0.2
    march = item("g-1", "Gift cards?", True, effective_from="2026-03-01T00:00:00Z")
    api.add_items(item("g-1", "Gift cards?", False), march, item("g-2", "Other?", False))
    api.add_runs(
        refusal("feb", "Gift cards?", started_at="2026-02-27T10:00:00Z", eval_id="e"),
        refusal("mar", "Gift cards?", started_at="2026-03-02T10:00:00Z", eval_id="e"),
        refusal("first", agent="old"),
        refusal("second", agent="old", retry_of="first"),
        answer("third", AWKWARD, agent="new", retry_of="second", tags=["a"], context=["x", "y"]),
        refusal("linked", "And in silver?", agent="new", user_id="u-1"),
        *(refusal(f"pool-{n}", agent="pool", tags=["sampled"]) for n in range(6)),
        refusal("gone"),
    )
    for verdict in ("true_refusal", "true_refusal", "false_refusal"):
        draw_and_label(api, verdict, agent="pool")
    ok(api.delete("/runs/gone"))
    api.add_runs(refusal("later", agent="pool"), {"id": "bare", "golden_id": "g-2"})
    ok(api.delete(f"/labels/{api.label('third', 'wrong_answer', reviewer='bo')['id']}"))
    api.label("third", "correct_answer", reviewer="ann")
    made = Item(question="Made from a run?", answerable=False)
    add_to_golden_set(store.project(), "linked", "main", made, "ann")
    with store.project().write() as tx:
        tx.project.second_review_share = 1
    api.label("feb", "false_refusal", reviewer="bo")
    return api


def figures(api):
    series = ok(api.get("/metrics/series", interval="month", group_by="agent"))
    return api.metrics(), api.metrics(tag="sampled"), api.metrics(agent="pool"), series


def test_an_export_restored_in_batches_gives_the_same_figures_and_the_same_export(busy, store):
    before, every = figures(busy), lines(busy)
    assert before[1]["estimates"]["refusal_accuracy"]["value"] == pytest.approx(2 / 3)
    assert before[2]["estimates"]["refusal_accuracy"] is None, "no draw stands for a later run"
    wipe(store)
    for start in range(0, len(every), 7):
        ok(restore(busy, every[start : start + 7]))
    assert figures(busy) == before
    assert lines(busy) == every
    assert_consistent(store)
    with store.read() as session:
        horizon = sa.select(runs.c.external_id).join(draws, draws.c.last_run_id == runs.c.id)
        assert list(session.scalars(horizon)) == ["pool-5"] * 3

    again = ok(restore(busy, every))
    assert (again["accepted"], again["duplicates"], again["labels"], again["draws"]) == (
        0,
        14,
        0,
        0,
    )
    assert lines(busy) == every
    assert busy.run("feb")["awaiting_second_review"]
    assert ok(busy.post("/erasures", {"user_id": "u-1"})) == {"runs": 1, "golden_items": 1}


def test_a_filtered_export_brings_the_attempts_that_its_runs_superseded(busy):
    busy.add_runs(
        {"id": "crash", "input": "?", "outcome": "error", "agent": "new", "retry_of": "later"}
    )
    names = [line["posted"]["id"] for line in lines(busy, of="run", agent="new")]
    assert names == ["first", "second", "third", "linked", "crash"]
    assert [row["id"] for row in table(busy, agent="new")] == names[2:]
    ok(restore(busy, lines(busy, agent="new"), project="copy"))
    assert busy.metrics(project="copy") == busy.metrics(agent="new")

    retracted, standing = table(busy, "labels", agent="new")
    assert (retracted["reviewer"], bool(retracted["retracted_at"])) == ("bo", True)
    assert (standing["selection"], standing["retracted_by"]) == ("picked", "")
    assert table(busy, "labels", source="eval") == [], "its one label awaits a second review"
    drawn = table(busy, "labels", agent="pool")[0]
    assert (drawn["draw_pool_size"], drawn["draw_filters"]) == ("6", '{"agent":["pool"]}')


def test_jsonl_keeps_what_was_posted_apart_from_what_was_derived(api):
    api.add_runs(posted := answer("r-1", AWKWARD))
    api.label("r-1", "false_refusal")
    (line,) = lines(api, of="run")
    assert (line["demur"], line["posted"]) == (1, posted)
    assert (line["derived"]["outcome"], line["derived"]["verdict"]) == ("refused", "false_refusal")


def test_csv_is_inert_in_a_spreadsheet_and_reads_back_the_same(api):
    api.add_runs(answer("r-1", AWKWARD, "@here", context=["é"], metadata={"n": 1}, confidence=0.5))
    (row,) = table(api)
    assert (row["input"], row["output"]) == (f"'{AWKWARD}", "'@here")
    assert (row["context"], row["metadata"], row["confidence"]) == ('["é"]', '{"n":1}', "0.5")
    assert (row["started_at"], row["demur_source"], row["demur_disputed"]) == ("", "live", "false")
    (record,) = stream_table(
        io.StringIO(exported(api, format="csv"), newline=""), lambda name: name in row
    )
    assert (record.value["input"], record.value["output"]) == (AWKWARD, "@here")


def test_chart_data_has_the_points_of_the_series_and_gaps_where_there_is_no_rate(api):
    api.add_items(item("g-1", answerable=False))
    api.add_runs(*(refusal(day, started_at=f"2026-03-0{day}T10:00:00Z") for day in "13"))
    rows = table(api, "series", tz="Asia/Tokyo")
    assert [(row["start"], row["true_refusal"], row["refusal_accuracy"]) for row in rows] == [
        ("2026-03-01T00:00:00+09:00", "1", "1.0"),
        ("2026-03-02T00:00:00+09:00", "0", ""),
        ("2026-03-03T00:00:00+09:00", "1", "1.0"),
    ]
    envelope = {"demur": 1, "type": "point", "group": None}
    assert lines(api, "series") == [envelope | point for point in api.points()]


def test_a_detected_outcome_is_restored_as_it_was_exported(api):
    api.add_runs({"id": "r-1", "input": "Hi", "output": "Hello"})
    (line,) = lines(api, of="run")
    line["derived"]["reported_outcome"] = "partial"
    ok(restore(api, [line], project="copy"))
    assert api.run("r-1", project="copy")["outcome"] == "partial"


def test_a_bad_line_is_named_and_stores_nothing_unless_partial(api):
    api.add_runs(refusal("r-1"))
    api.add_items(item("g-1"))
    api.label("r-1", "true_refusal")
    _, golden, run, label = lines(api)
    changed = golden | {"versions": [item("g-1", answerable=False)]}
    bad = [run | {"demur": 2}, {"input": "Hi"}, label | {"run_id": "r-9"}, golden, changed, run]
    assert problems(restore(api, bad, project="copy")) == [
        "index 0, line 1, demur: must be 1: a newer demur may have written this file",
        'index 1, line 2: is not from an export, whose lines have "demur" and "type"',
        "index 2, line 3, run_id: there is no run 'r-9': it must come first",
        "index 4, line 5, id: 'g-1' is already in 'main', and says something else",
    ]
    assert api.get("/runs", project="copy").status_code == 404
    receipt = ok(restore(api, bad, project="copy", partial=True))
    assert (receipt["ids"], receipt["golden_items"], len(receipt["rejected"])) == (["r-1"], 1, 4)


def test_damaged_lines_are_stored_or_rejected_and_the_figures_still_add_up(busy, store):
    chance, every = random.Random(3), lines(busy)
    odd = [
        None,
        True,
        -1,
        2**70,
        1e308,
        "",
        "\0",
        "x" * 300,
        [],
        [{}],
        {},
        {"id": []},
        "2026-03-01",
    ]

    def damaged(value):
        if chance.random() < 0.04:
            return chance.choice(odd)
        if isinstance(value, dict):
            return {name: damaged(entry) for name, entry in value.items()}
        return [damaged(entry) for entry in value] if isinstance(value, list) else value

    batch = [damaged(line) for line in every * 8]
    receipt = ok(restore(busy, batch, project="copy", partial=True))
    assert 0 < len(receipt["rejected"]) < len(batch)
    assert busy.metrics(project="copy")["runs"] == len(table(busy, project="copy"))
    assert_consistent(store, "copy")


def test_an_export_that_cannot_begin_is_an_error_and_not_an_empty_file(api):
    assert api.get("/export/runs", project="nowhere").status_code == 404
    assert problems(api.get("/export/labels", verdict="maybe"))[0].startswith("verdict")


def test_a_reader_who_leaves_halfway_ends_the_transaction(api, store):
    api.add_runs(*(refusal(n, context="x" * 70_000) for n in range(3)))

    async def leave(message):
        if message.get("body"):
            raise BrokenPipeError

    every = export_runs(store.project(), RunFilters(), Format.JSONL)
    reply = download(every, "runs", "jsonl")
    assert every.gi_suspended
    with pytest.raises(ClientDisconnect):
        anyio.run(reply, {"type": "http", "asgi": {"spec_version": "2.4"}}, None, leave)
    assert not every.gi_suspended


def test_the_manual_has_a_line_that_restores_and_names_every_field(busy):
    manual = (ROOT / "docs" / "export.md").read_text(encoding="utf-8")
    ok(restore(busy, [json.loads(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1])]))
    names = {name for line in lines(busy) for name in [*line, *line.get("derived", ())]}
    assert [name for name in names - {"demur"} if f"`{name}`" not in manual] == []


def test_the_menus_link_to_exports_under_the_filters_of_the_page(api):
    api.add_runs(refusal("new", agent="a&b"), refusal("other"))
    api.add_runs(refusal("old", agent="a&b", started_at="2020-01-01"))
    for path, what, column in (("/runs", "runs", "id"), ("/", "series", "runs")):
        page = api.page(path, agent="a&b", last="7d")
        address = html.unescape(
            re.search(rf'href="([^"]*/export/{what}\?format=csv[^"]*)', page)[1]
        )
        rows = csv.DictReader(api.http.get(address).content.decode("utf-8-sig").splitlines())
        assert [row[column] for row in rows if row[column] != "0"] in (["new"], ["1"])


def test_the_gate_s_funnel_and_the_verdicts_of_tests_are_restored(api, store):
    asked = {"question": "How long?", "context": "It takes 30 days."}
    first = asked | {"id": "first", "draft": "60 days."}
    decision = ok(api.post("/verify", first))
    ok(api.post("/verify", asked | {"id": "second", "draft": "30 days.", "retry_of": "first"}))
    ok(api.post("/runs/second/result", {"name": "ci", "passed": False, "detail": "1 failed"}))
    funnel, every = ok(api.get("/metrics/gate")), lines(api)
    assert (funnel["calls"], funnel["funnel"]["accepted_on_retry"]) == (2, 1)
    wipe(store)
    for _ in range(2):
        ok(restore(api, every + every))
    assert ok(api.get("/metrics/gate")) == funnel
    assert api.verdict("second") == "wrong_answer"
    assert ok(api.post("/verify", first)) == decision
    assert lines(api) == every
    assert_consistent(store)

    every[-1]["results"] *= 2
    (problem,) = problems(restore(api, every, project="other"))
    assert "must not give a name twice" in problem


@pytest.mark.parametrize("what", ["runs", "labels", "series"])
def test_a_filtered_export_is_not_named_as_the_whole(api, what):
    def disposition(**filters):
        return api.get(f"/export/{what}", **filters).headers["content-disposition"]

    assert f'"default-{what}.jsonl"' in disposition(agent="")
    assert f'"default-{what}-filtered.jsonl"' in disposition(source="live")
