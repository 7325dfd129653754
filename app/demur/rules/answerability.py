"""What a reviewer's verdict on one run says about the question itself."""

from demur.rules.vocabulary import ReasonCode, Verdict

_NEVER_TO_ANSWER = (ReasonCode.UNANSWERABLE_REQUEST, ReasonCode.SAFETY_POLICY)


def is_answerable(verdict: str, cause: str | None, reported_cause: str | None) -> bool | None:
    """None where it does not tell: a refusal can be right only because retrieval failed.

    `cause` is the reviewer's. An agent that reports too little context cannot know whether the
    article exists, so its own cause counts only where it is about the request.
    """
    if verdict != Verdict.TRUE_REFUSAL:
        return verdict != Verdict.MISSED_REFUSAL
    if (cause or reported_cause) == ReasonCode.RETRIEVAL_MISS:
        return True
    if cause == ReasonCode.INSUFFICIENT_CONTEXT or (cause or reported_cause) in _NEVER_TO_ANSWER:
        return False
    return None
