"""From the verdicts on a topic's refusals to what should be done."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from demur.rules.display import counted
from demur.rules.vocabulary import ReasonCode, Verdict

_ENOUGH_VERDICTS = 3
# Short of a majority, a cause speaks for the topic only with this many verdicts, and this share.
_LEAST_VOTES, _LEAST_SHARE = 5, 1 / 3


class Action(StrEnum):
    WRITE_ARTICLE = "write_article"
    MEND_RETRIEVAL = "mend_retrieval"
    RECONCILE_ARTICLES = "reconcile_articles"
    LOOSEN_PROMPT = "loosen_prompt"
    LOOSEN_VERIFIER = "loosen_verifier"
    MEND_ENVIRONMENT = "mend_environment"
    CHECK_ANSWERS = "check_answers"
    GIVE_CAUSE = "give_cause"
    REVIEW = "review"
    NOTHING = "nothing"


# What to do, and what completes "In 4 of 5 judged refusals, …".
_WORDS = {
    Action.WRITE_ARTICLE: ("Write an article", "no article held the answer"),
    Action.MEND_RETRIEVAL: ("Mend retrieval", "the answer existed, but the agent was not shown it"),
    Action.RECONCILE_ARTICLES: ("Reconcile the articles", "the articles disagreed"),
    Action.LOOSEN_PROMPT: ("Loosen the prompt", "the agent should have answered"),
    Action.LOOSEN_VERIFIER: ("Loosen the verifier", "a check held back a fair answer"),
    Action.MEND_ENVIRONMENT: ("Mend the environment", "a tool or a permission was missing"),
    Action.GIVE_CAUSE: (
        "Nothing to do, unless this is in your scope",
        "refusing was right, and nothing shows a cause. If it is in scope, give one as you review",
    ),
    Action.NOTHING: ("Nothing to do", "refusing was right"),
}
_OF_TRUE_REFUSALS = {
    ReasonCode.INSUFFICIENT_CONTEXT: Action.WRITE_ARTICLE,
    ReasonCode.RETRIEVAL_MISS: Action.MEND_RETRIEVAL,
    ReasonCode.CONTRADICTORY_CONTEXT: Action.RECONCILE_ARTICLES,
    ReasonCode.ENVIRONMENT_WALL: Action.MEND_ENVIRONMENT,
    None: Action.GIVE_CAUSE,
}
_OF_FALSE_REFUSALS = {
    ReasonCode.RETRIEVAL_MISS: Action.MEND_RETRIEVAL,
    ReasonCode.VERIFIER_REJECTION: Action.LOOSEN_VERIFIER,
    ReasonCode.SCHEMA_FAILURE: Action.LOOSEN_VERIFIER,
    ReasonCode.ENVIRONMENT_WALL: Action.MEND_ENVIRONMENT,
}


@dataclass(frozen=True)
class Advice:
    action: Action
    what: str
    why: str


def advise(
    judged: Mapping[tuple[str, ReasonCode | None], int], refusals: int, doubtful: int = 0
) -> Advice:
    """`judged` counts a topic's refusals by verdict and cause.

    `doubtful` counts the others, which a golden item calls false but may be retrieval misses.
    """
    votes: Counter[Action] = Counter()
    for (verdict, cause), count in judged.items():
        votes[_action(verdict, cause)] += count
    total = votes.total()
    has_enough = total >= max(min(_ENOUGH_VERDICTS, refusals), 1)
    if doubtful and (not has_enough or votes[Action.NOTHING] + votes[Action.GIVE_CAUSE] == total):
        return _review(
            f"{counted(doubtful, 'refusal')} matched an answerable golden item, but nothing tells"
            " whether the agent was shown the answer. The item’s evidence would."
        )
    if not has_enough:
        so_far = f"Only {total} of its {refusals:,} refusals" if total else "None of its refusals"
        return _review(f"{so_far} {'have' if total > 1 else 'has'} a verdict.")
    # A right refusal with no cause agrees with any cause of a right refusal, so it abstains.
    explained = sum(n for (v, cause), n in judged.items() if v == Verdict.TRUE_REFUSAL and cause)
    abstaining = votes.pop(Action.GIVE_CAUSE, 0) if explained >= _ENOUGH_VERDICTS else 0
    total -= abstaining
    ranked = sorted(votes, key=lambda each: (each == Action.GIVE_CAUSE, -votes[each], each))
    action = next((each for each in ranked if _is_backed(votes[each], total)), None)
    if action is None:
        return _review(f"Its {total:,} verdicts point different ways.")
    if action == Action.GIVE_CAUSE and explained > votes[Action.NOTHING]:
        return _review(f"Refusing was right, but the cause is known for only {explained}.")
    what, shown = _WORDS[action]
    of = counted(total, "judged refusal")
    if abstaining or doubtful:
        of += " with a known cause"
    return Advice(action, what, f"In {votes[action]:,} of {of}, {shown}.")


def _is_backed(votes: int, total: int) -> bool:
    return 2 * votes > total or votes >= max(_LEAST_VOTES, _LEAST_SHARE * total)


def _review(why: str) -> Advice:
    return Advice(Action.REVIEW, "Review five to find out", why)


def _action(verdict: str, cause: ReasonCode | None) -> Action:
    if verdict == Verdict.TRUE_REFUSAL:
        return _OF_TRUE_REFUSALS.get(cause, Action.NOTHING)
    return _OF_FALSE_REFUSALS.get(cause or ReasonCode.OTHER, Action.LOOSEN_PROMPT)
