"""Numbers that stand for "no value", such as -999."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from knnlib.study.words import counted, number
from knnlib.tables.messages import listed

NINES = re.compile(r"-?9{2,}(\.9+|[78])?|-?9+[78]|-9")
ROUND_NEGATIVE = re.compile(r"-([1-9]0{2,}|([1-8])\2+|32768|32767|2147483648)")
MOST_AT_ONE_END = 3


def find_codes(column: pd.Series, real: Collection[float] = ()) -> list[float]:
    """Return the values that look like codes and lie well outside the rest of a column.

    >>> find_codes(pd.Series([2.6, -200, 1.2, 11.9, -200]))
    [-200.0]
    >>> find_codes(pd.Series([-310, -200, 40, 520]))
    []
    """
    values, counts = np.unique(column.dropna().to_numpy(float), return_counts=True)
    found: list[float] = []
    # The second look at the low end is for codes that a far larger code at the high end hid.
    for step in (1, -1, 1):
        rest = ~np.isin(values, found)
        found += _codes_at_start(values[rest][::step], counts[rest][::step], real)
    return sorted(found)


def _codes_at_start(values: np.ndarray, counts: np.ndarray, real: Collection[float]) -> list[float]:
    # One other value is too little to judge by, except beside the likes of -999.
    others = 1 if len(values) and values[0] <= -99 else 2
    for size in range(min(MOST_AT_ONE_END, len(values) - others), 0, -1):
        low, high = sorted([values[size], values[-1]])
        suspects = zip(values[:size].tolist(), counts[:size].tolist(), strict=True)
        if all(value not in real and is_code(value, low, high, n) for value, n in suspects):
            return values[:size].tolist()
    if len(values) <= 12 or values[0] in real:
        return []
    is_heap, gap = counts[0] > 3 * counts[1:4].max(), values[1] - values[0]
    # On a scale that itself runs far below zero, -999 shows as a heap beyond a gap.
    is_nines = values[0] <= -99 and NINES.fullmatch(f"{values[0]:.15g}")
    if is_nines and is_heap and gap > 0.05 * abs(values[-1] - values[1]):
        return values[:1].tolist()
    # -1 is a code only as the lone negative of a long scale, and in a heap or beyond a gap.
    is_lone = values[0] == -1 and values[1] >= 0
    return [-1.0] if is_lone and counts[0] > 1 and (values[1] >= 5 or is_heap) else []


def is_code(value: float, low: float, high: float, count: int = 1) -> bool:
    """Whether a value, seen `count` times, is a code among others that run from low to high."""
    written = f"{value:.15g}"
    nines = NINES.fullmatch(written)
    if not nines and not ROUND_NEGATIVE.fullmatch(written):
        return False
    if value < 0 <= low:
        return True
    is_far = max(low - value, value - high) > (high - low) * (1 if count > 1 else 3)
    return is_far and (value < low if value < 0 else value > high) and bool(nines or count > 1)


def blank_codes(column: pd.Series, codes: Collection[float]) -> pd.Series:
    """Return the column with its codes as empty cells."""
    return column.mask(column.isin(list(codes))) if codes else column


def describe_codes(
    table: pd.DataFrame, codes: dict[str, list[float]], named: dict[str, list[float]]
) -> list[str]:
    """Return a sentence for each code, given each column's codes and those that were `named`."""
    sentences = []
    for code in sorted({code for found in codes.values() for code in found}):
        names = [name for name in codes if code in codes[name]]
        cells = counted(int(table[names].eq(code).sum().sum()), "cell")
        is_guess = any(code not in named.get(name, []) for name in names)
        sentences.append(
            f"The number {number(code)} was taken as a code for no value in {cells} of "
            f"{listed(names, 15)}." + f" If it is a real value, pass --real={code:.15g}." * is_guess
        )
    return sentences
