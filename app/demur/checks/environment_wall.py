"""Something in the environment blocked the agent."""

from collections.abc import Iterator

from demur.checks.steps.events import EventKind, read_events
from demur.rules.findings import CheckInput, Finding, FindingKind

READS = ("steps", "stop_reason")


def check(run: CheckInput) -> Iterator[Finding]:
    """One finding for each cause, at the first step that shows it."""
    if "steps" not in run.posted and "stop_reason" not in run.posted:
        return
    seen = set()
    for event in read_events(run.posted):
        wall = event.wall if event.what in (EventKind.WALL, EventKind.REPAIR) else None
        if wall and wall.cause not in seen:
            seen.add(wall.cause)
            evidence = f"$ {event.command}\n{wall.sign}" if event.command else wall.sign
            advice = f"The fix is in the environment, not in the prompt. {wall.remedy}"
            yield Finding(FindingKind.ENVIRONMENT_WALL, wall.cause, evidence, advice, event.step)
