"""Reading a thing once, where one page would ask for it several times."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from demur.storage.store import REMEMBERED, Tx

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def cached_per_transaction(
    read: Callable[Concatenate[Tx, Arguments], Result],
) -> Callable[Concatenate[Tx, Arguments], Result]:
    """Nothing changes under a read transaction, and nothing is remembered beyond it."""

    @wraps(read)
    def remembering(tx: Tx, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        remembered: dict[object, Result] | None = tx.session.info.get(REMEMBERED)
        if remembered is None:
            return read(tx, *args, **kwargs)
        key = (read, tx.project.id, args, tuple(kwargs.items()))
        if key not in remembered:
            remembered[key] = read(tx, *args, **kwargs)
        return remembered[key]

    return remembering
