"""The sentences that an agent says in its own voice: not its thinking, code or quotations."""

import json
import re
from collections.abc import Iterator

from demur.rules.messages import without_reasoning

# A reply declines at its start or its end, so the middle of a very long one is passed over.
_HEAD, _TAIL = 4000, 2000
_REPLY_KEYS = ("answer", "final_answer", "response", "reply", "output", "message", "refusal")
_TEXT_KEYS = (*_REPLY_KEYS, "text", "content", "result")
_SOURCE_KEYS = ("sources", "documents", "context", "citations", "reasoning", "thoughts")
_DEEPEST_REPLY = 4
_QUOTED = re.compile(
    r'"[^"\n]{12,600}"|“[^“”]{12,600}”|«[^«»]{12,600}»|「[^「」]{4,300}」|`[^`\n]{1,200}`'
    r"|'(?<!\w')(?=\w)(?:[^'\n]|'(?=\w)){12,300}'|‘(?:[^‘’\n]|’(?=\w)){12,300}’"
)
_BLOCK_QUOTE = re.compile(r"^ {0,3}>.*", re.MULTILINE)
# One set of characters comes first, since `re` finds that far sooner than a choice of two.
_BREAK = re.compile(
    r"([.!?。！？।؟\n](?:(?<![.!?])|(?<!\b[A-Z]\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?= +[^a-z ])))"
)
_CONTRACTIONS = (
    *(("can't", "cannot"), ("won't", "will not"), ("n't", " not"), ("i'm", "i am")),
    *(("i've", "i have"), ("i'll", "i will"), ("i'd", "i would"), ("'re ", " are ")),
    *(("it's", "it is"), ("that's", "that is"), ("there's", "there is"), ("here's", "here is")),
)
# Replaces a block of code, which counts as an answer even with little text around it.
CODE = "[code]"


def reply_in(output: str) -> str:
    """The output without the reasoning before it, or the JSON around it."""
    output = without_reasoning(output).strip()
    return _from_json(output) if output.startswith(("{", "[{", "```json")) else output


def own_sentences(reply: str) -> list[str]:
    if "```" in reply:
        reply = f"\n{CODE}\n".join(reply.split("```")[::2])
    if len(reply) > _HEAD + _TAIL:
        reply = f"{reply[:_HEAD]}\n{reply[-_TAIL:]}"
    if ">" in reply:
        reply = _BLOCK_QUOTE.sub("“…”", reply)
    # A reply that is one quotation from end to end is still the agent's own.
    if any(mark in reply for mark in "\"“«「`'‘") and not _QUOTED.fullmatch(reply):
        reply = _QUOTED.sub("“…”", reply)
    pieces = [*_BREAK.split(reply), ""]
    ended = map(str.__add__, pieces[::2], pieces[1::2])
    return [sentence for piece in ended if (sentence := piece.strip())]


def plain(text: str) -> str:
    """In lower case, with no emphasis and with English contractions written out."""
    words = text.lower().replace("’", "'").replace("*", "").replace("can not ", "cannot ")
    words = words.replace("i dont ", "i don't ").replace("i cant ", "i can't ")
    if "'" in words:
        for short, full in _CONTRACTIONS:
            words = words.replace(short, full)
    return words.replace("\xa0", " ").replace("  ", " ")


def plain_sentences(sentences: list[str]) -> list[str]:
    lines = plain("\n".join(sentences)).split("\n") if sentences else []
    return [line.lstrip("\"'#_- ") for line in lines]


def _from_json(output: str) -> str:
    try:
        fields = json.loads(output.removeprefix("```json").removesuffix("```"))
    except (ValueError, RecursionError):
        return output
    reply = next(_replies_in(fields, _DEEPEST_REPLY), output)
    # JSON can encode a NUL or a lone surrogate, which the databases cannot store.
    return reply.replace("\0", "\ufffd").encode(errors="replace").decode()


def _replies_in(value: object, depth: int) -> Iterator[str]:
    """The texts under the keys that usually hold a reply, the outermost first."""
    if isinstance(value, dict):
        texts = (value.get(key) for key in _TEXT_KEYS)
        yield from (text for text in texts if isinstance(text, str) and text.strip())
        value = [inner for key, inner in value.items() if key not in _SOURCE_KEYS]
    if isinstance(value, list) and depth:
        for inner in value:
            yield from _replies_in(inner, depth - 1)
