"""Python's garbage collector."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_less_often() -> None:
    """An import or a batch of runs makes many objects, and Python would collect after every 700."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
