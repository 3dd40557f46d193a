"""From a column of text to dates."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knnlib.tables.grid import matching
from knnlib.tables.spellings import DATE, MONTHS

ORDERS = ("dmy", "mdy", "ymd")
ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[:.\d]*)?"
PARTS = r"^(?P<a>\d+|[a-z]+)(?:st|nd|rd|th)?\W*(?P<b>\d+|[a-z]+)(?:st|nd|rd|th)?\W*(?P<c>\d+)$"
MONTH_NUMBERS = {"sept": 9} | {
    spelling: number for number, name in enumerate(MONTHS, 1) for spelling in (name, name[:3])
}
TIMES = ["%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S%p", "%I:%M%p", "%I:%M:%S.%f%p"]
NO_DATE = np.datetime64("NaT", "us")


def readings(cells: pa.ChunkedArray, order: str | None) -> dict[str | None, np.ndarray]:
    """The best ways to read a column, by order of day and month. NaT marks what is no date.

    The only key is None where the order makes no difference.
    """
    codes, distinct = _factorized(cells.combine_chunks())
    return {each: dates[codes] for each, dates in _readings(distinct, order).items()}


def _factorized(cells: pa.Array) -> tuple[np.ndarray, pa.Array]:
    encoded = cells.dictionary_encode(null_encoding="encode")
    return encoded.indices.to_numpy(), encoded.dictionary


def _readings(cells: pa.Array, order: str | None) -> dict[str | None, np.ndarray]:
    if matching(cells, ISO).all():
        try:
            return {None: np.asarray(cells.cast(pa.timestamp("us")))}
        except pa.ArrowInvalid:
            return {None: _moments(cells, ["ISO8601"])}
    parts = pc.extract_regex(cells, f"^{DATE}$")
    codes, days = _factorized(parts.field("date"))
    offset = _time_of_day(parts.field("time")) - _zone_offset(parts.field("zone"))
    numeric = days.filter(matching(days, r"\d\d?\W+\d\d?\W+\d+"))
    orders = [order] if order else _usual_orders(numeric)
    found: dict[str | None, np.ndarray] = {
        each: dates[codes] + offset for each, dates in _days(days, orders).items()
    }
    fewest = min(np.isnat(dates).sum() for dates in found.values())
    best = {each: dates for each, dates in found.items() if np.isnat(dates).sum() == fewest}
    first, *others = best.values()
    alike = others and all(np.array_equal(first, other, equal_nan=True) for other in others)
    return {None: first} if alike or not len(numeric) else best


def _usual_orders(numeric: pa.Array) -> list[str]:
    dotted = matching(numeric, r".*\..*").all()
    if dotted and not matching(numeric, r"\d+\. ?(?:1[3-9]|[23]\d).*").any():
        return ["dmy"]  # those who write 01.02.2024 put the day first
    return list(ORDERS) if matching(numeric, r"\d\d-\d\d-\d\d").all() else ["dmy", "mdy"]


def _days(days: pa.Array, orders: list[str]) -> dict[str, np.ndarray]:
    """The days in each order, which a month's name or a year of four digits in front overrules."""
    parts = pc.extract_regex(pc.ascii_lower(days), PARTS)
    codes, distinct = _factorized(pa.concat_arrays([parts.field(name) for name in "abc"]))
    words = distinct.to_pylist()
    traits = [
        (int(word), len(word)) if word.isdigit() else (MONTH_NUMBERS.get(word, 0), 0)
        for word in words
    ]
    values, digits = np.array(traits)[codes].T.reshape(2, 3, -1)
    evident = np.select([digits[0] == 4, digits[0] == 0, digits[1] == 0], [2, 1, 0], -1)
    places = np.array([[each.index(part) for part in "ymd"] for each in ORDERS])
    found = {}
    for order in orders:
        place = places[np.where(evident < 0, ORDERS.index(order), evident)].T
        year, month, day = np.take_along_axis(values, place, 0)
        year_digits, _, day_digits = np.take_along_axis(digits, place, 0)
        # A year of two digits is one of 1950 to 2049.
        year = np.where(year_digits == 2, 1950 + (year + 50) % 100, year)
        months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
        dates = months + (day - 1).astype("timedelta64[D]")
        real = (year_digits > 1) & (month >= 1) & (month <= 12) & (day_digits < 3)
        found[order] = np.where(real & (dates.astype(months.dtype) == months), dates, NO_DATE)
    return found


def _time_of_day(times: pa.Array) -> np.ndarray:
    codes, distinct = _factorized(times)
    written = pc.binary_length(distinct).to_numpy() > 0
    if not written.any():
        return np.zeros(len(times), "timedelta64[us]")
    moments = _moments(pc.replace_substring(distinct, " ", ""), TIMES)
    moments[~written] = np.datetime64(0, "us")  # a midnight
    return (moments - moments.astype("datetime64[D]"))[codes]


def _zone_offset(zones: pa.Array) -> np.ndarray:
    codes, distinct = _factorized(zones)
    minutes = []
    for zone in distinct.to_pylist():
        digits = "".join(filter(str.isdigit, zone)).ljust(4, "0")
        minutes.append((-1 if "-" in zone else 1) * (60 * int(digits[:2]) + int(digits[2:])))
    return np.array(minutes, "timedelta64[m]")[codes]


def _moments(texts: pa.Array, formats: list[str]) -> np.ndarray:
    """Each text read by the first format that fits it."""
    written, moments = np.asarray(texts), np.full(len(texts), NO_DATE)
    for each in formats:
        if (left := np.isnat(moments)).any():
            moments[left] = pd.to_datetime(written[left], format=each, errors="coerce", cache=False)
    return moments
