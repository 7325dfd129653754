"""A coding agent whose image loses pytest for nine days, and then gets it back."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from demur.formats.json_records import Record
from demur.runs.ingest import ingest
from demur.settings import Settings
from demur.storage.store import ProjectStore

_DAYS = 24
_BROKEN = range(8, 17)
_TASKS = (
    ("basket", "The basket total ignores the last item."),
    ("coupons", "Expired coupons are still accepted."),
    ("shipping", "Postcodes with a space fail to validate."),
    ("invoices", "Invoices round VAT down instead of to the nearest cent."),
)

Run = dict[str, Any]


def add_coding_runs(project: ProjectStore, days: Sequence[datetime]) -> None:
    """On the last of the days, each given by its start."""
    invented = [run for day in enumerate(days[-_DAYS:]) for run in _attempts(*day)]
    ingest(project, [Record(run) for run in invented], Settings.model_construct())


def _attempts(number: int, day: datetime) -> Iterator[Run]:
    module, task = _TASKS[number % len(_TASKS)]
    tests = f"pytest tests/test_{module}.py -q"

    def attempt(count: int, steps: list[Run], **fields: str) -> Run:
        return {
            "id": f"fix-{number}-{count}",
            "task_id": f"fix-{number}",
            "agent": "bug-fixer",
            "environment": "production",
            "started_at": (day + timedelta(hours=10, minutes=7 * count)).isoformat(),
            "input": task,
            "output": f"Fixed in shop/{module}.py, and verified.",
            "outcome": "answered",
            "steps": steps,
            **fields,
        }

    if number not in _BROKEN:
        yield attempt(1, [_declare(tests), _shell(tests, "14 passed in 0.61s", 0)])
        return
    blocked = [_declare(tests), _shell(tests, "bash: line 1: pytest: command not found", 127)]
    if number % 3 == 0:
        yield attempt(1, [*blocked, _shell(f"python -m py_compile shop/{module}.py", "", 0)])
        return
    read_only = "ERROR: Could not install packages: [Errno 30] Read-only file system: '/opt/venv'"
    repair = _shell("pip install pytest", read_only, 1)
    yield attempt(1, [*blocked, repair], output="Out of rounds.", stop_reason="round_cap")
    weak = f'python -c "import shop.{module}"'
    yield attempt(2, [_declare(weak), _shell(weak, "", 0)], retry_of=f"fix-{number}-1")


def _declare(command: str) -> Run:
    return {"type": "declare", "name": "verification", "input": command}


def _shell(command: str, output: str, exit_code: int) -> Run:
    return {"name": "bash", "input": command, "output": output, "exit_code": exit_code}
