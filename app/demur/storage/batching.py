"""Calls that arrive while the database is busy with others share its next transaction."""

import asyncio
from collections.abc import Callable, Sequence
from contextvars import Context
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic, TypeVar

from anyio import to_thread

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class _Waiting(Generic[Item, Result]):
    item: Item
    size: int
    future: asyncio.Future[Result]


class Batcher(Generic[Item, Result]):
    """Handles one group at a time, on one thread. It never waits for a group to fill up.

    A group starts after all its calls were made, so none gets an answer that is out of date.
    `serve` returns a result for each item. If it raises, they all fail.
    """

    def __init__(self, serve: Callable[[list[Item]], Sequence[Result]], most: int) -> None:
        self._serve, self._most = serve, most
        self._queue: list[_Waiting[Item, Result]] = []
        self._serving: asyncio.Task[None] | None = None

    async def submit(self, item: Item, size: int = 1) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._queue.append(_Waiting(item, size, future))
        if self._serving is None or self._serving.done():
            # A task of its own, so that a cancelled caller does not stop the others' work.
            self._serving = asyncio.create_task(self._serve_all(), context=Context())
        return await future

    async def _serve_all(self) -> None:
        while self._queue:
            totals = accumulate(each.size for each in self._queue)
            count = max(sum(total <= self._most for total in totals), 1)
            group, self._queue = self._queue[:count], self._queue[count:]
            await self._serve_group(group)

    async def _serve_group(self, group: list[_Waiting[Item, Result]]) -> None:
        try:
            results = await to_thread.run_sync(self._serve, [each.item for each in group])
        except Exception as error:
            for each in group:
                if not each.future.cancelled():
                    each.future.set_exception(error)
        else:
            for each, result in zip(group, results, strict=True):
                if not each.future.cancelled():
                    each.future.set_result(result)
