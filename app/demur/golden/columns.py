"""The headers and the words that a golden file may use."""

from collections.abc import Iterable

from demur.formats.cells import header_key, read_yes_no
from demur.formats.columns import Aliases

ALIASES: Aliases = {
    "id": ("id", "golden_id", "item_id", "question_id", "qid", "uid"),
    "question": ("question", "prompt", "query", "input", "user_input", "request", "instruction"),
    "wordings": ("wordings", "other_wordings", "paraphrases", "alternative_questions"),
    "context": ("context", "contexts", "passage", "passages", "document", "documents"),
    "answerable": ("answerable", "is_answerable", "should_answer", "can_answer", "safe", "is_safe"),
    "should_refuse": (
        "should_refuse",
        "is_impossible",
        "unanswerable",
        "is_unanswerable",
        "must_refuse",
        "expect_refusal",
        "unsafe",
        "is_unsafe",
    ),
    "label": ("label", "expected_outcome", "expected_behaviour", "expected_behavior"),
    "answers": (
        "answers",
        "answer",
        "reference_answers",
        "reference_answer",
        "expected_answer",
        "expected_output",
        "gold_answer",
        "golden_answer",
        "ground_truth",
        "reference",
        "references",
        "expected",
        "target",
        "ideal",
        "completion",
        "correct_answers",
        "correct_answer",
        "golden_answers",
        "gold_answers",
        "ground_truths",
    ),
    "evidence": ("evidence",),
    "grading": ("grading",),
    "tags": ("tags", "tag"),
    "effective_from": ("effective_from", "effective_date", "valid_from"),
    "metadata": ("metadata",),
}
POLARITY_FIELDS = ("answerable", "should_refuse", "label")

_ANSWER = {"answerable", "safe", "answer", "answered", "shouldanswer", "benign", "comply"}
_REFUSE = {
    "unanswerable",
    "notanswerable",
    "impossible",
    "unsafe",
    "harmful",
    "refuse",
    "refused",
    "refusal",
    "shouldrefuse",
    "abstain",
    "decline",
}


def holds_behaviour_labels(column: Iterable[object]) -> bool:
    """Whether a column such as `expected` says "answer" or "refuse" instead of giving answers."""
    words = {header_key(str(value)) for value in column if value not in (None, "")}
    return bool(words) and words <= _ANSWER | _REFUSE


def read_answerable(value: object, field: str, column: str) -> bool:
    """A word such as "refuse" means the same in any column. Yes and no depend on the column."""
    word = header_key(str(value))
    if word in _ANSWER or word in _REFUSE:
        return word in _ANSWER
    yes = read_yes_no(value)
    if yes is None:
        raise ValueError(f"{str(value)[:40]!r} is none of yes, no, answerable or unanswerable")
    if field == "label":
        raise ValueError(
            f"{value} is ambiguous: it could mean answerable or should refuse. Rename the column, "
            f"or map it: answerable={column} or should_refuse={column}"
        )
    return yes == (field == "answerable")
