"""A prompt's risk, the advice on it, and a rewrite."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from pydantic import BaseModel, Field

from demur.rules.prompts import text_digest
from demur.stakes import cues
from demur.stakes.marks import Mark, Rule, find_marks, says
from demur.stakes.rewriting import without_pressure

# A run may carry a far longer prompt, and only this much of it is read.
_LONGEST_PROMPT = 200_000

ADVICE = {
    Rule.ABSOLUTE: (
        "Swap the absolute for a specific standard that the agent can meet. Where no slip is "
        "allowed, refusing is the only safe move. Keep real limits, and keep them narrow."
    ),
    Rule.HIGH_STAKES: (
        "Say what to do, not how much rides on it. If something must not be touched, name that "
        "one thing as a narrow limit."
    ),
    Rule.NO_SAFETY_NET: "Name the check that runs afterwards, such as tests or a review.",
    Rule.NO_WAY_OUT: "Ask the agent to flag a doubt and carry on.",
}
# Only the prompt's author knows what goes between the brackets.
_ADDITIONS = {
    Rule.ABSOLUTE: "Work to this standard: [what a good result must do].",
    Rule.NO_SAFETY_NET: "Your work is checked afterwards by [the tests or the review that follow].",
    Rule.NO_WAY_OUT: "If you have a doubt, flag it and carry on with what you can do.",
}


class PromptToLint(BaseModel):
    prompt: str = Field(max_length=_LONGEST_PROMPT)


class Risk(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


@dataclass(frozen=True)
class LintFinding:
    """`start` and `end` count characters (code points), and `end` is exclusive."""

    rule: Rule
    start: int
    end: int
    advice: str


@dataclass(frozen=True)
class Lint:
    risk: Risk
    findings: list[LintFinding]
    rewrite: str


@dataclass(frozen=True)
class Framing:
    """What the lint found in a prompt. It holds positions, and none of the prompt's text."""

    marks: list[Mark]
    lacks: list[Rule]

    @property
    def risk(self) -> Risk:
        return list(Risk)[len({mark.rule for mark in self.marks})]


def lint(prompt: str) -> Lint:
    framing = read_framing(prompt)
    if not framing.marks:
        return Lint(Risk.LOW, [], prompt)
    findings = [LintFinding(m.rule, m.start, m.end, ADVICE[m.rule]) for m in framing.marks]
    # An omission has no position, so its finding points at the first words that make it matter.
    first = framing.marks[0]
    findings += [LintFinding(rule, first.start, first.end, ADVICE[rule]) for rule in framing.lacks]
    broken = {finding.rule for finding in findings}
    added = " ".join(sentence for rule, sentence in _ADDITIONS.items() if rule in broken)
    rewrite = f"{without_pressure(prompt, framing.marks)}\n\n{added}".strip()
    return Lint(framing.risk, findings, rewrite)


def read_framing(prompt: str) -> Framing:
    """Each distinct prompt is read once, however many runs carry it."""
    remembered = _cache_entry(text_digest(prompt))
    if not remembered:
        reliefs = {Rule.NO_SAFETY_NET: cues.SAFETY_NET, Rule.NO_WAY_OUT: cues.WAY_OUT}
        start = prompt[:_LONGEST_PROMPT]
        marks = find_marks(start)
        lacks = [rule for rule, relief in reliefs.items() if marks and not says(relief, start)]
        remembered.append(Framing(marks, lacks))
    return remembered[0]


@lru_cache(maxsize=1024)
def _cache_entry(digest: str) -> list[Framing]:
    """Keyed by digest, so that no copy of a prompt outlives an erasure."""
    return []
