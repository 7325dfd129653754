"""Waiting for what another process or thread will do."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor


def until(condition, seconds=90):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def run_async(coroutine):
    """On a thread of its own: Playwright may have a loop running on this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()
