"""Words as grading compares them: without case, accents or endings."""

import re

import regex

from demur.rules.names import plain

# `FY2022` is two words; `C++` and `C#` are not `C`.
_WORD = regex.compile(r"\d+|[\p{L}\p{M}]+(?:\+\+|#)?")
_ASCII_WORD = re.compile(r"\d+|[A-Za-z]+(?:\+\+|#)?")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ments?|ings?|able|ly|ed|es|(?<!s)s)$")
_KOREAN_PARTICLE = re.compile(
    "(?<=..)(?:입니다|이에요|예요|이다|에서|으로|[은는이가을를에의로와과])$"
)

NEGATIONS = frozenset(
    """not no never none neither nor nothing without unable nicht kein keine keinen pas jamais aucun
    non nao nunca niet geen не нет 不 没 无 未""".split()
)
FUNCTION_WORDS = NEGATIONS | frozenset(
    """a an the and or but of to in on at by for from with as into about than then so that this
    these those there here it its is are was were be been being am has have had do does did can
    could will would shall should may might must i we you your our my me us they their them he she
    his her him who whom which what when where why how s t d ll re ve also just very such any some
    all each please yes if because due while however get within up per via since around
    approximately roughly usually normally typically von van der de la le da di""".split()
)
_SYNONYMS = {
    word: group.split()[0]
    for group in (
        "increase rise rose risen grow grew grown growth higher raise improve",
        "decrease decline fall fell fallen drop lower reduce reduction",
        "largest biggest highest greatest",
        "fee charge cost",
        "buy bought purchase",
        "pay paid",
        "send sent",
    )
    for word in group.split()
}
_OPPOSITES = """increase:decrease before:after more:less above:below minimum:maximum
    include:exclude enable:disable accept:reject allow:prohibit allow:forbidden open:closed
    optional:required optional:mandatory automatic:manual online:offline approve:reject
    domestic:international same:different"""


def split_words(text: str) -> list[str]:
    return _ASCII_WORD.findall(text) if text.isascii() else _WORD.findall(text, concurrent=False)


def is_function_word(word: str) -> bool:
    """`US` and `IT` are names."""
    return plain(word) in FUNCTION_WORDS and (len(word) == 1 or not word.isupper())


def _bare(word: str) -> str:
    word = _ENDING.sub("", word.replace("ies", "y").replace("ied", "y"), count=1)
    word = word.replace("iz", "is").replace("our", "or")
    if len(word) > 3 and word[-1] in "ey":
        word = word[:-1]
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word.isalpha() else word


_STEM_SYNONYMS = {_bare(word): _bare(head) for word, head in _SYNONYMS.items()}


def stem(word: str) -> str:
    """`Refunded`, `refunds` and `refundable` are one term, as are `colour` and `color`."""
    bare = _bare(plain(_KOREAN_PARTICLE.sub("", word) if not word.isascii() else word))
    return _STEM_SYNONYMS.get(bare, bare)


_PAIRS = [tuple(map(stem, pair.split(":"))) for pair in _OPPOSITES.split()]


def opposites(term: str) -> set[str]:
    listed = {b if a == term else a for a, b in _PAIRS if term in (a, b)}
    prefixed = {prefix + term for prefix in ("un", "in", "non", "dis", "de")}
    bare = {term.removeprefix(prefix) for prefix in ("un", "non", "dis", "de")} - {term}
    return listed | (prefixed | bare if len(term) > 3 else set())
