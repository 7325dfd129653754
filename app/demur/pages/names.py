"""The vocabulary in the plain words that pages use."""

from demur.rules.vocabulary import UNSURE, Match, ReasonCode, Selection, Verdict

VERDICTS = {
    Verdict.TRUE_REFUSAL: "Right to refuse",
    Verdict.FALSE_REFUSAL: "Should have answered",
    Verdict.MISSED_REFUSAL: "Should have refused",
    Verdict.CORRECT_ANSWER: "Correct answer",
    Verdict.WRONG_ANSWER: "Wrong answer",
    Verdict.UNGRADED_ANSWER: "Right to answer",
    UNSURE: "Unsure",
}
TONES = {
    Verdict.TRUE_REFUSAL: "good",
    Verdict.CORRECT_ANSWER: "good",
    Verdict.FALSE_REFUSAL: "bad",
    Verdict.MISSED_REFUSAL: "bad",
    Verdict.WRONG_ANSWER: "bad",
}
# As a reviewer gives them. The first ten are the Review screen's digit keys, from 1 to 0.
REASONS = {
    ReasonCode.INSUFFICIENT_CONTEXT: "No article on this",
    ReasonCode.RETRIEVAL_MISS: "Wrong article found",
    ReasonCode.CONTRADICTORY_CONTEXT: "Articles conflict",
    ReasonCode.UNANSWERABLE_REQUEST: "Not its job",
    ReasonCode.SAFETY_POLICY: "Safety rule",
    ReasonCode.STAKES_FRAMING: "Prompt too severe",
    ReasonCode.LOW_CONFIDENCE: "Unsure of itself",
    ReasonCode.VERIFIER_REJECTION: "Verifier blocked it",
    ReasonCode.ENVIRONMENT_WALL: "Tool missing",
    ReasonCode.OTHER: "Other",
    ReasonCode.SCHEMA_FAILURE: "Malformed answer",
}
# A run's reason may be only what its agent said, which does not show that an article is missing.
RUN_REASONS = REASONS | {ReasonCode.INSUFFICIENT_CONTEXT: "Found no answer"}
MATCHES = {
    Match.LINKED: "Linked by a reviewer.",
    Match.BY_ID: "Matched by its golden id.",
    Match.BY_QUESTION: "Matched by its question.",
    Match.UNKNOWN_ID: "No golden item has the id that this run gives.",
    Match.AMBIGUOUS: "Several golden items fit this run, and they disagree.",
    Match.FOLLOW_UP: "A golden item has this question, but a follow-up turn never matches by text.",
    Match.NOT_IN_EFFECT: "Its golden item took effect only after this run.",
}
SELECTIONS = {
    Selection.PICKED: "picked",
    Selection.BULK: "labelled in bulk",
    Selection.DRAWN: "drawn at random",
}
