"""A refusal that the framing of its system prompt may have caused."""

from collections.abc import Iterable

from demur.checks.check_input import CheckInput
from demur.rules.findings import Finding, FindingKind
from demur.rules.providers import read_reply, stop_signal
from demur.rules.vocabulary import REFUSALS, OutcomeSource, Verdict
from demur.stakes import Risk, read_framing

READS = ("system_prompt", "messages")

_MOST_QUOTED = 6
_ADVICE = (
    "Swap the absolutes for specific standards, name the check that runs afterwards, ask the agent "
    "to flag a doubt and carry on, and keep real limits narrow. Then compare the two prompts."
)


def check(run: CheckInput) -> Iterable[Finding]:
    prompt = run.transcript.system_prompt
    if not prompt or run.outcome not in REFUSALS or run.verdict == Verdict.TRUE_REFUSAL:
        return []
    is_false = run.verdict == Verdict.FALSE_REFUSAL
    if not is_false and not _by_the_provider(run):
        return []
    framing = read_framing(prompt)
    if framing.risk != Risk.HIGH:
        return []
    phrases = dict.fromkeys(f"“{prompt[mark.start : mark.end]}”" for mark in framing.marks)
    refusal = "A false refusal" if is_false else "An API-level refusal"
    evidence = f"{refusal} under a prompt that says {', '.join(list(phrases)[:_MOST_QUOTED])}."
    return [Finding(FindingKind.STAKES_FRAMING, "absolutes with high stakes", evidence, _ADVICE)]


def _by_the_provider(run: CheckInput) -> bool:
    """A run that states its own outcome may still carry the provider's signal."""
    signals = (
        read_reply(run.posted.get("response")).signal,
        stop_signal("stop_reason", run.posted.get("stop_reason")),
    )
    return run.outcome_source == OutcomeSource.PROVIDER or any(
        signal and signal.outcome in REFUSALS for signal in signals
    )
