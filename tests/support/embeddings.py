"""Waiting for the background task that embeds questions."""

import time

from tests.support.api import ok


def wait_for_status(api, is_reached):
    deadline = time.monotonic() + 60
    while not is_reached(status := ok(api.get("/embeddings"))):
        assert time.monotonic() < deadline, status
        time.sleep(0.05)
    return status


def wait_for_vectors(api):
    return wait_for_status(api, lambda status: status["ready"] and not status["waiting"])
