"""Judging whether a column holds numbers, dates or text."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from knnlib.tables import numbers
from knnlib.tables.grid import among, pick
from knnlib.tables.schema import Kind
from knnlib.tables.spellings import MISSING, NO_VALUE, is_date, is_number, is_value, shapes

# A zero in front, or more digits than a float can hold.
CODE = r"0\d+|\d{17,}|9\d{15}"
FEW_CATEGORIES = 12


def sample_of(texts: pa.ChunkedArray, no_value: frozenset[str]) -> Counter[str]:
    """Count some cells that hold something, spread over the whole column."""
    sample = _at_even_steps(texts)
    if 2 * sum(sample[word] for word in no_value & sample.keys()) > sample.total():
        return _at_even_steps(texts.filter(~among(texts, no_value)))
    return Counter({text: count for text, count in sample.items() if text not in no_value})


def likely_kind(texts: pa.ChunkedArray, sample: Counter[str]) -> Kind:
    """A first judgement, from a sample."""
    if not sample:  # a column of nothing but "None" or "-" is not lost
        return "text" if among(texts, NO_VALUE - MISSING).any() else "number"
    counts = shapes(sample.elements()).items()
    found = sum(count for shape, count in counts if is_number(shape))
    dated = sum(count for shape, count in counts if is_date(shape))
    return "date" if dated > found else "number" if found else "text"


def _at_even_steps(texts: pa.ChunkedArray) -> Counter[str]:
    if (step := len(texts) // numbers.SAMPLE) > 1:
        texts = pick(texts, np.arange(0, len(texts), step))
    return Counter(texts.to_numpy().tolist())


def has_codes(cells: pd.Series, values: pd.Series) -> bool:
    suspects = cells[(cells.str.startswith("0") & (values >= 1)) | (values >= 2**53)]
    return bool(len(suspects) and suspects.str.fullmatch(CODE).any())


def mostly_values(values: pd.Series, cells: pd.Series) -> bool:
    """Whether the cells that gave no value are strays, and not a sign that the column is text."""
    if not values.hasnans:
        return True
    words = cells[values.isna()].value_counts()
    share, different = values.notna().mean(), values.nunique()
    if len(words) + different <= FEW_CATEGORIES and words.min() > 1:
        # 1, 2, 3+ is a scale; 1, 2, unknown is one only if unknown is common.
        is_scale = share < 0.8 or words.index.str.contains(r"\d").all()
        if is_scale and not any(map(is_value, words.index)):
            return False
    misspelt = share >= 0.5 and all(map(is_value, words.index[:100]))
    return bool(share >= 0.9 or (len(words) <= 3 and different > len(words)) or misspelt)
