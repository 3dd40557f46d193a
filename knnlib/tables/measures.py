"""Numbers that are typed with their unit, such as 39.1 mm."""

import re
from collections import Counter
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from knnlib.tables import numbers
from knnlib.tables.cells import Cells
from knnlib.tables.grid import TEXT
from knnlib.tables.kinds import FEW_CATEGORIES
from knnlib.tables.messages import flag
from knnlib.tables.spellings import is_value

# One word of any script, as in kg, °C, km/h, m2 and years. The pattern suits both `re` and Arrow.
_LETTER = r"[^\x00-@\[-`{-\x7f]"
MEASURE = re.compile(
    rf"^([-+−]?[0-9][0-9.,' ]*?) ?({_LETTER}{{1,12}}(?:/{_LETTER}{{1,4}})?[23.]?)$"
)
MOST_MIXED_UNITS = 3


def without_measure(cells: Cells, sample: Counter[str], is_numeric: bool) -> tuple[Cells, str]:
    """The cells without the unit that they share, and that unit. Or else the same cells, and "".

    Unless the column `is_numeric`, the likes of 4G and 5G, or of seats 12A and 12B, stay labels.
    """
    measured = {text for text in sample if MEASURE.match(text) and not is_value(text)}
    if 2 * sum(sample[text] for text in measured) <= sample.total():
        return cells, ""
    written = cells.series()
    found = written[written.str.match(MEASURE.pattern)]
    amounts, spelt = (
        found.str.replace(MEASURE.pattern, part, regex=True) for part in (r"\1", r"\2")
    )
    units = spelt.map({unit: plain_unit(unit) for unit in spelt.unique()})
    if not is_numeric and _are_labels(found, amounts, units):
        return cells, ""
    if (odd := units != units.mode().iloc[0]).any():
        advice = "" if is_numeric else f", or pass {flag('text', cells.name)} if they are labels"
        cells.refuse(
            odd.idxmax(), f"is not in the same unit as the others; write them alike{advice}"
        )
    written[found.index] = amounts
    return replace(cells, texts=pa.chunked_array(pa.array(written, TEXT))), spelt.mode().iloc[0]


def plain_unit(unit: str) -> str:
    """One spelling for a unit's several. Case counts only where it can change the amount.

    >>> list(map(plain_unit, ["Kg", "lbs.", "years", "ms", "m/s", "MW", "mW", "Mb", "MB"]))
    ['kg', 'lb', 'year', 'ms', 'm/s', 'megaw', 'mw', 'mbit', 'mb']
    """
    unit = re.sub(r"^M(?=(?i:wh?|va?|pa|hz|j|n|ev|Ω|ohms?)\b)", "mega", unit)
    unit = re.sub(r"^([KMGT])b(?=ps\b|\b)", r"\1bit", unit)
    return re.sub(r"(?<=\w\w)s$", "", unit.lower().removesuffix("."))


def _are_labels(found: pd.Series, amounts: pd.Series, units: pd.Series) -> bool:
    has_decimals, different = len(numbers.marked(amounts)) > 0, amounts.nunique()
    if units.nunique() == 1:
        return not has_decimals and different <= min(FEW_CATEGORIES, len(found) / 2)
    stand_apart = has_decimals or found.str.contains(" ", regex=False).all()
    return units.nunique() > MOST_MIXED_UNITS or different <= FEW_CATEGORIES or not stand_apart
