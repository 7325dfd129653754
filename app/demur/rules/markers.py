"""List numbers and citation marks: digits that state nothing."""

import re

_CITATION = re.compile(
    r"\[\^?(?:(?:source|doc|document|ref|passage)[ :]{0,2})?\d{1,2}(?:[,–-] ?\d{1,2}){0,9}\^?\]"
    r"|【[^【】\n]{1,60}】|(?<=[^\W\d]{3}|.[^\W\d][.,])[⁰¹²³⁴⁵⁶⁷⁸⁹]+",
    re.IGNORECASE,
)
# At the start of a line, or after the end of a sentence. Words must follow.
_LIST_NUMBER = re.compile(
    r"(?:(?P<line>^[ \t#*]{0,8})|(?<=[.:;!?] )|(?<= )(?=\())\(?(?P<number>\d\d?)[.)](?=\** +\S)",
    re.MULTILINE,
)


def without_markers(text: str) -> str:
    """Within a line, a number is taken for a list's only if the one before or after it is too."""
    text = _CITATION.sub("", text)
    listed = {int(found["number"]) for found in _LIST_NUMBER.finditer(text)}

    def removed(found: re.Match[str]) -> str:
        number = int(found["number"])
        in_series = number - 1 in listed or number + 1 in listed
        if found["line"] is not None and (in_series or number == 1):
            return ""
        return "\n" if in_series and 1 in listed else found[0]

    return _LIST_NUMBER.sub(removed, text)
