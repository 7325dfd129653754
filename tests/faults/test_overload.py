import asyncio
import gzip
import json
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi import HTTPException

from demur.settings import Settings
from demur.web import load_shedding
from tests.support.api import ok, refusal
from tests.support.needs import sqlite_unless_thorough
from tests.support.server import serving
from tests.support.traffic import varied_run
from tests.support.waiting import until

KIB, MIB = 2**10, 2**20


class Door:
    """LoadShedding in front of a route that reads its body, and then works until it is told."""

    def __init__(self, **settings):
        self.admission = load_shedding.LoadShedding(self._route, Settings(**settings))
        self.working, self.finish = 0, asyncio.Event()

    async def _route(self, scope, receive, send):
        while (await receive())["more_body"]:
            pass
        self.working += 1
        await self.finish.wait()

    async def post(self, *chunks, path="/api/v1/runs", headers=(), ends=True, caller="someone"):
        """A task that gives the status. It has got as far as it can."""
        left = list(chunks)

        async def receive():
            if not left:
                await asyncio.Event().wait()
            return {
                "type": "http.request",
                "body": left.pop(0),
                "more_body": bool(left) or not ends,
            }

        async def call():
            scope = {"type": "http", "method": "POST", "path": path, "headers": headers}
            try:
                await self.admission(scope | {"demur.caller": caller}, receive, None)
            except HTTPException as error:
                return error.status_code
            return 200

        task = asyncio.create_task(call())
        await asyncio.sleep(0)
        return task

    async def statuses(self, posts):
        self.finish.set()
        return await asyncio.gather(*posts)


@pytest.fixture
def anyio_backend():
    return "asyncio"


_ZIPPED = gzip.compress(bytes(5 * MIB))
_BODIES = {
    "small": ([b"{}"], [], 24),
    "small, zipped": ([gzip.compress(b"{}")], [], 24),
    "chunked": ([bytes(KIB)] * 100, [], 3),
    "zipped": ([gzip.compress(bytes(MIB))], [], 3),
    "deflated": ([zlib.compress(bytes(MIB))], [(b"content-encoding", b"deflate")], 3),
    "zipped, a byte first": ([_ZIPPED[:1], _ZIPPED[1:]], [], 1),
    "zipped, with a small part last": ([_ZIPPED + gzip.compress(b"")], [], 1),
    "zipped, with a small part first": ([gzip.compress(b"") + _ZIPPED], [], 1),
}


@pytest.mark.anyio
@pytest.mark.parametrize("body", _BODIES)
async def test_a_burst_waits_in_the_lane_of_its_true_size(body):
    door, (chunks, headers, at_once) = Door(), _BODIES[body]
    posts = [await door.post(*chunks, headers=headers) for _ in range(at_once + 2)]
    assert door.working == at_once
    assert set(await door.statuses(posts)) == {200}


@pytest.mark.anyio
async def test_bytes_are_bounded_and_given_back():
    door = Door(max_pending_bytes=MIB)
    for _ in range(2):
        door.finish.clear()
        posts = [await door.post(*[bytes(KIB)] * size) for size in (500, 500, 500, 60)]
        assert await door.statuses(posts) == [200, 200, 503, 200]
    assert await (await door.post(bytes(2 * MIB))) == 200


@pytest.mark.anyio
async def test_ingest_and_strangers_cannot_take_the_places_of_reviewers():
    door = Door(max_pending_requests=2)
    posts = [await door.post(b"{}") for _ in range(3)]
    posts += [await door.post(b"{}", path="/sign-in", caller=None) for _ in range(3)]
    posts += [await door.post(b"{}", path="/review/label")]
    assert await door.statuses(posts) == [200, 200, 503, 200, 200, 503, 200]
    assert await (await door.post(b"{}")) == 200


@pytest.mark.anyio
async def test_slow_senders_hold_no_lane_and_are_dropped(monkeypatch):
    monkeypatch.setattr(load_shedding, "_SILENCE_SECONDS", 0.01)
    door = Door()
    posts = [await door.post(b"[", ends=False) for _ in range(30)] + [await door.post(b"{}")]
    assert door.working == 1
    assert await door.statuses(posts) == [408] * 30 + [200]


@pytest.mark.anyio
async def test_a_wait_has_an_end(monkeypatch):
    monkeypatch.setattr(load_shedding, "_TRACES_WAIT_SECONDS", 0.01)
    door = Door()
    posts = [await door.post(_ZIPPED, path="/v1/traces") for _ in range(2)]
    assert await posts[1] == 503
    posts.append(await door.post(_ZIPPED))
    assert await door.statuses(posts) == [200, 503, 200]


@sqlite_unless_thorough
def test_while_ingest_is_stuck_the_rest_is_shed_and_pages_answer(start_app):
    api = start_app(max_pending_requests=50)
    with ThreadPoolExecutor(60) as clients:
        with api.http.app.state.store.project().write():
            posts = [clients.submit(api.post, "/runs", refusal(f"r{n}")) for n in range(60)]
            until(lambda: sum(post.done() for post in posts) == 10)
            trace = api.http.post("/v1/traces", json={})
            assert (trace.status_code, trace.headers["retry-after"]) == (503, "1")
            assert "busy" in trace.json()["message"]
            assert api.page("/healthz")
            assert api.page("/runs")
        statuses = {f"r{n}": post.result().status_code for n, post in enumerate(posts)}
    assert sorted(statuses.values()) == [200] * 50 + [503] * 10
    assert api.ids() == sorted(name for name, status in statuses.items() if status == 200)


@pytest.mark.thorough
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(("size", "posts"), [(1, 640), (500, 64)])
def test_64_clients_see_no_errors(database, workers, size, posts):
    def post(number):
        body = [varied_run(f"{number}-{n}", n) for n in range(size)]
        return ok(api.post("/runs", content=json.dumps(body)))["accepted"]

    with serving(database, "--workers", str(workers)) as server, ThreadPoolExecutor(64) as clients:
        api = server.api()
        assert sum(clients.map(post, range(posts))) == api.metrics()["runs"] == size * posts
