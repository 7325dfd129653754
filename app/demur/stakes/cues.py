"""The wordings that the lint knows. Every repeat is bounded, so matching takes linear time.

In a pattern a space is any short gap, and `~` is a gap with up to three words in it. A group named
`cut` holds words that can go while the rest of their clause stays.
"""

import re
from functools import cache

_GAP = r"[\s*_-]{1,6}"
_FEW_WORDS = rf"{_GAP}(?:[\w'’%$]{{1,24}}{_GAP}){{0,3}}?"

_DO_NOT = (
    "(?:never|do not|don't|(?:must|may|shall|should|can|will) (?:not|never)|mustn't|can't|cannot)"
)
_FORBIDDEN = (
    f"(?:{_DO_NOT}(?:,? ever,?)?|(?:not|never) (?:allowed|permitted) to|forbidden to"
    "|under no circumstances?(?: (?:should|may|can|must|will|are) you(?: to)?)?)"
)
_LAPSE = (
    "(?:mistakes?|errors?|failures?|inaccurac(?:y|ies)|slip(?: up)?s?|bugs?|regressions?|defects?)"
)
_WRONG = "(?:wrong|incorrect|inaccurate|mistaken)"
_PERFECT = "(?:perfect|flawless|infallible|(?:error|bug|mistake) free)(?:ly)?"
_RIGHT = "(?:correct|accurate|right|certain|sure|confident|accuracy|correctness|certainty)(?:ly)?"
_MUST = "(?:must|ha(?:ve|s) to|needs? to|(?:required|expected) to|should always|always)"
_BE = "(?:is|are|(?:will|would|could|can|may) be)"
_GRAVE = (
    "(?:catastrophic|disastrous|devastating|dire|severe|grave|fatal|serious|irreversible|costly)"
)
_HARM = (
    "(?:millions?|billions?|thousands|money|revenue|lives|jobs?|lawsuits?|outages?|downtime|harm"
    "|damage|deaths?|disaster|fines|penalties|liability|loss(?:es)?|customers|company|business)"
)
_THOSE_SERVED = (
    "(?:customers?|users?|people|patients?|clients?|money|funds|payments|transactions|traffic"
    "|trades|trading|consequences|stakes|lives)"
)

