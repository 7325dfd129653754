"""What a user may say about how a file is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from demur.formats.cells import DateOrder


@dataclass(frozen=True)
class ReadOptions:
    overrides: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    max_nesting: int = 64
    max_unpacked_bytes: int = 32 * 2**20
    # A file of runs that is not a stranger's may hold any number of them.
    is_trusted: bool = False
