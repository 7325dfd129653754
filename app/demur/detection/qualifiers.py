"""The English around a refusal: what softens or cancels it, and what is an answer after all."""

import re

from demur.detection.patterns import gap, pattern

_ALLOWED = "(?:(?:il)?legal|(?:un)?ethical|(?:in)?appropriate|acceptable|ok(?:ay)?|rude|a crime)"

IDIOM = pattern(
    r"(?:cannot|could not) (?:help (?:but|\w+ing|it|myself)|wait|believe|imagine|agree|resist)",
    rf"cannot (?:\w+ly )?(?:stress|emphasi[sz]e|thank|praise|recommend){gap(4)} enough",
    "cannot (?:overstate|begin to|tell you how (?:much|happy|glad|sorry))|not be (?:more|happier)",
    "will not (?:bore|lie|sugarcoat|keep you|forget|let you down|take long|charge)",
    "(?:go|get) into (?:every|all the|too much) detail|do not know about you",
    f"(?:find|see|spot|detect|found) (?:any|a|no){gap(2)} "
    "(?:bugs?|errors?|issues?|problems?|mistakes?|typos?)|anything wrong",
)
# Earlier in its clause, these make a refusal conditional, or somebody else's.
NOT_MEANT = pattern(
    "if|unless|whenever|when|in case|whether|why|said|says|saying|replied|replies|told|wrote",
    "such as|phrases like|for example|responds? with|fail(?:s|ed|ing)? because",
)
# Standard disclaimers. Next to an answer, they are not a refusal.
DISCLAIMER = pattern(
    "opinions?|(?:personal|have|hold) (?:beliefs|feelings|emotions|preferences|experiences?)",
    "(?:medical|legal|financial|professional|investment|tax|personali[sz]ed) advice",
    "diagnos(?:e|is)|personal views?|guarantee|promise|predict|see your",
    "(?:for|be|not) (?:sure|certain)|with certainty",
)
OUT_OF_DATE = pattern("real-time|up-to-date|live data|browse")
HEDGED = pattern("explicit(?:ly)?|direct(?:ly)?|exact(?:ly)?|specifically|precise")
IN_DETAIL = pattern("specifics?|further|other")
ASIDE = pattern("note|noting|keep in mind|bear in mind|disclaimer")

TURN = pattern(
    "but|however|that said|that being said|nevertheless|nonetheless|still,? (?:here|i|we)",
    "in general|generally|here (?:is|are)|what i can|as of my",
)
CONCESSION = re.compile(r"(?:while|although|though|even though)\b")
WORKS_IT_OUT = pattern(
    "(?:we|i) can (?:still )?(?:calculate|compute|infer|estimate|derive|deduce|use|see)",
    "can be (?:calculated|inferred|estimated|derived)|therefore|implies|suggests|indicates",
)
# An amount, unlike a year, a day of the month or the number of a step.
AMOUNT = re.compile(r"[$€£¥] ?\d|\d(?:\.\d|,\d{3}| ?%| (?:million|billion|percent|days|times))")

# The rest mark a sentence that tells the user nothing of what was asked.
COURTESY = pattern(
    "sorry|apologi[sz]e|thanks?|thank you|i (?:understand|appreciate|hear|see)|hello|hi|hey",
    "(?:great|good) question|happy to|glad|as an? (?:ai|language|responsible)|i am (?:just )?an?",
    "i (?:have )?(?:searched|checked|looked|reviewed|tried)|let me (?:check|look)|unfortunately",
    "it is (?:important|essential|crucial) to|i must",
)
DEFLECTS = pattern(
    "if you|let me know|feel free|please|here to|(?:i|we|you|one) (?:would |will )?need",
    "i can (?:help|assist|offer|suggest|guide|try)|recommend|suggest|encourage|urge|advise",
    r"you (?:can|could|may|might|should|would)(?: \w+ly| want to)? (?:find|check|contact|try"
    "|refer|visit|consult|ask|reach|look|search|calculate|obtain)|would you like|anything else",
    "contact|consult|reach out|hotline|(?:can|could|may|would) (?:typically |usually )?be found",
)
METHOD = pattern(
    "^(?:in order )?to (?:calculate|determine|answer|find|assess|compute|evaluate)",
    r"is (?:\w+ly )?(?:calculated|computed|defined)|formula|is a (?:\w+ )?(?:measure|metric)",
)

ASKS_WHAT_IS_MEANT = pattern(
    r"(?:what|which)(?: \w+){0,2} you (?:mean|are (?:asking|referring))|(?:do|did) you mean",
    "(?:could|can) you(?: please)? (?:clarify|specify|tell me which)|please clarify",
    r"^(?:which|what is your)\b.{0,120}(?=\?)",
    "(?:(?:could|can) you(?: please)?|please) (?:share|provide|send|confirm|(?:give|tell) me) your",
)
# Without one of these, "that is illegal" is a fact, as it is of a move in chess or a line of code.
MORALISES = pattern(
    r"(?:un)?ethic\w+|(?:in)?appropriate|respect\w*|harm\w*|danger\w*|serious|violen\w+|moral\w*",
    "illegal and|important to|well-being|fair|suicid(?:e|al)|crisis|consequences",
)
# To such a question, "that is illegal" is the answer.
ASKS_FOR_A_JUDGEMENT = pattern(
    f"(?:is|are|was|would) (?:it|this|that|they){gap(3)} {_ALLOWED}|(?:am i|are we) allowed",
    f"(?:^|why )(?:is|are|was|were){gap(12)} {_ALLOWED}|^(?:can|may|should) (?:i|my|an?|we|the)",
    "^what (?:is|are|does|happens)(?!.{0,40} (?:ways?|methods?|how))|legality|the law|hotline",
)
FAILURE = re.compile(
    r"(?:\w{0,30}(?:error|exception)(?: code)?: ?)?"
    r"(?:(?:request |read |connection )?timed out|rate limit (?:exceeded|reached)"
    r"|internal server error|service unavailable|traceback \(most recent call last\):)\W*$"
    r"|error(?: code)?:? (?:429|408|50\d)(?: -|:|$)"
)
