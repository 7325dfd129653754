"""Posts that share a transaction keep their own outcomes."""

import asyncio
import json

import pytest

from demur.errors import InvalidInputError
from demur.runs.group_commit import GroupCommit
from demur.settings import Settings
from demur.storage.batching import Batcher
from tests.support.api import ok, refusal
from tests.support.recount import assert_consistent
from tests.support.waiting import run_async


def together(calls):
    """All are waiting, in this order, before the first group starts."""

    async def gather():
        return await asyncio.gather(*calls, return_exceptions=True)

    return run_async(gather())


def test_those_who_wait_are_written_together_and_fail_together():
    groups = []

    def write(items):
        groups.append(items)
        if "d" in items:
            raise OSError("the disk is full")
        return [item.upper() for item in items]

    commits = Batcher(write, most=2)
    outcomes = together([commits.submit(item) for item in "abcde"])
    assert groups == [["a", "b"], ["c", "d"], ["e"]]
    assert [*map(str, outcomes)] == ["A", "B", "the disk is full", "the disk is full", "E"]


def test_a_caller_who_gives_up_strands_nobody():
    commits = Batcher(lambda items: [item.upper() for item in items], most=2)

    async def first_gives_up():
        first, *others = [asyncio.create_task(commits.submit(item)) for item in "abc"]
        await asyncio.sleep(0)
        first.cancel()
        return await asyncio.gather(*others)

    assert run_async(first_gives_up()) == ["B", "C"]


def test_each_post_of_a_group_fares_as_it_would_alone(api, store):
    group_commit, project = GroupCommit(Settings()), store.project()
    posts = [
        [refusal("leader")],
        [refusal("a"), refusal("b", retry_of="c")],
        [refusal("lost"), {"id": "invalid"}],
        [refusal("a"), refusal("d")],
        [refusal("a", "Another question?")],
        [refusal("c", retry_of="b")],
        [refusal("lost", "Free again?")],
    ]
    results = together([group_commit.post(project, json.dumps(runs).encode()) for runs in posts])
    outcomes = [str(r if isinstance(r, Exception) else (r.accepted, r.duplicates)) for r in results]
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
        run_async(GroupCommit(Settings()).post(store.project("new"), b"{}"))
    assert store.project("new").settings().id is None
