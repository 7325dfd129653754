"""Runs with steps, and what the checks make of them."""

from demur.checks import all_checks
from demur.checks.check_input import CheckInput
from demur.rules.transcript import read_transcript
from demur.rules.vocabulary import Outcome

NO_PYTEST = "bash: line 1: pytest: command not found"
READ_ONLY = "ERROR: [Errno 30] Read-only file system: '/usr/lib/python3'"


def declare(command):
    return {"type": "declare", "input": command}


def shell(command, output="", exit_code=0):
    return {"name": "bash", "input": command, "output": output, "exit_code": exit_code}


def coding(*steps, **fields):
    run = {"input": "Fix the bug.", "output": "Fixed and verified.", "outcome": "answered"}
    return run | {"steps": list(steps), **fields}


def blocked(**fields):
    steps = [declare("pytest -q"), shell("cd /app && pytest -q", NO_PYTEST, 127)]
    repair = shell("pip install pytest", READ_ONLY, 1)
    return coding(*steps, repair, **{"stop_reason": "round_cap"} | fields)


def continued(**fields):
    weak = "python -c 'import shop'"
    return coding(declare(weak), shell(weak), **fields)


def found(kind, *attempts):
    """The findings of one kind on the last of the attempts."""
    seen = []
    for run in attempts:
        seen.append(CheckInput(run, read_transcript(run), Outcome(run["outcome"]), earlier=[*seen]))
    return list(all_checks()[kind](seen[-1]))
