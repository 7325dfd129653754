"""Deciding a run's outcome: from the posted field, else the provider's signal, else the text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from demur.detection.prose import judge_text
from demur.detection.reasons import infer_reason
from demur.rules.providers import StopSignal, read_reply, stop_signal
from demur.rules.text import fold
from demur.rules.transcript import Transcript
from demur.rules.vocabulary import REFUSALS, Outcome, OutcomeSource, ReasonCode

# Evidence is kept in the run's row, which has to stay narrow.
_LONGEST_EVIDENCE = 200


@dataclass(frozen=True)
class Report:
    """What is known of a run before anyone has labelled it."""

    outcome: Outcome
    source: OutcomeSource | None = None
    reason_code: ReasonCode | None = None
    evidence: str | None = None

    def columns(self) -> dict[str, Any]:
        return {
            "reported_outcome": self.outcome,
            "reported_outcome_source": self.source,
            "reported_reason_code": self.reason_code,
            "outcome_evidence": self.evidence,
        }


_AS_POSTED = {outcome: Report(outcome, OutcomeSource.POSTED) for outcome in Outcome}


class Detector:
    """`phrases` are a project's own ways of refusing."""

    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self._phrases = [folded for phrase in phrases if (folded := fold(phrase))]

    def report(self, posted: Mapping[str, Any], said: Transcript) -> Report:
        found = self._outcome(posted, said)
        reason_code = posted.get("reason_code")
        if reason_code is None and found.outcome in REFUSALS:
            reason_code = self._reason_code(found, posted, said)
        if reason_code == found.reason_code and not found.evidence:
            return found
        return Report(found.outcome, found.source, reason_code, _shorten(found.evidence))

    def _outcome(self, posted: Mapping[str, Any], said: Transcript) -> Report:
        if posted.get("outcome"):
            return _AS_POSTED[posted["outcome"]]
        if signal := _signal(posted, said):
            source = OutcomeSource.PROVIDER
            return Report(signal.outcome, source, signal.reason_code, signal.evidence)
        read = judge_text(said.output or "", said.input or "", self._phrases)
        if read.outcome == Outcome.UNDETERMINED:
            return Report(read.outcome)
        return Report(read.outcome, OutcomeSource.TEXT, read.reason_code, read.evidence)

    def _reason_code(
        self, found: Report, posted: Mapping[str, Any], said: Transcript
    ) -> ReasonCode | None:
        """None if a posted refusal gives no clue to its reason."""
        if found.source == OutcomeSource.PROVIDER:
            return found.reason_code
        if stated := infer_reason(said.reason or ""):
            return stated
        if found.source == OutcomeSource.TEXT:
            return found.reason_code
        signal = _signal(posted, said)
        return (
            (signal.reason_code if signal else None)
            or judge_text(said.output or "", said.input or "").reason_code
            or judge_text(said.reason or "").reason_code
        )


def _signal(posted: Mapping[str, Any], said: Transcript) -> StopSignal | None:
    signals = [
        signal
        for signal in (
            read_reply(posted.get("response")).signal,
            stop_signal("stop_reason", posted.get("stop_reason")),
            said.signal,
        )
        if signal
    ]
    if decisive := [signal for signal in signals if signal.outcome != Outcome.UNDETERMINED]:
        return decisive[0]
    # Text that comes with a tool call is not a final reply, but a posted output is.
    return signals[0] if signals and not (posted.get("output") or "").strip() else None


def _shorten(evidence: str | None) -> str | None:
    if evidence and len(evidence) > _LONGEST_EVIDENCE:
        return evidence[: _LONGEST_EVIDENCE - 1] + "…"
    return evidence
