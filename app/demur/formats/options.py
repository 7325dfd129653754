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
    # True for a local file, which may hold any number of runs. An upload is limited.
    is_trusted: bool = False
