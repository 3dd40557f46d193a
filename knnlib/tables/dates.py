"""From a column of text to dates."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knnlib.tables.spellings import DATE

ORDERS = {"dmy": "%d %m {year}", "mdy": "%m %d {year}", "ymd": "%y %m %d"}
UNMISTAKABLE = ["%Y %m %d"] + [
    f"{day_and_month} {year}"
    for day_and_month in ("%d %b", "%d %B", "%b %d", "%B %d")
    for year in ("%y", "%Y")
]
TIMES = ["%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S%p", "%I:%M%p", "%I:%M:%S.%f%p"]


def readings(cells: pd.Series, order: str | None) -> dict[str | None, pd.Series]:
    """The best ways to read a column, by order of day and month. NaT marks what is no date.

    The only key is None where the order makes no difference.
    """
    codes, distinct = cells.factorize()
    return {
        each: dates.reindex(range(len(distinct))).take(codes).set_axis(cells.index)
        for each, dates in _readings(pd.Series(distinct), order).items()
    }


def _readings(cells: pd.Series, order: str | None) -> dict[str | None, pd.Series]:
    if cells.str.match(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:\d\d[:.\d]*$)").all():
        dates = pd.to_datetime(cells, format="ISO8601", errors="coerce")
        return {None: dates.dt.as_unit("us")}
    cells = cells[cells.str.fullmatch(DATE)]
    parts = pc.extract_regex(pa.array(cells), f"^{DATE}$")
    days, times, zones = (
        pc.struct_field(parts, name).to_pandas().set_axis(cells.index)
        for name in ("date", "time", "zone")
    )
    offset = _time_of_day(times) - _zone_offset(zones)
    numeric = days[days.str.fullmatch(r"\d\d?\W+\d\d?\W+\d+")]
    if numeric.empty:
        return {None: _days(days, UNMISTAKABLE) + offset}
    found: dict[str | None, pd.Series] = {}
    for each in [order] if order else _usual_orders(numeric):
        formats = [ORDERS[each].format(year=year) for year in ("%y", "%Y")]
        found[each] = _days(days, formats + UNMISTAKABLE) + offset
    most = max(dates.count() for dates in found.values())
    best = {each: dates for each, dates in found.items() if dates.count() == most}
    first, *others = best.values()
    return {None: first} if others and all(map(first.equals, others)) else best


def _usual_orders(numeric: pd.Series) -> list[str]:
    if (
        numeric.str.contains(r"\.").all()
        and not numeric.str.match(r"\d+\. ?(?:1[3-9]|[23]\d)").any()
    ):
        return ["dmy"]  # those who write 01.02.2024 put the day first
    return list(ORDERS) if numeric.str.fullmatch(r"\d\d-\d\d-\d\d").all() else ["dmy", "mdy"]


def _days(days: pd.Series, formats: list[str]) -> pd.Series:
    codes, distinct = days.factorize()
    words = pd.Series(distinct).str.lower().str.replace(r"(\d)(?:st|nd|rd|th)", r"\1", regex=True)
    words = (
        words.str.findall(r"\d+|[a-z]+").map(" ".join).astype("str").str.replace("sept ", "sep ")
    )
    dates = _first_fit(words, formats)
    # A year of two digits is one of 1950 to 2049.
    too_late = (dates.dt.year >= 2050) & ~words.str.contains(r"\d{4}")
    dates = dates.mask(too_late, dates - pd.DateOffset(years=100))
    return dates.take(codes).set_axis(days.index)


def _time_of_day(times: pd.Series) -> pd.Series:
    codes, distinct = times.replace("", "0:00").str.replace(" ", "").factorize()
    moments = _first_fit(pd.Series(distinct), TIMES)
    return (moments - moments.dt.normalize()).take(codes).set_axis(times.index)


def _zone_offset(zones: pd.Series) -> pd.Series:
    minutes = {}
    for zone in zones.unique():
        digits = "".join(filter(str.isdigit, zone)).ljust(4, "0")
        minutes[zone] = (-1 if "-" in zone else 1) * (60 * int(digits[:2]) + int(digits[2:]))
    return pd.to_timedelta(zones.map(minutes).astype("int64"), unit="min").dt.as_unit("us")


def _first_fit(texts: pd.Series, formats: list[str]) -> pd.Series:
    moments = pd.Series(pd.NaT, index=texts.index, dtype="datetime64[us]")
    for each in formats:
        if moments.hasnans:
            fits = pd.to_datetime(texts[moments.isna()], format=each, errors="coerce")
            moments = moments.fillna(fits.dt.as_unit("us"))
    return moments
