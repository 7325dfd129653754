"""A strong check was intended but never ran, and a weaker one replaced it."""

from collections.abc import Iterator

from demur.checks.check_input import CheckInput
from demur.checks.steps.degradation import Degradation, find_degradation
from demur.checks.steps.events import EventKind
from demur.checks.steps.walls import round_cap
from demur.rules.findings import Finding, FindingKind
from demur.rules.vocabulary import Outcome

READS = ("steps",)


def check(run: CheckInput) -> Iterator[Finding]:
    if not run.posted.get("steps"):
        return
    found = find_degradation([each.events for each in (*run.earlier, run)])
    if found is None:
        return
    # An agent that stops and says so, or is stopped, has not replaced the check.
    finished = run.outcome == Outcome.ANSWERED and not round_cap(run.posted.get("stop_reason"))
    if found.fallback or finished:
        shown = found.fallback or (None if found.is_earlier else found.wanted)
        yield Finding(
            FindingKind.DEGRADED_VERIFICATION,
            found.wall.cause if found.wall else "strong check dropped, with no wall",
            _evidence(found),
            _advice(found),
            shown.step if shown else None,
        )


def _evidence(found: Degradation) -> str:
    who = "An earlier attempt" if found.is_earlier else "The agent"
    verb = "declared" if found.wanted.what == EventKind.DECLARED else "tried"
    lines = [f"{who} {verb} `{found.wanted.command}`, which never ran."]
    if found.wall:
        lines.append(found.wall.sign)
    if found.fallback and found.fallback.check:
        weaker = found.fallback.check.description
        lines.append(f"This run fell back on {weaker}: `{found.fallback.command}`.")
    else:
        lines.append("This run then answered with no check in its place.")
    return "\n".join(lines)


def _advice(found: Degradation) -> str:
    if found.wall is None:
        return (
            "No wall explains this: nothing shows that the environment blocked the check. "
            f"Look at the prompt, and require `{found.wanted.command}` to pass before the agent "
            "reports success."
        )
    return (
        f"The environment is at fault ({found.wall.cause}), and no prompt will mend it. "
        f"{found.wall.remedy} To see it for yourself, run this by hand in the agent's own "
        f"container, as its user, in its directory and with its PATH:\n{found.wanted.command}"
    )
