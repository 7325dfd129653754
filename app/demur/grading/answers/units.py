"""Units of measure, each as a multiple of its dimension's base."""

from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: float = 1
    currency: str | None = None


NO_UNIT, YEAR, CLOCK = Unit(""), Unit("year"), Unit("clock")
MONEY, PERCENT = Unit("money"), Unit("percent", 0.01)
DAY = 86_400

_SPELLINGS = {
    "% percent per-cent pct percentage": PERCENT,
    "bps basis-point": Unit("percent", 0.0001),
    "$ usd dollar": Unit("money", 1, "$"),
    "€ eur euro": Unit("money", 1, "€"),
    "£ gbp": Unit("money", 1, "£"),
    "¥ jpy yen": Unit("money", 1, "¥"),
    "₹ inr rupee": Unit("money", 1, "₹"),
    "cent ¢": Unit("money", 0.01),
    "pence p": Unit("money", 0.01, "£"),
    "ms millisecond": Unit("time", 0.001),
    "sec second": Unit("time"),
    "min minute": Unit("time", 60),
    "h hr hour": Unit("time", 3600),
    "day night": Unit("time", DAY),
    "week wk": Unit("time", 7 * DAY),
    "fortnight": Unit("time", 14 * DAY),
    "month": Unit("time", 365 / 12 * DAY),
    "year yr": Unit("time", 365 * DAY),
    "decade": Unit("time", 3650 * DAY),
    "mg milligram": Unit("mass", 0.001),
    "g gram": Unit("mass"),
    "kg kilo kilogram": Unit("mass", 1000),
    "tonne": Unit("mass", 1e6),
    "oz ounce": Unit("mass", 28.3495),
    "lb": Unit("mass", 453.592),
    "mm millimetre millimeter": Unit("length", 0.001),
    "cm centimetre centimeter": Unit("length", 0.01),
    "m metre meter": Unit("length"),
    "km kilometre kilometer": Unit("length", 1000),
    "inch inche": Unit("length", 0.0254),
    "ft foot feet": Unit("length", 0.3048),
    "mi mile": Unit("length", 1609.344),
    "ml millilitre milliliter": Unit("volume", 0.001),
    "l litre liter": Unit("volume"),
    "kb kilobyte": Unit("data", 1e3),
    "mb megabyte": Unit("data", 1e6),
    "gb gigabyte": Unit("data", 1e9),
    "tb terabyte": Unit("data", 1e12),
    "°c celsius": Unit("celsius"),
    "°f fahrenheit": Unit("fahrenheit"),
    # It can mean either money or weight.
    "pound": NO_UNIT,
}
UNITS = {
    spelling.replace("-", " "): unit
    for spellings, unit in _SPELLINGS.items()
    for spelling in spellings.split()
}
