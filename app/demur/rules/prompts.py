"""When two system prompts are the same prompt: they may differ in their timestamps."""

import hashlib
import re
from itertools import islice

_PLACEHOLDER = "[time]"

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
_WEEKDAY = r"(?:Mon|Tue|Tues|Wed|Wednes|Thu|Thurs|Fri|Sat|Satur|Sun)(?:day)?"
_DAY, _YEAR = r"[0-3]?\d(?:st|nd|rd|th)?", r"20\d\d"
_SECONDS = r":\d\d(?:[.,]\d{1,9})?"
_ZONE = r"(?:\s?[AaPp][Mm]\b)?(?:Z| ?[A-Z]{1,3}T\b| ?UTC)?(?: ?[+-]\d\d:?\d\d)?"
_TIME = rf"\d\d?:\d\d(?:{_SECONDS})?{_ZONE}"
_UNIX_TIME = r"\d{10}(?:\d{3}|\.\d{1,9})?(?!\d)"
_DATE = "|".join(
    (
        rf"{_YEAR}[-/.][01]?\d[-/.][0-3]?\d",
        rf"[0-3]?\d[-/.][0-3]?\d[-/.]{_YEAR}",
        rf"{_YEAR}年[01]?\d月[0-3]?\d日",
        rf"{_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}",
        rf"{_MONTH}  ?{_DAY}(?:,| {_TIME})? {_YEAR}",
    )
)
_TIMESTAMP = re.compile(
    rf"(?<![0-9A-Za-z])(?:(?:{_TIME}(?:,| on)? )?(?:{_WEEKDAY},? )?(?:{_DATE})(?!\d)"
    rf"(?:,? \(?{_WEEKDAY}\b\)?)?(?:(?:T|,? | at ){_TIME})?"
    # A time alone may be an opening hour, unless it has seconds or is called the time.
    rf"|\d\d?:\d\d{_SECONDS}{_ZONE}"
    rf"|(?:(?<=[Tt]ime: )|(?<=time is )|(?<=stamp: ))(?:{_TIME}|{_UNIX_TIME}))"
)
# Every timestamp holds one of these, which are far quicker to find.
_SIGN = re.compile(r"[0-9](?::[0-9][0-9]|(?<=2)0[0-9][0-9]|[0-9]{9})")
# How far a timestamp can extend from its sign, and a bound on the time that one prompt takes.
_REACH, _MOST_SIGNS = 80, 5000


def without_timestamps(prompt: str) -> str:
    """The prompt with a placeholder for each date and each time of day that a clock wrote."""
    kept, done, searched = [], 0, 0
    for sign in islice(_SIGN.finditer(prompt), _MOST_SIGNS):
        if sign.start() < searched:
            continue
        start, end = max(done, sign.start() - _REACH), sign.end() + 2 * _REACH
        found = _TIMESTAMP.search(prompt, start, end)
        # One that starts further on may have been cut short by `end`. Its own sign will find it.
        searched = sign.start() + _REACH // 2
        if found and found.start() < sign.end() + _REACH:
            kept += [prompt[done : found.start()], _PLACEHOLDER]
            done = searched = found.end()
    return "".join([*kept, prompt[done:]])


def prompt_digest(prompt: str) -> str:
    return text_digest(without_timestamps(prompt))


def text_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()
