"""A number or a date as a spreadsheet shows it under a cell's format, in English."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|[0#?.,]+(?:e[+-]0+)?|y+|m+|d+|h+|s+|.', re.I | re.S
)
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])*')
_FRACTION = re.compile(r"(#+ )?\?+/(?:(\?+)|([1-9]\d*))")
_LONGEST_FORMAT = 255  # As in Excel.
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)
# Excel shows these in the reader's own order of day and month, which the file does not record.
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}


def show_number(value: float, code: str) -> str:
    """A format with conditions is not applied."""
    if re.search(r"\[[<>=]", code) or len(code) > _LONGEST_FORMAT:
        return _general(value)
    if fraction := _FRACTION.fullmatch(code):
        return _as_fraction(value, fraction)
    sections = [section for section in _SECTION.findall(code) if section] or ["General"]
    position = 1 if value < 0 else 2 if value == 0 else 0
    has_own_section = position < len(sections)
    tokens = _TOKEN.findall(sections[position if has_own_section else 0])
    sign = "-" if value < 0 and not has_own_section else ""
    number = Decimal(f"{abs(value):.15g}").scaleb(2 * tokens.count("%"))
    places = [n for n, token in enumerate(tokens) if re.search(r"^[.,]*[0#?]", token)]
    shown = [_general(abs(value)) if t.lower() in ("general", "@") else _literal(t) for t in tokens]
    digits = _digits(number, "".join(tokens[n] for n in places)) if places else ""
    # In a mask such as 000-0000 the digits fill from the right.
    for n in reversed(places):
        cut = 0 if n == places[0] else max(len(digits) - len(tokens[n]), 0)
        digits, shown[n] = digits[:cut], digits[cut:]
    return (sign + "".join(shown)).strip()


def show_date(value: date | time | timedelta, code: str) -> str:
    moment, elapsed = _as_moment(value)
    tokens = _TOKEN.findall(_LOCAL_DATES.get(code, code)[:_LONGEST_FORMAT].partition(";")[0])
    kinds = [token.lower().strip("[]") for token in tokens]
    hour = (moment.hour % 12 or 12) if "am/pm" in kinds else moment.hour
    names = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "yy": "%y", "yyyy": "%Y"}
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    units = [n for n, kind in enumerate(kinds) if re.fullmatch("y+|m+|d+|h+|s+", kind)]
    shown = [f"{moment:%p}" if token.lower() == "am/pm" else _literal(token) for token in tokens]
    letters = " " + "".join(kinds[n][0] for n in units) + " "
    for place, n in enumerate(units):
        kind, unit = kinds[n], kinds[n][0]
        if tokens[n].startswith("["):
            count = elapsed // {"h": 3600, "m": 60}.get(unit, 1)
        elif kind in names or unit == "y":
            shown[n] = moment.strftime(names.get(kind, "%Y"))
            continue
        elif unit == "m" and (letters[place] == "h" or letters[place + 2] == "s"):
            count = moment.minute
        else:
            count = numbers[unit]
        shown[n] = f"{count:0{min(len(kind), 2)}}"
    for n, token in enumerate(tokens):
        if re.fullmatch(r"\.0+", token):
            shown[n] = f".{moment:%f}"[: len(token)]
    return "".join(shown).strip()


def _as_moment(value: date | time | timedelta) -> tuple[datetime, int]:
    """The moment, and the seconds since the day from which a spreadsheet counts."""
    epoch = datetime.fromisoformat("1899-12-30")
    if isinstance(value, timedelta):
        moment = epoch + value
    elif isinstance(value, time):
        moment = datetime.combine(epoch, value)
    else:
        moment = datetime.fromisoformat(value.isoformat())
    return moment, round((moment - epoch).total_seconds())


def _general(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _literal(token: str) -> str:
    if token.startswith("["):  # A colour, a locale, or a currency as in [$€-407].
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if token[0] in "_*":  # Padding.
        return ""
    return token.strip('"') if token[0] == '"' else token.removeprefix("\\")


def _digits(number: Decimal, pattern: str) -> str:
    pattern, _, exponent = pattern.upper().partition("E")
    bare = pattern.rstrip(",")
    whole, _, fraction = bare.partition(".")
    if exponent:
        return f"{float(number):.{len(fraction)}E}"
    thousands = len(pattern) - len(bare)
    rounded = _ROUNDING.quantize(number.scaleb(-3 * thousands), Decimal(1).scaleb(-len(fraction)))
    before, _, after = format(rounded, ",f" if "," in whole else "f").partition(".")
    before = before.lstrip("0").zfill(whole.count("0"))
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return f"{before}.{after}" if after else before


def _as_fraction(value: float, code: re.Match[str]) -> str:
    whole = int(abs(value)) if code[1] else 0
    rest = Fraction(abs(value) - whole).limit_denominator(10 ** len(code[2] or "???") - 1)
    over = int(code[3] or rest.denominator)
    parts = [
        str(whole) if whole or not rest else "",
        f"{round(rest * over)}/{over}" if rest else "",
    ]
    return ("-" if value < 0 else "") + " ".join(filter(None, parts))
