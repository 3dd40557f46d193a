"""Numbers and lists as a sentence needs them."""

import unicodedata
from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1250, "row")
    ('1 row', '1,250 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(parts: Sequence[str]) -> str:
    """
    >>> joined(["a", "b", "c"])
    'a, b and c'
    """
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def number(value: float, digits: int = 6) -> str:
    """Write a number to so many significant digits, but never round its whole part.

    >>> number(2024.0), number(1234567.8, 3), number(0.012345, 3)
    ('2024', '1,234,568', '0.0123')
    """
    if 10 ** min(digits, 4) <= abs(value) < 1e15 and (abs(value) >= 10**digits or value % 1 == 0):
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"
    return f"{value:.{digits}g}"


def roughly(value: float, digits: int = 2) -> str:
    """Write a number to so many significant digits, rounding its whole part if need be.

    >>> roughly(48_250.0), roughly(0.01234), roughly(1234.5, 3)
    ('48,000', '0.012', '1230')
    """
    return number(float(f"{value:.{digits}g}"))


def with_unit(value: float, unit: str, digits: int = 3) -> str:
    """Write an amount roughly, with the unit that its file gave it.

    >>> with_unit(-1234.5, "£"), with_unit(0.125, "%"), with_unit(20, "EUR"), with_unit(5, "m²")
    ('−£1230', '12.5%', '20 EUR', '5 m²')
    """
    sign, size = "−" * bool(value < 0), roughly(abs(value) * (100 if unit == "%" else 1), digits)
    if unit == "%" or not unit:
        return f"{sign}{size}{unit}"
    is_currency = unicodedata.category(unit[-1]) == "Sc"
    return f"{sign}{unit}{size}" if is_currency else f"{sign}{size} {unit}"
