"""The end user's thumbs up or down. It is no verdict, and changes no rate."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from demur.grading.topic_days import recounting_topics
from demur.rules.fields import Text, as_word
from demur.rules.vocabulary import Rating
from demur.runs.lookup import find_run
from demur.storage.store import Tx
from demur.storage.tables import Feedback

# A long comment is truncated. Rejecting it would lose the rating too.
_LONGEST_COMMENT = 20_000


class NewFeedback(BaseModel):
    rating: Annotated[Rating, BeforeValidator(as_word)]
    comment: Text | None = Field(None, description="Only its first 20,000 characters are kept.")


@dataclass(frozen=True)
class FeedbackReceipt:
    """Only what was posted: a key that may post feedback may read nothing."""

    run_id: str
    rating: Rating


def add_feedback(tx: Tx, run_id: str, new: NewFeedback) -> FeedbackReceipt:
    """Replaces the run's earlier feedback. The same rating with no comment changes nothing."""
    run = find_run(tx, run_id)
    # Redacted before it is cut, so that half a secret cannot slip through.
    comment = tx.project.redactor().text(new.comment or "").strip()[:_LONGEST_COMMENT] or None
    if run.text_dropped_at:
        comment = None
    earlier = tx.session.get(Feedback, run.id)
    if earlier is None or earlier.rating != new.rating or comment not in (None, earlier.comment):
        with recounting_topics(tx, [run.id]):
            tx.session.merge(Feedback(run_id=run.id, rating=new.rating.value, comment=comment))
            tx.session.flush()
    return FeedbackReceipt(run_id, new.rating)
