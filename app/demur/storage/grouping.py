"""Group commit: writes that arrive while another is being made share the next transaction."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class _Waiting(Generic[Item, Result]):
    item: Item
    size: int
    outcome: Future[Result] = field(default_factory=Future)
    # Set when it has its outcome, or has come to the front of the line.
    called: threading.Event = field(default_factory=threading.Event)


class GroupCommit(Generic[Item, Result]):
    """The thread at the front of the line writes for those behind it too. Nobody waits to fill up.

    `write` gives each item its result, or its own error. If it raises, nothing was committed.
    """

    def __init__(
        self, write: Callable[[list[Item]], Sequence[Result | Exception]], most: int
    ) -> None:
        self._write, self._most = write, most
        self._guard = threading.Lock()
        self._line: list[_Waiting[Item, Result]] = []

    def submit(self, item: Item, size: int) -> Result:
        """Returns after the commit."""
        mine: _Waiting[Item, Result] = _Waiting(item, size)
        with self._guard:
            self._line.append(mine)
            is_first = len(self._line) == 1
        if not is_first:
            mine.called.wait()
        if not mine.outcome.done():
            self._lead()
        return mine.outcome.result()

    def _lead(self) -> None:
        with self._guard:
            totals = accumulate(each.size for each in self._line)
            group = self._line[: max(sum(total <= self._most for total in totals), 1)]
        results: Sequence[Result | BaseException]
        try:
            results = self._write([each.item for each in group])
        except BaseException as error:
            results = [error] * len(group)
        for each, result in zip(group, results, strict=True):
            if isinstance(result, BaseException):
                each.outcome.set_exception(result)
            else:
                each.outcome.set_result(result)
        with self._guard:
            del self._line[: len(group)]
            for each in (*self._line[:1], *group):
                each.called.set()
