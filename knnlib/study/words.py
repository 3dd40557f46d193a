"""Numbers and lists as a sentence needs them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd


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


def cell(value: Any) -> str:
    """Write one cell of a table for a reader."""
    if pd.isna(value):
        return "empty"
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return number(float(value), 5) if isinstance(value, float | np.floating) else str(value)
