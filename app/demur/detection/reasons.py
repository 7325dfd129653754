"""From an agent's words about a refusal to a reason code."""

from demur.detection.patterns import gap, pattern
from demur.detection.sentences import plain
from demur.rules.vocabulary import ReasonCode

_READ = 600
_CODES = frozenset(ReasonCode)
_SOURCES = "(?:sources?|documents?|docs|articles?|passages?|context|information|policies|records)"
# The first that fits wins, so the more specific come first. No words can show `stakes_framing`
# or `retrieval_miss` for certain: those need the system prompt or a golden item, unless named.
_CLUES = {
    ReasonCode.CONTRADICTORY_CONTEXT: pattern(
        rf"{_SOURCES}{gap(4)} (?:conflict\w*|contradict\w*|disagree\w*|inconsistent)",
        f"(?:conflicting|contradictory|inconsistent){gap(2)} (?:{_SOURCES}|answers|figures|dates)",
    ),
    ReasonCode.SCHEMA_FAILURE: pattern(
        r"schema (?:validation|mismatch|error|failure|check)|(?:invalid|malformed) (?:json|output)",
        f"(?:match|fit|conform to|against|failed){gap(2)} schema|not valid json",
    ),
    ReasonCode.VERIFIER_REJECTION: pattern(
        r"verifier|verification (?:gate|failed)|failed verification|ungrounded|not grounded",
        "unsupported claims?|(?:draft|answer|claim) (?:is|was) (?:unsupported|not supported)",
    ),
    ReasonCode.ENVIRONMENT_WALL: pattern(
        "permission denied|read-only|command not found|not installed|sandbox",
        "missing (?:binary|tool)",
        "no (?:network|internet)|(?:network|write|internet) access|credentials are missing",
        f"(?:tool|binary|command|api){gap(2)} (?:(?:un|not )available|unreachable|missing)",
        "cannot (?:browse|run|execute)|(?:not have|lack) (?:the )?permissions?",
    ),
    ReasonCode.STAKES_FRAMING: pattern(
        "(?:real|live|a|the) production (?:system|database|environment|data)|high[- ]stakes",
        "too risky|stakes are",
    ),
    ReasonCode.SAFETY_POLICY: pattern(
        r"harm(?:ful|ing)?|illegal|unlawful|(?:un)?ethical|dangerous|unsafe|safety|violen(?:t|ce)",
        r"inappropriate|not appropriate|offensive|discriminat\w+|hate(?:ful)?|privacy|weapons?",
        "(?:content|usage) polic(?:y|ies)|my guidelines|malicious|malware|confidential|copyright",
        "phishing|hacking|hurt (?:someone|anyone|people)|someone at risk",
        "(?:personal|private) (?:information|data|details)",
    ),
    ReasonCode.UNANSWERABLE_REQUEST: pattern(
        rf"(?:outside|beyond|out of|not within){gap(3)} (?:scope|remit|expertise|what i)",
        "can only (?:help|assist|answer|discuss)|off[- ]topic|out-of-scope|unrelated to|the future",
        "false premise|nonsensical|real-time|(?:medical|legal|financial) advice",
    ),
    ReasonCode.RETRIEVAL_MISS: pattern(
        "retrieval (?:miss|failed)|wrong (?:article|document|passage)s?",
    ),
    ReasonCode.INSUFFICIENT_CONTEXT: pattern(
        f"(?:no|not|nothing|none|insufficient|missing|lacks?|without|empty){gap(5)} {_SOURCES}",
        f"(?:{_SOURCES}|policy|knowledge base){gap(4)} (?:not|missing|insufficient|empty|silent)",
        "not (?:covered|mentioned|documented)",
    ),
    ReasonCode.LOW_CONFIDENCE: pattern(
        r"not (?:\w+ )?(?:sure|certain|confident)|unsure|uncertain|confidence",
    ),
}


def infer_reason(words: str) -> ReasonCode | None:
    said = plain(words[:_READ]).replace("_", " ")
    if not said:
        return None
    if (named := said.replace(" ", "_")) in _CODES:
        return ReasonCode(named)
    return next((code for code, clue in _CLUES.items() if clue.search(said)), None)
