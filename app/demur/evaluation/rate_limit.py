"""Waiting out an agent's rate limit. One pause holds for all of an eval's workers."""

import asyncio
import time

_MOST_WAITS = 7
_LONGEST_WAIT_SECONDS = 3600


class RateLimit:
    def __init__(self) -> None:
        self._paused_until = 0.0
        self._pauses_in_a_row = 0

    async def wait(self) -> None:
        while (seconds := self._paused_until - time.monotonic()) > 0:
            await asyncio.sleep(seconds)

    def back_off(self, retry_after: float, waits: int) -> bool:
        """Whether to try again a call that has waited so often. A spent quota never recovers."""
        if waits >= _MOST_WAITS:
            return False
        if time.monotonic() >= self._paused_until:
            if self._pauses_in_a_row >= _MOST_WAITS:
                return False
            self._pauses_in_a_row += 1
        seconds = max(2 ** (self._pauses_in_a_row - 1), min(retry_after, _LONGEST_WAIT_SECONDS))
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)
        return True

    def recover(self) -> None:
        self._pauses_in_a_row = 0
