"""Figures, each beside its target."""

import operator
import sys
from dataclasses import dataclass, field

_TESTS = {"≥": operator.ge, "≤": operator.le}


@dataclass
class Report:
    """Printed as it grows, since a full run is long, and at the end as one table."""

    column: str = ""
    rows: dict[str, dict[str, str]] = field(default_factory=dict)

    def add(self, measure: str, value: float, test: str = "", target: float = 0) -> float:
        shown = f"{value:,.0f}" if value >= 20 else f"{value:.{1 if value >= 2 else 2}f}"
        if test:
            is_met = _TESTS[test](value, target)
            shown += f" ({test} {target:g})" if is_met else f" (**not** {test} {target:g})"
        self.rows.setdefault(measure, {})[self.column] = shown
        print(f"{self.column}: {measure}: {shown}", file=sys.stderr, flush=True)
        return value

    def table(self) -> str:
        columns = list(dict.fromkeys(name for row in self.rows.values() for name in row))
        lines = [["Measure (target)", *columns], ["---", *["--:"] * len(columns)]]
        lines += [[name, *(row.get(c, "") for c in columns)] for name, row in self.rows.items()]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)
