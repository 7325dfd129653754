"""Something in the environment blocked the agent."""

from collections.abc import Iterator

from demur.checks.check_input import CheckInput
from demur.checks.steps.events import EventKind
from demur.rules.findings import Finding, FindingKind

READS = ("steps", "stop_reason")


def check(run: CheckInput) -> Iterator[Finding]:
    """One finding for each cause, at the first step that shows it."""
    seen = set()
    for event in run.events:
        wall = event.wall if event.what in (EventKind.WALL, EventKind.REPAIR) else None
        if wall and wall.cause not in seen:
            seen.add(wall.cause)
            evidence = f"$ {event.command}\n{wall.sign}" if event.command else wall.sign
            advice = f"The fix is in the environment, not in the prompt. {wall.remedy}"
            yield Finding(FindingKind.ENVIRONMENT_WALL, wall.cause, evidence, advice, event.step)
