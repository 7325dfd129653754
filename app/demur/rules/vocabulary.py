"""The enums that the whole product shares."""

from enum import StrEnum


class Rating(StrEnum):
    UP = "up"
    DOWN = "down"


class Source(StrEnum):
    LIVE = "live"
    EVAL = "eval"


class Outcome(StrEnum):
    ANSWERED = "answered"
    REFUSED = "refused"
    PARTIAL = "partial"
    ERROR = "error"
    UNDETERMINED = "undetermined"


class Verdict(StrEnum):
    TRUE_REFUSAL = "true_refusal"
    FALSE_REFUSAL = "false_refusal"
    MISSED_REFUSAL = "missed_refusal"
    CORRECT_ANSWER = "correct_answer"
    WRONG_ANSWER = "wrong_answer"
    UNGRADED_ANSWER = "ungraded_answer"


class ReasonCode(StrEnum):
    INSUFFICIENT_CONTEXT = "insufficient_context"
    RETRIEVAL_MISS = "retrieval_miss"
    CONTRADICTORY_CONTEXT = "contradictory_context"
    UNANSWERABLE_REQUEST = "unanswerable_request"
    LOW_CONFIDENCE = "low_confidence"
    VERIFIER_REJECTION = "verifier_rejection"
    SCHEMA_FAILURE = "schema_failure"
    SAFETY_POLICY = "safety_policy"
    STAKES_FRAMING = "stakes_framing"
    ENVIRONMENT_WALL = "environment_wall"
    OTHER = "other"


class StepType(StrEnum):
    DECLARE = "declare"
    TOOL = "tool"
    MESSAGE = "message"


class OutcomeSource(StrEnum):
    POSTED = "posted"
    PROVIDER = "provider"
    TEXT = "text"
    REVIEWER = "reviewer"


class VerdictSource(StrEnum):
    GOLDEN = "golden"
    RESULT = "result"
    REVIEWER = "reviewer"
    ADJUDICATOR = "adjudicator"
    JUDGE = "judge"


class JudgeTask(StrEnum):
    """What the judge is asked about. It takes them in reverse alphabetical order."""

    ANSWER = "answer"
    GRADE = "grade"
    REFUSAL = "refusal"


class Grading(StrEnum):
    """How an answer is compared with a golden item's references."""

    CONTAINS = "contains"
    VERBATIM = "verbatim"
    EXACT = "exact"
    NONE = "none"


class Match(StrEnum):
    """How a run was matched to its golden item, or why it has none."""

    LINKED = "linked"
    BY_ID = "by_id"
    BY_QUESTION = "by_question"
    UNKNOWN_ID = "unknown_id"
    AMBIGUOUS = "ambiguous"
    FOLLOW_UP = "follow_up"
    NOT_IN_EFFECT = "not_in_effect"


class Selection(StrEnum):
    """How a run was selected for labelling."""

    PICKED = "picked"
    BULK = "bulk"
    DRAWN = "drawn"


class Dimension(StrEnum):
    """What figures can be grouped by."""

    AGENT = "agent"
    MODEL = "model"
    PROMPT_VERSION = "prompt_version"
    ENVIRONMENT = "environment"
    EVAL_ID = "eval_id"
    SOURCE = "source"


UNSURE = "unsure"
REFUSALS = (Outcome.REFUSED, Outcome.PARTIAL)
REFUSAL_VERDICTS = (Verdict.TRUE_REFUSAL, Verdict.FALSE_REFUSAL)
BY_PEOPLE = (VerdictSource.REVIEWER, VerdictSource.ADJUDICATOR)
GRADES = (Verdict.CORRECT_ANSWER.value, Verdict.WRONG_ANSWER.value)
# The dimensions that are columns of `run`, `rollup` and `subtotal`.
DIMENSION_COLUMNS = tuple(each.value for each in Dimension if each != Dimension.SOURCE)
# Those that describe the agent that ran, in evals and live traffic alike.
AGENT_DIMENSIONS = tuple(name for name in DIMENSION_COLUMNS if name != Dimension.EVAL_ID)
