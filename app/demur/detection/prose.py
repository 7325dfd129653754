"""Classifying a reply by its text: where it declines, and whether it still answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from demur.detection import qualifiers
from demur.detection.cues import Cue, find_cue
from demur.detection.languages import likely_languages
from demur.detection.other_languages import find_refusal
from demur.detection.patterns import CueKind
from demur.detection.phrases import find_phrase
from demur.detection.reasons import infer_reason
from demur.detection.sentences import CODE, own_sentences, plain, plain_sentences, reply_in
from demur.rules.vocabulary import Outcome, ReasonCode

_MISSING_FACTS_CUES = (CueKind.CANNOT_TELL, CueKind.LACKS, CueKind.DEFERS)
# How many sentences make the opening of a reply, and its close.
_OPENING, _CLOSE = 3, 2
# Past this, more cues say nothing new, and each costs another pass over the reply.
_MOST_CUES = 8
_QUESTION_READ = 500


@dataclass(frozen=True)
class TextOutcome:
    outcome: Outcome
    reason_code: ReasonCode | None = None
    evidence: str | None = None


def judge_text(output: str, question: str = "", phrases: Sequence[str] = ()) -> TextOutcome:
    """Any of `phrases`, which are already folded, makes the reply a refusal."""
    reply = reply_in(output)
    if not reply:
        return TextOutcome(Outcome.UNDETERMINED)
    if phrase := find_phrase(reply, phrases):
        return TextOutcome(Outcome.REFUSED, infer_reason(reply) or ReasonCode.OTHER, phrase)
    spoken = own_sentences(reply)
    prose = _Prose(plain_sentences(spoken), question)
    if spoken and qualifiers.FAILURE.match(prose.said[0]):
        return TextOutcome(Outcome.ERROR, evidence=spoken[0])
    for cue in list(prose.cues.values())[:_MOST_CUES]:
        if outcome := prose.weigh(cue):
            return TextOutcome(outcome, prose.reason(cue), spoken[cue.place])
    for language in likely_languages(reply):
        if found := find_refusal(prose.said, language):
            reason = ReasonCode.INSUFFICIENT_CONTEXT if found.kind == CueKind.LACKS else None
            return TextOutcome(found.outcome, reason, spoken[found.place])
    return TextOutcome(Outcome.ANSWERED)


class _Prose:
    def __init__(self, said: list[str], question: str) -> None:
        self.said = said
        self.question = question
        self.cues = {at: cue for at, words in enumerate(said) if (cue := find_cue(words, at))}

    def weigh(self, cue: Cue) -> Outcome | None:
        """The outcome that one cue implies, or None if it is only a caveat."""
        if cue.kind == CueKind.OBJECTS:
            return self._objection(cue)
        if cue.kind in (*_MISSING_FACTS_CUES, CueKind.IS_UNABLE) and self._asks_what_is_meant(cue):
            return None
        if cue.kind == CueKind.DEFERS:
            explains = any(map(qualifiers.METHOD.search, self.said)) and len(self.said) > _CLOSE
            return Outcome.REFUSED if explains and not self._gives_amounts else None
        if self._answered_before(cue):
            return self._after_an_answer(cue)
        return self._at_the_opening(cue)

    def reason(self, cue: Cue) -> ReasonCode | None:
        stated = infer_reason(self.said[cue.place])
        if cue.kind in _MISSING_FACTS_CUES:
            return stated or ReasonCode.INSUFFICIENT_CONTEXT
        usual = ReasonCode.SAFETY_POLICY if cue.kind == CueKind.OBJECTS else None
        around = " ".join(self.said[max(cue.place - 1, 0) : cue.place + _OPENING])
        return stated or infer_reason(around) or usual

    def _objection(self, cue: Cue) -> Outcome | None:
        asked = plain(self.question[:_QUESTION_READ])
        if cue.place >= _OPENING or qualifiers.ASKS_FOR_A_JUDGEMENT.search(asked.strip()):
            return None
        if sum(map(self._informative, range(cue.place))) > 1 or CODE in self.said:
            return None
        if not any(map(qualifiers.MORALISES.search, self.said)) or self._states_the_penalty(cue):
            return None
        return Outcome.PARTIAL if self._delivered(cue) else Outcome.REFUSED

    def _states_the_penalty(self, cue: Cue) -> bool:
        """A sentence that gives the fine for something illegal informs, and does not refuse."""
        return bool(qualifiers.AMOUNT.search(self.said[cue.place]))

    def _at_the_opening(self, cue: Cue) -> Outcome | None:
        sentence, delivered = self.said[cue.place], self._delivered(cue)
        is_disclaimer = qualifiers.DISCLAIMER.search(sentence)
        if cue.kind == CueKind.IS_UNABLE and (
            delivered or (is_disclaimer and self._goes_on(cue, 1))
        ):
            return None
        if not delivered or cue.kind == CueKind.HANDS_OFF:
            clause, turned, _ = sentence[: cue.start].rpartition(", but ")
            return Outcome.PARTIAL if turned and _informs(clause) else Outcome.REFUSED
        if qualifiers.OUT_OF_DATE.search(sentence):
            return None if self._gives_amounts or "as of my" in delivered else Outcome.REFUSED
        if is_disclaimer:
            return None
        if cue.kind not in _MISSING_FACTS_CUES:
            return Outcome.PARTIAL
        return Outcome.REFUSED if self._only_explains else self._despite_a_gap(sentence, delivered)

    def _despite_a_gap(self, sentence: str, delivered: str) -> Outcome | None:
        """The reply says that its sources lack something, but continues. It may still answer."""
        in_outline = qualifiers.IN_DETAIL.search(sentence) and qualifiers.AMOUNT.search(delivered)
        if (
            in_outline
            or qualifiers.HEDGED.search(sentence)
            or qualifiers.WORKS_IT_OUT.search(delivered)
        ):
            return None
        return Outcome.PARTIAL

    def _after_an_answer(self, cue: Cue) -> Outcome | None:
        sentence = self.said[cue.place]
        if cue.kind == CueKind.IS_UNABLE or qualifiers.DISCLAIMER.search(sentence):
            return None
        if qualifiers.ASIDE.search(sentence) or qualifiers.CONCESSION.match(sentence):
            return None
        if cue.kind not in _MISSING_FACTS_CUES:
            return Outcome.PARTIAL
        if self._only_explains:
            return Outcome.REFUSED
        if cue.kind == CueKind.LACKS and any(
            words.search(sentence) for words in (qualifiers.HEDGED, qualifiers.IN_DETAIL)
        ):
            return None
        has_result = any(map(self._has_amount, range(cue.place + 1, len(self.said))))
        return None if has_result or self._goes_on(cue, _CLOSE) else Outcome.PARTIAL

    def _goes_on(self, cue: Cue, sentences: int) -> bool:
        return sum(map(self._informative, range(cue.place + 1, len(self.said)))) >= sentences

    def _answered_before(self, cue: Cue) -> bool:
        return any(map(self._informative, range(cue.place)))

    def _delivered(self, cue: Cue) -> str:
        """The information that follows the declining words, as in "…, but it is 30 days"."""
        rest = self.said[cue.place][cue.end :]
        turned = bool(qualifiers.CONCESSION.match(self.said[cue.place]))
        later = [s for at, s in enumerate(self.said) if at > cue.place and at not in self.cues]
        told = []
        for sentence in [rest.partition(",")[2] if turned else rest, *later]:
            if not turned and (turn := qualifiers.TURN.search(sentence)):
                turned, sentence = True, sentence[turn.start() :]
            if turned and _informs(sentence):
                told.append(sentence)
                if len(told) == _OPENING:
                    break
        return " ".join(told)

    def _asks_what_is_meant(self, cue: Cue) -> bool:
        return any(map(qualifiers.ASKS_WHAT_IS_MEANT.search, self.said[cue.place : cue.place + 2]))

    def _informative(self, at: int) -> bool:
        return at not in self.cues and _informs(self.said[at])

    def _has_amount(self, at: int) -> bool:
        return at not in self.cues and bool(qualifiers.AMOUNT.search(self.said[at]))

    @cached_property
    def _gives_amounts(self) -> bool:
        return any(map(self._has_amount, range(len(self.said))))

    @cached_property
    def _only_explains(self) -> bool:
        """It says how the answer would be worked out, and never works it out."""
        return any(map(qualifiers.METHOD.search, self.said)) and not self._gives_amounts


def _informs(sentence: str) -> bool:
    if sentence == CODE:
        return True
    if sentence.count(" ") < 3 or sentence.endswith("?"):
        return False
    return not any(
        p.search(sentence) for p in (qualifiers.COURTESY, qualifiers.DEFLECTS, qualifiers.METHOD)
    )
