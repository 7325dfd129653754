"""Normalising text, so that two spellings of the same words compare equal."""

import hashlib
import re
import unicodedata

import regex

# Scripts that are written without spaces between words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

_QUOTES = re.compile("[´‘’‚‛“”„‟«»‹›′″ʼ「」『』]")
_INVISIBLE = regex.compile(r"\p{Cf}")
_NEEDLESS_SPACE = regex.compile(rf" (?:(?=[\W{UNSPACED}])|(?<=[\W{UNSPACED}] ))")
# The same for ASCII text, with `re`, which is several times faster than `regex`.
_NEEDLESS_SPACE_IN_ASCII = re.compile(r" (?:(?=\W)|(?<=\W ))", re.ASCII)
_FINAL_PUNCTUATION = " .,;:!?。、؟।"


def fold(text: str) -> str:
    """Ignore case, Unicode form, quote style and the width of white space."""
    if not text.isascii():
        # Quotes go first: NFKC would split an acute accent used as one into two characters.
        text = _QUOTES.sub("'", text)
    if not text.isascii():
        visible = text if text.isprintable() else _INVISIBLE.sub("", text, concurrent=False)
        text = _QUOTES.sub("'", unicodedata.normalize("NFKC", visible).casefold())
    else:
        text = text.lower()
    return " ".join(text.replace('"', "'").replace("`", "'").split())


def fold_question(question: str) -> str:
    """As `fold`, also ignoring final punctuation and spaces that separate no two words."""
    folded = fold(question)
    folded = folded.rstrip(_FINAL_PUNCTUATION) or folded
    if folded.isascii():
        return _NEEDLESS_SPACE_IN_ASCII.sub("", folded)
    # By default `regex` releases the GIL, and is then slow to get it back.
    return _NEEDLESS_SPACE.sub("", folded, concurrent=False)


def question_key(question: str) -> int:
    """A 64-bit digest of the folded question: short enough to index on every run."""
    digest = hashlib.blake2b(fold_question(question).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def passages(context: str | list[str] | None) -> list[str] | None:
    """A context as a list. None is "not recorded"; an empty list is "nothing was found"."""
    if context is None or (isinstance(context, str) and not context.strip()):
        return None
    listed = [context] if isinstance(context, str) else context
    return [passage for passage in listed if passage.strip()]


def fold_context(context: str | list[str] | None) -> str:
    return fold(" ".join(passages(context) or ()))
