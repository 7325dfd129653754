import json
import random
import socket
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.support.api import item, refusal
from tests.support.needs import thorough
from tests.support.server import serving
from tests.support.traffic import Traffic
from tests.support.waiting import until


def is_listening(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(server.url).port)) == 0


@pytest.mark.parametrize("kills", [2, thorough(50)])
def test_a_kill_loses_nothing_acknowledged_and_halves_no_batch(database, kills):
    traffic, moments = Traffic(), random.Random(kills)
    for kill in range(kills):
        with serving(database) as server:
            if not kill:
                server.api().add_items(item("g", "Question 1?"))
            with traffic.flowing(server):
                traffic.wait_for_more()
                time.sleep(moments.uniform(0, 0.3))
                server.kill()
    # Only now, so that each start but the first had to recover from a kill by itself.
    traffic.assert_kept(database)
    assert traffic.refusals == []
    assert len(traffic.sent) > len(traffic.acknowledged)


@pytest.mark.parametrize(
    ("kind", "workers"),
    [("sqlite", 1), thorough("postgres", 1), thorough("sqlite", 2), thorough("postgres", 2)],
)
def test_sigterm_answers_the_requests_in_hand_and_exits_cleanly(database, workers):
    traffic, body = Traffic(), json.dumps(refusal("late")).encode()
    with (
        serving(database, "--workers", str(workers)) as server,
        closing(HTTPConnection(urlsplit(server.url).netloc)) as slow,
    ):
        slow.request("POST", "/api/v1/runs", body[:9], {"Content-Length": str(len(body))})
        with traffic.flowing(server):
            traffic.wait_for_more()
            server.process.terminate()
            time.sleep(workers * 0.5)
            assert server.process.is_alive()
            slow.send(body[9:])
            assert json.load(slow.getresponse())["ids"] == ["late"]
            server.process.join(60)
        assert (server.process.exitcode, traffic.refusals) == (0, [])
    traffic.acknowledged.append(["late"])
    traffic.assert_kept(database)


@pytest.mark.thorough
def test_a_sender_that_never_finishes_does_not_keep_the_server_up(sqlite):
    with serving(sqlite) as server, closing(HTTPConnection(urlsplit(server.url).netloc)) as slow:
        slow.request("POST", "/api/v1/runs", b"[", {"Content-Length": "99"})
        server.api().metrics()
        server.stop()
        assert (server.process.exitcode, slow.getresponse().status) == (0, 503)


@pytest.mark.thorough
def test_workers_give_up_the_port_when_their_parent_is_killed(sqlite):
    with serving(sqlite, "--workers", "2") as server:
        assert is_listening(server)
        server.kill()
        until(lambda: not is_listening(server))
