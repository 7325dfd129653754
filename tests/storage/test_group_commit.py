"""Posts that share a transaction keep their own outcomes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from demur.errors import InvalidInputError
from demur.formats.json_records import Record
from demur.runs.intake import Intake
from demur.settings import Settings
from demur.storage.grouping import GroupCommit
from tests.support.api import ok, refusal
from tests.support.recount import assert_consistent
from tests.support.waiting import until


def line_up(pool, commits, calls):
    """Each call is waiting before the next is made."""
    futures = []
    for call in calls:
        futures.append(pool.submit(call))
        until(lambda: len(commits._line) == len(futures))
    return futures


def test_those_who_wait_are_written_together_and_fail_together():
    release, groups = threading.Event(), []

    def write(items):
        release.wait()
        groups.append(items)
        if "d" in items:
            raise OSError("the disk is full")
        return [item.upper() for item in items]

    commits = GroupCommit(write, most=2)
    with ThreadPoolExecutor(6) as pool:
        futures = line_up(pool, commits, [lambda i=item: commits.submit(i, 1) for item in "abcdef"])
        release.set()
    assert groups == [["a"], ["b", "c"], ["d", "e"], ["f"]]
    outcomes = [str(each.exception() or each.result()) for each in futures]
    assert outcomes == ["A", "B", "C", "the disk is full", "the disk is full", "F"]


def test_each_post_of_a_group_fares_as_it_would_alone(api, store):
    intake, project = Intake(Settings()), store.project()
    posts = [
        [refusal("leader")],
        [refusal("a"), refusal("b", retry_of="c")],
        [refusal("lost"), {"id": "invalid"}],
        [refusal("a"), refusal("d")],
        [refusal("a", "Another question?")],
        [refusal("c", retry_of="b")],
        [refusal("lost", "Free again?")],
    ]
    calls = [
        lambda runs=runs: intake.post(project, [*map(Record, runs)], partial=False)
        for runs in posts
    ]
    with ThreadPoolExecutor(len(posts)) as pool, project.write():
        futures = line_up(pool, intake._lane(project)._commits, calls)
    outcomes = [str(f.exception() or (f.result().accepted, f.result().duplicates)) for f in futures]
    expected = ["(1, 0)", "(2, 0)", "is required", "(1, 1)", "another input", "cycle", "(1, 0)"]
    assert [
        part for part, outcome in zip(expected, outcomes, strict=True) if part in outcome
    ] == expected
    assert api.ids() == ["a", "b", "d", "leader", "lost"]
    assert_consistent(store)


def test_redaction_holds_from_the_very_next_post(api):
    api.add_runs(refusal("before", "I am ann@example.com"))
    ok(api.patch("/settings", {"redact": ["email"]}))
    api.add_runs(refusal("after", "I am ann@example.com"))
    assert api.run("after")["input"] == "I am [email]"


def test_a_refused_post_creates_no_project(api, store):
    with pytest.raises(InvalidInputError):
        Intake(Settings()).post(store.project("new"), [Record({})], partial=False)
    assert store.project("new").settings().id is None
