"""What a question is about, once greetings and empty phrases are set aside."""

import re
from collections.abc import Iterable

from demur.metrics.topics import question_in, stem
from demur.storage.search_terms import content_terms

_CHARACTERS = 1000
_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
# Words that fit a question on any subject.
_VAGUE = frozenset(
    """
    actually advice advise afternoon again all already also alright am answer anybody anyone
    anything ask assist assistance being bit bother but bye can't cannot cheers come couldn didn
    doesn doing don done else evening explain fine fix give go going good got great happen happened
    happening happens he help her here hey him his hmm huh idea instead into isn issue just k know
    let like long longer make many may maybe me mean means might more morning must need never next
    nope nothing now oh ok okay one ones only other out pls problem question quick really right said
    say seriously she should some someone something soon sorry still supposed sure take tell thank
    them then these thing things think those thx too tried try trying understand up urgent very
    wait want wasn way well won work worked working works wrong yeah yep yes yet
    """.split()
)
_POINTS_BACK = re.compile(
    r"^\W*(?:and|but|so|also|what about|how about|what if)\b|\b(?:it|that|this|them|those|they)\b",
    re.IGNORECASE,
)
# A question that points back, with no more words of its own than this, leans on the conversation.
_FEW_WORDS = 2


def subject_words(text: str) -> set[str]:
    """Stems, without numbers such as those of orders."""
    terms = content_terms(text) - _VAGUE
    return {stem(term) for term in terms if not term.isdigit() and sum(map(str.isdigit, term)) < 4}


def stands_alone(question: str) -> bool:
    count = len(subject_words(question[:_CHARACTERS]))
    return count > _FEW_WORDS or (count > 0 and not _POINTS_BACK.search(question))


def subject_of(question: str, earlier: Iterable[str] = ()) -> str:
    """`earlier` are the user's turns, the latest first. Empty if none has a subject."""
    own = _telling_sentences(question)
    if stands_alone(question):
        return own
    opening = next(filter(stands_alone, earlier), "")
    return f"{_telling_sentences(opening)} {own}".strip()


def keywords(subject: str) -> str:
    """What is compared where there is no model: without the asides, if the question can do so."""
    asked = subject_words(question_in(subject))
    return " ".join(sorted(asked if len(asked) >= _FEW_WORDS else subject_words(subject)))


def _telling_sentences(text: str) -> str:
    sentences = _SENTENCE.split(text[:_CHARACTERS])
    return " ".join(each.strip() for each in sentences if subject_words(each))
