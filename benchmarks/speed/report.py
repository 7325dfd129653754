"""Figures, each beside its target."""

import operator
import sys
from dataclasses import dataclass, field

_TESTS = {"≥": operator.ge, "≤": operator.le, "<": operator.lt}


@dataclass
class Report:
    """Printed as it grows, since a full run is long, and at the end as one table."""

    column: str = ""
    cells: dict[tuple[str, str], dict[str, str]] = field(default_factory=dict)

    def add(self, measure: str, value: float, test: str = "", target: float = 0) -> float:
        shown = f"{value:,.0f}" if value >= 20 else f"{value:.2f}"
        if test and not _TESTS[test](value, target):
            shown = f"**{shown}** (miss)"
        wanted = f"{test} {target:,g}" if test else ""
        self.cells.setdefault((measure, wanted), {})[self.column] = shown
        print(f"{self.column}: {measure}: {shown}", file=sys.stderr, flush=True)
        return value

    def table(self) -> str:
        columns = list(dict.fromkeys(name for row in self.cells.values() for name in row))
        lines = [["Measure", "Target", *columns], ["---", *["--:"] * (len(columns) + 1)]]
        lines += [[*key, *(row.get(c, "") for c in columns)] for key, row in self.cells.items()]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)
