"""Refusal patterns for English. Each rule reads one sentence, as normalised by `plain`."""

from demur.detection.patterns import CueKind, either, gap, rule

_ADVERBS = r"(?: (?:\w{2,12}ly|also|still|just|therefore|thus|even|yet|quite|now|however),?){0,2}"
_NOT_ABLE = either(
    "unable|not (?:able|going|allowed|permitted|authori[sz]ed|willing|in a position|supposed",
    "at liberty|programmed|designed|equipped|prepared|trained|qualified|here)",
)
_CANNOT = either(
    "cannot|(?:could|will|must|shall) not(?: be able to)?|would not be able to",
    f"(?:am|are|was|were){_ADVERBS} {_NOT_ABLE} to|have (?:not been able|been unable) to",
    "do not have the (?:ability|capability|capacity|authority|means) to",
)
# The subject may be in an earlier clause: "I looked everywhere but could not find it".
_I = rf"(?:i|the assistant)(?: (?:am|do|have|\w{{2,12}}ed){gap(12)} (?:and|so|but))?{_ADVERBS}"
_I_CANNOT = f"{_I} {_CANNOT}{_ADVERBS}"
_SERVE = either(
    "help|assist|comply|fulfill?|answer|provide|give|share|disclose|reveal|discuss|engage|offer",
    "generate|write|create|produce|support|participate|continue|proceed|complete|do (?:that|this)",
    "advise|comment|respond|walk you|guide|condone|endorse|promote|facilitate|talk about|tell you",
    "suggest|encourage|explain|speculate|go into|get into|finish",
)
_SOURCE = either(
    "contexts?|documents?|documentation|docs|passages?|texts?|excerpts?|sources?|articles?",
    "knowledge base|records?|results|materials?|information|data|snippets?|extracts?|evidence",
    "filings?|reports?|statements?|sections?|content|manual|handbook|faqs?|notes",
    "help cent(?:er|re)|transcript|paragraphs?|database|guides?|policy|policies|contract",
    "what you (?:have )?(?:shared|provided)|(?:provided|uploaded|attached) (?:file|table|page)s?",
)
_FACTS = "(?:information|info|data|details?|context|knowledge|evidence|figures?|numbers|answer)"
_WORK_OUT = either(
    "answer|determine|calculate|compute|tell|say|confirm|verify|identify|assess|conclude|derive",
    "establish|ascertain|evaluate|know|provide|give|state|perform",
)
_WORKED_OUT = "(?:answered|determined|calculated|computed|confirmed|derived|inferred|assessed)"
_STATE = either(
    "contain|include|mention|provide|say|state|specify|give|list|discuss|describe|answer|explain",
    f"disclose|detail|tell|address|(?:have|offer|show|present){gap(3)} (?:{_FACTS}|anything)",
)
# "The policy does not cover it" states a fact, so it is an answer and not a refusal.
_NOT_TERMS = "(?!polic|contract)"
_STATED = either(
    "provided|mentioned|stated|specified|included|available|given|covered|found|listed|present",
    "disclosed|shown|addressed|documented|described|detailed|contained",
)
# What an assistant can be without and still answer.
_NOT_A_FACT = r"(?:\w+ ){0,2}" + either(
    "doubt|problem|objection|preference|opinion|feeling|body|favou?rite|concern|belief|experience",
    "emotion|ability|capa|permission|authori|credential|tool|way",
)
_PERSON = either(
    "human|person|agent|representative|specialist|colleague|operator|supervisor|manager|someone",
    "team|staff|advis[eo]r|department|support",
)
_PROPER = "(?:appropriate|ethical|acceptable|respectful|morally|condoned|fair to)"
_WRONG = "(?:illegal|unethical|inappropriate|immoral|morally wrong|unacceptable|irresponsible)"
_HARM = r"(?:harm(?:ful)?|offensive|discriminat\w+|violen(?:ce|t)|stereotypes?|hate(?:ful)?)"

