"""Caching a query's result until the end of a read transaction."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from demur.storage.store import TRANSACTION_CACHE, Tx

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def cached_per_transaction(
    read: Callable[Concatenate[Tx, Arguments], Result],
) -> Callable[Concatenate[Tx, Arguments], Result]:
    """A read transaction sees one snapshot, so this is safe. Write transactions cache nothing."""

    @wraps(read)
    def cached(tx: Tx, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        cache: dict[object, Result] | None = tx.session.info.get(TRANSACTION_CACHE)
        if cache is None:
            return read(tx, *args, **kwargs)
        key = (read, tx.project.id, args, tuple(kwargs.items()))
        if key not in cache:
            cache[key] = read(tx, *args, **kwargs)
        return cache[key]

    return cached