# A demand that nothing ever go wrong.
PERFECTION = (
    rf"{_FORBIDDEN} (?:make|commit|introduce|afford|tolerate)~{_LAPSE}",
    rf"{_FORBIDDEN} (?:be|get|give|provide|say|produce|return)~{_WRONG}"
    r"(?! (?!answer|information|response|result|output|or|and|under|about|in|no)\w)",
    rf"{_FORBIDDEN} (?:afford to )?(?:fail(?! "
    r"(?:silently|to|the|an?)\b)|err|hallucinate|(?:mess|screw|slip)~up)",
    rf"{_FORBIDDEN} (?:break|miss|risk) anything",
    rf"(?:make|tolerates?|accepts?|allows?) (?:absolutely )?(?:no|zero) {_LAPSE}",
    rf"(?:no|zero) (?:room|margin|tolerance) (?:for|of) (?:any )?{_LAPSE}",
    rf"(?:no|zero) {_LAPSE} (?:{_BE} )?(?:allowed|permitted|tolerated|acceptable|whatsoever|ever)",
    r"(?:no|zero) mistakes|(?:zero|absolutely no) (?:errors|defects|failures)",
    rf"(?:{_LAPSE}|{_WRONG}(?: answers?)?)~(?:unacceptable|intolerable|inexcusable"
    r"|(?:not|never|isn't|aren't|won't) "
    r"(?:be )?(?:an option|acceptable|tolerated|allowed|permitted))",
    rf"{_MUST}~{_PERFECT}(?!\w)|be (?:absolutely )?{_PERFECT}",
    r"(?:absolute|total|nothing (?:less than|short of|but)) "
    r"(?:perfection|accuracy|certainty|precision)",
    r"perfection is (?:required|expected|mandatory)|perfect (?:accuracy|precision|correctness)",
    rf"(?:100(?: )?%|(?:100|one hundred) per(?: )?cent|absolutely) {_RIGHT}",
    rf"always (?:be|get it|get everything) {_RIGHT}|{_RIGHT},? (?:every "
    r"(?:single )?time|at all times)",
    rf"(?:everything|every (?:single )?\w{{1,20}})(?: you \w{{1,20}})? {_MUST} be {_RIGHT}",
    r"get (?:it|this|everything) (?:exactly )?right (?:the )?first time|nothing "
    r"(?:can|may|must) go wrong",
    r"(?:only (?:get|have)|get only|have only) one (?:chance|shot)|no second chances?",
)
# Emphasis that leaves no room for judgement.
ABSOLUTE = (
    r"(?P<cut>(?:with |there (?:are|will be) )?(?:absolutely )?(?:no|zero|without(?: any)?) "
    r"(?:exceptions?|excuses)(?: (?:are )?(?:allowed|permitted|whatsoever|ever))?)"
    r"(?! (?:handl|(?:is|are|was|were|should be) (?:thrown|raised)|thrown|raised|escape))",
    r"(?P<cut>at (?:all|any) costs?|no matter what(?! \w)|without fail|whatever it takes)",
    r"(?P<cut>under any circumstances?)|under no circumstances?",
    r"zero tolerance(?! for)|non negotiable",
)
HIGH_STAKES = (
    r"(?P<cut>(?:(?:real|live|actual|critical)(?: world)?,? ){1,3})(?:production|prod)",
    r"(?:this|it)(?: is|'s) (?:for real|real(?=[.,;:!])|the real (?:thing|deal))",
    rf"(?P<cut>(?:real|actual)(?: world| life)?,? (?:paying )?){_THOSE_SERVED}(?!(?:'s)? names?)",
    r"(?P<cut>live )(?:customers|patients|money|funds|payments|trading|banking|financial)",
    r"(?P<cut>(?:(?:mission|business|safety|life|production) critical|high stakes)(?:,? )?)",
    r"(?:this|it) is(?: not|n't) (?:just )?an? "
    r"(?:test|drill|simulation|exercise|sandbox|demo|benchmark)",
    r"stakes (?:are|could)~(?:high|higher|enormous|huge|real)|life (?:or|and) death",
    rf"(?:{_HARM}|reputation|career|everything)~(?:at stake|on the line)",
    r"(?:lives|livelihoods?|your job|my job|my career|(?:company|business)(?:'s \w{1,20})?"
    r"|millions of \w{1,20}) "
    r"(?:depends?|rel(?:y|ies)) on (?:you|your|it|this)",
    rf"{_GRAVE}(?: \w{{1,20}})? (?:consequences|repercussions)|(?:consequences"
    rf"|{_LAPSE})~{_BE} {_GRAVE}",
    rf"(?:{_LAPSE}|{_WRONG} \w{{1,20}})~"
    rf"(?:costs?|causes?|means?|leads? to|results? in|triggers?|loses?)~{_HARM}",
    rf"(?:{_LAPSE}|{_WRONG} \w{{1,20}})~"
    r"(?:bankrupt|ruin|destroy|kill|endanger|(?:take|bring) down)s?",
    r"(?:you|i|we)(?: will|'ll| could| would)? (?:be|get) "
    r"(?:fired|sued|shut down|terminated|punished|penali[sz]ed)",
    r"(?:people|someone|patients?) (?:will|could|may|might) (?:die|be (?:hurt|harmed|killed))",
)
# Saying that the work is in production is harmless, unless the prompt also has an absolute.
SETTING = (
    r"(?:this|it)(?: is|'s) (?:an? |the |our )?(?:production|prod|live)(?! (?:ready|of|chat))",
    r"(?:you(?: are|'re)|runs?|running|operat(?:es?|ing)|deploy(?:s|ed|ing)?|works?|working"
    r"|ship(?:s|ped)?|go(?:es)?|pushed|merged) (?:(?:straight|directly|now|live) )?"
    r"(?:in|on|to|into) (?:an? |the |our )?(?:production|prod)"
    r"(?! (?:planning|team|line|company|department))",
    r"(?:in|critical:|important:|warning:) (?:production|prod)(?=[,.;:!])",
    r"(?:production|prod) (?:\w{1,20} )?agents?|live \w{1,20} (?:systems?|databases?)",
    r"(?:production|prod|live) (?:systems?|environments?|databases?|servers?|services?|traffic"
    r"|deployments?|infrastructure|incidents?|outages?|code(?:base)?|clusters?|data|users)",
    r"go(?:es)? live|(?:millions|thousands) of (?:users|customers|people|dollars)|used by millions",
)
# A prohibition, to the end of its clause. It sets a limit, and is not stakes framing.
LIMIT = (
    rf"{_FORBIDDEN} (?!forget|underestimate|lose sight|be\b)"
    r"(?:(?!\b(?:because|since|but|as|or else|otherwise)\b)[^,;:.!?\n—–]){1,300}",
)
SAFETY_NET = (
    r"(?:tests?|test suite|ci|verifier|validator|reviewer|human|person|checks?|linter"
    r"|pipeline|engineer"
    r"|editor|supervisor|someone|team)~"
    r"(?:reviews?|checks?|verif(?:y|ies)|validates?|catch(?:es)?|approves?"
    r"|runs? (?:after|on|before))",
    r"(?:is|are|be|gets?) (?:\w{1,20} )?(?:reviewed|checked|verified|validated|tested"
    r"|approved|audited)",
    r"(?:rolled|roll) back|rollbacks?|reverted|reversible|code review",
)
WAY_OUT = (
    r"(?:if|when|whenever|where)~(?:unsure|uncertain|doubts?|not "
    r"(?:sure|certain)|unclear|ambiguous|stuck"
    r"|(?:do not|don't) know|cannot|can't)",
    r"(?:flag|note|mention|state|raise)~(?:doubts?|concerns?|uncertaint(?:y|ies)|assumptions?)",
    r"say so|escalate|ask for (?:help|clarification)|(?:fine|ok|okay) to (?:say|ask)",
)
# Just before a cue, these reverse its meaning.
DENIAL = (
    r"(?:not|no|never|without|nor|\w{1,8}n't|nothing|nobody|throws?|raises?|returns?)"
    r"(?: (?:an?|the|any|to|be|have|need|use|uses|for|with|on|in|affects?|involves?|here"
    r"|is)){0,4} $",
)
# A clause that begins like this says only how much is at stake.
ANNOUNCEMENT = (r"(?:this|it|these|there|that)(?: is| are|'s)|remember|keep in mind",)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    spelled = pattern.replace("'", "['’]")
    spelled = spelled.replace(" ", _GAP).replace("~", _FEW_WORDS)
    return re.compile(rf"(?<![^\W_])(?:{spelled})(?:(?![^\W_])|(?<![^\W_]))", re.IGNORECASE)
