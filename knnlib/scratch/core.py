"""The whole method: measure, keep the k nearest, vote."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Any

Row = Sequence[float]
Distance = Callable[[Row, Row], float]


def euclidean(a: Row, b: Row) -> float:
    """Return the length of the straight line from ``a`` to ``b``.

    >>> euclidean([2, 6], [5, 10])
    5.0
    """
    return math.sqrt(sum(gap * gap for gap in _gaps(a, b)))


def manhattan(a: Row, b: Row) -> float:
    """Return the length of the walk from ``a`` to ``b`` along the grid lines.

    >>> manhattan([2, 6], [5, 10])
    7.0
    """
    return sum(abs(gap) for gap in _gaps(a, b))


def find_neighbours(rows: Any, query: Row, k: int, distance: Distance = euclidean) -> list[int]:
    """Return the positions of the ``k`` rows nearest to the query, nearest first.

    Where rows tie for the last place, the earlier ones get in.

    >>> find_neighbours([[9], [0.1], [0.3]], [0.2], k=1)
    [1]
    """
    distances = [distance(row, query) for row in each_row(rows)]
    if not isinstance(k, Integral) or not 1 <= k <= len(distances):
        raise ValueError(
            f"k must be a whole number from 1 to the number of rows, {len(distances)}, not {k!r}."
        )
    for position, value in enumerate(distances):
        if not math.isfinite(value):
            raise ValueError(
                f"Row {position} or the query holds a missing (NaN) or infinite value. "
                "Fill it in or leave the row out."
            )
    # To a computer 0.3 - 0.2 is a little less than 0.2 - 0.1. Do not let that settle a tie.
    edge = sorted(distances)[k - 1]
    levelled = [edge if math.isclose(value, edge) else value for value in distances]
    return sorted(range(len(levelled)), key=lambda position: levelled[position])[:k]


def vote(labels: Iterable[Any]) -> Any:
    """Return the most common label or, in a level vote, the one of those that sorts first.

    >>> vote(["wasp", "bee", "wasp"]), vote(["wasp", "bee"])
    ('wasp', 'bee')
    """
    counts = Counter(labels)
    return max(sorted(counts), key=lambda label: counts[label])


def classify(rows: Any, labels: Iterable[Any], query: Row, k: int = 5) -> Any:
    """Return the label that most of the ``k`` rows nearest to the query have.

    >>> classify([[1], [2], [9]], ["low", "low", "high"], [8], k=1)
    'high'
    """
    labels = one_for_each(rows, labels)
    return vote(labels[position] for position in find_neighbours(rows, query, k))


def each_row(table: Any) -> Iterable[Row]:
    """Return the rows of a list, an array or a DataFrame (whose own loop gives column names)."""
    return table.to_numpy().tolist() if hasattr(table, "columns") else table


def one_for_each(rows: Any, labels: Any) -> list[Any]:
    """Return the labels as a list, once sure that every row has one."""
    labels = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    if len(labels) != len(rows):
        raise ValueError(f"There are {len(rows)} rows but {len(labels)} labels. Give one a row.")
    for position, label in enumerate(labels):
        # Only a missing value, such as NaN, is not plainly equal to itself.
        if label is None or str(label == label) != "True":
            raise ValueError(f"Row {position} has no label. Fill it in or leave the row out.")
    return labels


def _gaps(a: Row, b: Row) -> list[float]:
    try:
        return [float(x) - float(y) for x, y in zip(a, b, strict=True)]
    except (TypeError, ValueError):
        raise ValueError(
            f"A distance needs two equally long rows of numbers, not {a!r} and {b!r}."
        ) from None
