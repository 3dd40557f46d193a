"""How people write numbers, dates and "no value". The patterns suit both `re` and Arrow."""

import re
from collections import Counter
from collections.abc import Iterable

# In a column of text these mean "no value". "None" and "-" may be categories, so they are not here.
MISSING = frozenset(
    {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
    | {"#NV", "#WERT!", "#VALEUR!", "#N/D", "#ERROR!"}
)
# Among numbers or dates, so do these.
NO_VALUE = MISSING | frozenset(
    {"-", "--", "–", "—", ".", "..", "...", "None", "none", "NONE", "Null", "nil", "NAN", "-nan"}
    | {"na", "N/a", "n.a.", "N.A.", "missing", "Missing", "MISSING"}
)

COMMENT = re.compile(r"#( |$)|```")
CURRENCY = r"(?:(?:US|R|C|A|NZ|HK)?\$|[€£¥￥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|kr\.?|zł|Kč)"
UNIT = rf"[%％]|{CURRENCY}"  # noqa: RUF001
# Typographic and full-width forms, each with its plain one.
LOOKALIKES = dict(zip("−–’０１２３４５６７８９．，％－", "--'0123456789.,%-", strict=True))  # noqa: RUF001


def _ascii(pattern: str) -> str:
    """Arrow converts only these digits, and pandas lets the others through."""
    return pattern.replace(r"\d", "[0-9]")


def _number(decimal: str, thousands: str) -> str:
    grouped = "|".join(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+" for mark in (thousands, " ", "'"))
    lakhs = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    whole = rf"(?:\d+|{grouped}|{lakhs})"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d{{1,3}})?"
    unit = rf"(?: ?(?:{CURRENCY}|%))?"
    amount = rf"(?:{CURRENCY} *)?{digits}{unit}"
    return rf"(?:[+-]?{amount}|{amount}-|\({amount}\)|{CURRENCY} *(?:-{digits}|\({digits}\)))"


NUMBER = {".": _ascii(_number(".", ",")), ",": _ascii(_number(",", "."))}
EITHER_NUMBER = f"(?:{NUMBER['.']}|{NUMBER[',']})"

# Not from the calendar module, whose names follow the locale.
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH = rf"(?i:{'|'.join(name[:3] for name in MONTHS)})[A-Za-z]{{0,6}}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:\d{4}|\d\d)"
_DATE = "|".join(
    [rf"\d{{4}}[{mark}]\d\d?[{mark}]\d\d?" for mark in "-/."]
    + [rf"\d\d?[{mark}]\d\d?[{mark}]{_YEAR}" for mark in "-/"]
    + [r"\d\d?\. ?\d\d?\. ?\d{4}", r"\d\d\.\d\d\.\d\d"]  # but 1.2.10 is a version
    + [rf"{_DAY}\.?[ /-]?{_MONTH},?[ /-]?{_YEAR}", rf"{_MONTH}[ /-]{_DAY},?[ /-]{_YEAR}"]
)
_WEEKDAY = r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?"
_ZONE = r"Z|UTC|GMT|[+-]\d\d(?::?\d\d)?"
DATE = _ascii(rf"{_WEEKDAY}(?P<date>{_DATE})(?:(?:T|,? +)(?P<time>{_TIME}) ?(?P<zone>{_ZONE})?)?")

# The usual spelling comes first, for speed.
_NUMBER, _DATED = re.compile(rf"[0-9]+(?:\.[0-9]*)?|{EITHER_NUMBER}"), re.compile(DATE)
_PLAIN, _ONES = str.maketrans(LOOKALIKES), str.maketrans("23456789", "1" * 8)


def shapes(cells: Iterable[str]) -> Counter[str]:
    """Count cells with 1 for each digit but 0, which leaves a few that match as the many would.

    >>> shapes(["3.5", "7.2", "0.9", "n/a"])
    Counter({'1.1': 2, '0.1': 1, 'n/a': 1})
    """
    cells = list(cells)
    joined = "\0".join(cells).translate(_ONES).split("\0")
    return Counter(joined if len(joined) == len(cells) else cells)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell if cell.isascii() else cell.translate(_PLAIN)) is not None


def is_date(cell: str) -> bool:
    return _DATED.fullmatch(cell if cell.isascii() else cell.translate(_PLAIN)) is not None


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def is_word(cell: str) -> bool:
    """Whether a cell holds something, but no number or date."""
    return cell not in NO_VALUE and not is_value(cell)