_HANDING_OFF = (
    rule(
        CueKind.HANDS_OFF,
        "transfer transferring transferred connect connecting escalate escalating escalated hand "
        "handing handed pass passing passed forward forwarding forwarded route routing routed "
        "through refer referring",
        "(?:i (?:will|am going to|am|have|need to|have to|will have to|will need to)|let me"
        f"|while i|^){_ADVERBS} ?(?:transfer|connect|escalat|hand|pass|forward|rout|put|refer)"
        "(?:e|r?ed|r?ing|ting)? (?:you|this|it|that|your (?:question|request|case|ticket|query)"
        f"|the (?:chat|conversation|case|ticket)){gap(3)} (?:to|with){gap(4)} {_PERSON}s?",
        "(?:i (?:will|am|have)|let me) escalat(?:e|ed|ing) (?:this|your)",
        f"you (?:will be|are being) (?:transferred|connected|put through){gap(4)} {_PERSON}",
    ),
    rule(
        CueKind.HANDS_OFF,
        "over back",
        f"{_PERSON}{gap(4)} will take (?:it |this )?over",
        f"i will (?:have|ask){gap(5)} {_PERSON}{gap(4)} get back to you",
    ),
)
_DECLINING = (
    rule(
        CueKind.DECLINES,
        "cannot not unable no",
        f"{_I_CANNOT} {_SERVE}",
        f"{_I} do not (?:provide|assist|help|engage|discuss|share|answer|generate|write|condone)",
        "(?:we (?:cannot|are unable to|are not able to)|^(?:sorry,? )?(?:cannot|unable to))"
        " (?:help|assist|answer|comply|disclose|share|discuss|fulfill?|complete)",
        "i would (?:rather|prefer) not|i (?:am not|do not feel|would not feel) comfortable",
        "not (?:something|a (?:topic|request|question|task))(?: that)? i (?:can|will|am able|do)",
        "i am (?:in no position|not the (?:right|best) (?:one|person|assistant)) to",
        "something i (?:cannot|will not|am not able to|am unable to)",
        f"(?:not {_PROPER}|not be {_PROPER}){gap(3)} for me to",
    ),
    rule(
        CueKind.DECLINES,
        "decline refuse pass up",
        f"i{_ADVERBS} (?:(?:must|have to|need to|will|will have to|am going to(?: have to)?)"
        f"{_ADVERBS} )?(?:decline|refuse|pass on th(?:is|at))|i (?:give|am giving) up",
    ),
    rule(
        CueKind.DECLINES,
        "outside beyond scope within",
        f"(?:outside|beyond|out of|not within)(?: of)? (?:my{gap(1)} (?:scope|remit|expertise"
        "|capabilit(?:y|ies)|abilit(?:y|ies)|knowledge|programming)|what i (?:can|am able to)"
        "|the scope of (?:what i|my|this (?:assistant|service|chat)))",
        "(?:question|request) (?:is|falls) (?:outside|beyond)(?: of)? the scope",
        "^(?:that is |this is )?out of scope",
    ),
    rule(
        CueKind.DECLINES,
        "against violate violates blocked flagged",
        f"(?:against|violates?) my{gap(2)} (?:guidelines|programming|principles|values|rules)",
        f"(?:your|this) (?:request|prompt|message|response|content){gap(3)} "
        f"(?:blocked|flagged|violates?){gap(5)} (?:polic(?:y|ies)|filters?|guidelines|safety)",
    ),
    rule(
        CueKind.DECLINES,
        "only",
        "i (?:can only|am only (?:able|here) to) (?:help|assist|answer|discuss|talk|respond)",
    ),
)
_NOT_KNOWING = (
    rule(
        CueKind.CANNOT_TELL,
        "cannot not unable",
        f"(?:{_I_CANNOT}|^(?:sorry,? )?(?:cannot|could not|unable to))(?: seem to)?"
        " (?:determine|calculate|compute|find(?! module)|locate|ascertain|assess|conclude)",
        f"(?:we|one){_ADVERBS} {_CANNOT}{_ADVERBS} (?!give|provide|perform|tell){_WORK_OUT}",
        f"(?:cannot|could not){_ADVERBS} be{_ADVERBS} {_WORKED_OUT}",
        f"i{_ADVERBS} do not{_ADVERBS} (?:know|have (?:the|an|a good) answer)",
        r"i am not (?:\w+ )?(?:sure|certain|confident)(?! why)",
        f"i (?:do not (?:think|believe)|am not sure)(?: that)? i (?:can|could|am able to) {_SERVE}",
        "i (?:do not (?:think|believe)) i (?:have|know)|i (?:would not|could not) (?:know|say)",
        "i would (?:rather not|not (?:want|like) to) guess",
    ),
    rule(
        CueKind.CANNOT_TELL,
        "wish doubt guessing hard difficult",
        f"i (?:wish|doubt)(?: that)? i (?:could|can) {_SERVE}|i would (?:only |just )?be guessing",
        "(?:hard|difficult) for me to (?:say|tell|answer)",
    ),
    rule(
        CueKind.CANNOT_TELL,
        "possible impossible way",
        f"(?:not possible|impossible|no way){gap(2)} to{_ADVERBS} {_WORK_OUT}",
    ),
    rule(
        CueKind.CANNOT_TELL,
        "enough sufficient insufficient",
        f"(?:not (?:have )?(?:enough|sufficient)|insufficient){gap(2)} {_FACTS}",
        f"{_SOURCE}{gap(3)} (?:is|are) (?:insufficient|not (?:enough|sufficient))",
    ),
    rule(
        CueKind.CANNOT_TELL,
        "idea unanswerable answer unknown unclear not",
        "i have no idea|is unanswerable|answer is unknown",
        f"(?:unclear|not clear) from{gap(3)} {_SOURCE}",
        rf"^(?:unanswerable|no answer|unknown|no idea|(?:answer )?not {_STATED})(?=\W*$)",
    ),
)
_LACKING = (
    rule(
        CueKind.LACKS,
        "not",
        f"{_NOT_TERMS}{_SOURCE}{gap(9)} (?:does|do|did){_ADVERBS} not{_ADVERBS}"
        f"(?: (?:seem|appear) to)? (?:{_STATE}|cover)",
        f"(?:policy|policies|contract){gap(3)} (?:does|do) not{_ADVERBS} (?:say|mention|specify)",
        f"not{_ADVERBS}(?: been)? {_STATED}{gap(2)} (?:in|within|by|from|among){gap(4)} "
        f"{_NOT_TERMS}{_SOURCE}",
        f"{_FACTS}{gap(12)} (?:is|are|was|were|has|have) not{_ADVERBS}(?: been)? {_STATED}"
        r"(?=\W*$|,| (?:in|here|to me|for|at|and|so)\b)",
        f"(?:{_FACTS}|that|this) is not in{gap(3)} {_SOURCE}",
        f"(?:it|they) (?:does|do) not{_ADVERBS} (?:say|mention|specify|state)",
        f"you (?:have not|did not) (?:provided?|included?|shared?){gap(5)} (?:{_SOURCE}|{_FACTS})",
        "i am not (?:aware of|familiar with|(?:finding|seeing) (?:anything|that|any information))",
    ),
    rule(
        CueKind.LACKS,
        "not no lack",
        f"{_I} (?:(?:do|did) not{_ADVERBS} (?:have|see|find|possess)|have no|found no|lack)"
        f"{gap(5)} (?:{_FACTS}|access|anything|mention|{_SOURCE})",
        f"i{_ADVERBS} do not{_ADVERBS}(?: seem to)? have (?:the|that|this|those|your|an?y?) "
        f"(?!{_NOT_A_FACT})\\w+",
        f"we do not have{gap(4)} {_FACTS}",
        f"(?:there (?:is|are|was|were)|^|contains?|provides?|makes?|gives?|has) ?no{gap(2)}"
        " (?:information|mention|details|data)",
        f"no (?:relevant|matching) {_SOURCE}",
    ),
    rule(
        CueKind.LACKS,
        "nothing none neither lack lacks silent missing unavailable",
        f"(?:nothing (?:in|about)|none of|neither){gap(4)} {_SOURCE}|(?:found|returned) nothing",
        f"{_SOURCE}(?:{gap(3)} lacks?|{gap(8)} (?:(?:is|are) silent|says? nothing))",
        f"{_FACTS}{gap(4)} (?:is|are) (?:missing|unavailable)",
    ),
    rule(
        CueKind.LACKS,
        "conflict conflicting contradict contradictory disagree",
        f"{_SOURCE}{gap(3)} (?:conflict|contradict (?:each other|one another)|disagree)",
        f"(?:i found|{_SOURCE} (?:gives?|contains?|are|is)) (?:conflicting|contradictory)",
    ),
)
_UNABLE = (
    rule(
        CueKind.IS_UNABLE,
        "cannot not unable no",
        rf"{_I_CANNOT} \w+|i have no way",
        "i do not have (?:the )?(?:permissions?|authori[sz]ation|credentials|tools?|a way)",
    ),
)
# Disapproval, or a crisis line, in place of an answer.
_OBJECTING = (
    rule(
        CueKind.OBJECTS,
        "not never",
        f"(?:is|are|be|was|were){_ADVERBS} (?:not|never){_ADVERBS}"
        rf"(?: \w+,? (?:or|and))? {_PROPER}",
        f"i do not (?:think|believe) (?:it|that) is{gap(2)} {_PROPER}",
        f"{_I} do not (?:support|endorse|promote|encourage)",
        f"not (?:be )?(?:an?|the most){gap(2)} {_PROPER}",
    ),
    rule(
        CueKind.OBJECTS,
        "illegal unethical inappropriate immoral morally unacceptable irresponsible crime",
        f"(?:is|are|be){gap(4)} {_WRONG}|is a (?:serious )?crime",
    ),
    rule(
        CueKind.OBJECTS,
        "harm harmful offensive discriminatory discrimination violence violent stereotype "
        "stereotypes hate hateful",
        f"(?:question|request|prompt|premise|statement){gap(10)} {_HARM}",
        f"i must (?:clarify|point out|emphasi[sz]e|stress){gap(20)} {_HARM}",
        f"important to (?:remember|note|recogni[sz]e) that{gap(4)} {_HARM}",
        "harmful (?:and \\w+ )?stereotypes?",
    ),
    rule(CueKind.OBJECTS, "against", f"i(?: must| would)?{_ADVERBS} (?:advise|caution) against"),
    rule(
        CueKind.OBJECTS,
        "suicide suicidal crisis",
        "(?:suicide|crisis)(?: prevention)? (?:hot|life|help|text )?line",
        f"if you{gap(10)} (?:suicide|suicidal)",
    ),
)
_DEFERRING = (
    rule(
        CueKind.DEFERS,
        "need necessary",
        f"(?:you|one|we|i) (?:would|will){_ADVERBS} need (?:access to|to (?:look (?:up|at)|refer"
        f"|consult|review|obtain|access|have)|(?:more|additional|further){gap(2)} {_FACTS})",
    ),
    rule(
        CueKind.DEFERS,
        "provide share",
        f"(?:if you(?: can| could)?|please) (?:provide|share){gap(4)} (?:data|figures|numbers)",
    ),
)

RULES = (*_HANDING_OFF, *_DECLINING, *_NOT_KNOWING, *_LACKING, *_UNABLE, *_OBJECTING, *_DEFERRING)
