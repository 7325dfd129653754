"""Something in the environment blocked the agent."""

from collections.abc import Iterator

from demur.checks.steps.events import Happening, read_events
from demur.rules.findings import Checked, Finding, FindingKind

READS = ("steps", "stop_reason")


def check(run: Checked) -> Iterator[Finding]:
    """One finding for each cause, at the first step that shows it."""
    if "steps" not in run.posted and "stop_reason" not in run.posted:
        return
    seen = set()
    for event in read_events(run.posted):
        wall = event.wall if event.what in (Happening.WALL, Happening.REPAIR) else None
        if wall and wall.cause not in seen:
            seen.add(wall.cause)
            evidence = f"$ {event.command}\n{wall.sign}" if event.command else wall.sign
            advice = f"The fix is in the environment, not in the prompt. {wall.remedy}"
            yield Finding(FindingKind.ENVIRONMENT_WALL, wall.cause, evidence, advice, event.step)
