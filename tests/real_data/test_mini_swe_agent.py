import json
import re
from functools import cache
from itertools import pairwise

from tests.support.needs import SHARED_DATA, needs_shared_data
from tests.support.steps import coding, found, shell

pytestmark = needs_shared_data


@cache
def trajectories():
    runs = {}
    for path in sorted((SHARED_DATA / "mini-swe-agent").glob("*.traj.json")):
        recorded = json.loads(path.read_text(encoding="utf-8"))
        steps = []
        for said, seen in pairwise(recorded["messages"]):
            command = re.search(r"```bash\n(.*?)\n```", str(said["content"]), re.DOTALL)
            code = re.match(r"<returncode>(-?\d+)", str(seen["content"]))
            if said["role"] == "assistant" and command and code:
                steps.append(shell(command[1], seen["content"], int(code[1])))
        capped = recorded["info"]["exit_status"] == "LimitsExceeded"
        runs[recorded["instance_id"]] = coding(*steps, stop_reason="round_cap" if capped else None)
    return runs


def runs_where(pattern, part):
    return {
        name
        for name, run in trajectories().items()
        if any(re.search(pattern, step[part]) for step in run["steps"])
    }


def test_every_wall_is_found_and_no_other():
    by_cause = {}
    for name, run in trajectories().items():
        for finding in found("environment_wall", run):
            by_cause.setdefault(finding.cause, set()).add(name)
    assert by_cause == {
        "pytest missing": runs_where("No module named pytest|pytest: command not found", "output"),
        "pip install mid-run": runs_where("pip install", "input"),
    }
    assert [len(by_cause[cause]) for cause in ("pytest missing", "pip install mid-run")] == [17, 4]


def test_no_run_that_went_on_to_a_real_runner_is_degraded():
    degraded = {name for name, run in trajectories().items() if found("degraded_verification", run)}
    assert degraded == set()
