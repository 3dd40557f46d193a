"""Ways to measure distance. A metric turns a table into float64 points and measures them exactly.

Sums run over the columns from left to right, here and in the compiled code, so both round alike.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from knnlib.search.threads import blocks

Table: TypeAlias = np.ndarray | pd.DataFrame

COSINE_ZERO = 1e-12
# Between rows with no column in common: beyond any real distance, yet finite so that they tie.
INCOMPARABLE = 1e150


class Formula(IntEnum):
    """How differences in single columns add up to a distance."""

    EUCLIDEAN = 0
    MANHATTAN = 1
    CHEBYSHEV = 2
    MINKOWSKI = 3
    HAMMING = 4
    GOWER = 5
    NAN_EUCLIDEAN = 6


class Metric:
    """A distance between rows: ``fit`` it, ``encode`` tables, measure them, ``report`` the result.

    Attributes
    ----------
    formula : what the compiled code computes; None where it cannot.
    p : the power of a Minkowski distance.
    has_geometry : whether boxes and balls bound the distance, as the trees need.
    takes_text, takes_gaps : whether a table may hold categories, and missing cells.
    takes_singles : whether float32 rows are points as they are, with no encoding.
    resolution : measurements under this are reported as 0.
    weights, caps : each column's difference counts as ``min(difference * weight, cap)``.
    learns : whether a distance depends on the other training rows.
    """

    formula: Formula | None = None
    p = 1.0
    resolution = 0.0
    has_geometry = takes_text = takes_gaps = takes_singles = learns = False

    def fit(self, table: Table) -> None:
        """Learn what encoding needs from the training table."""
        self._set_width(table.shape[1])

    def _set_width(self, n_columns: int) -> None:
        self.weights, self.caps = np.ones(n_columns), np.full(n_columns, np.inf)

    def encode(self, table: Table) -> np.ndarray:
        """Return the table as float64 points."""
        return np.ascontiguousarray(table, dtype=np.float64)

    def pairwise(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Measure from every encoded query to every encoded point."""
        raise NotImplementedError

    def across(self, gaps: np.ndarray) -> np.ndarray:
        """Measure pairs of points, given their differences as rows, which may be overwritten."""
        return self.pairwise(np.zeros((1, gaps.shape[1])), gaps)[0]

    def report(self, measured: np.ndarray) -> np.ndarray:
        """Turn measurements into the distances that users see. Keeps their order."""
        return measured


class Minkowski(Metric):
    """Manhattan (p=1), Euclidean (p=2), Chebyshev (p=inf) and everything between."""

    has_geometry = True
    _unit = 1.0

    def __init__(self, p: float) -> None:
        self.p = float(p)
        self.formula, self._scipy_name = {
            1.0: (Formula.MANHATTAN, "cityblock"),
            2.0: (Formula.EUCLIDEAN, "euclidean"),
            np.inf: (Formula.CHEBYSHEV, "chebyshev"),
        }.get(self.p, (Formula.MINKOWSKI, ""))
        self.takes_singles = self.p == 2

    def fit(self, table: Table) -> None:
        super().fit(table)
        # Squares of very large or small numbers leave float64. A power of two rescales exactly.
        sample = np.asarray(table)[:: len(table) // max(16, min(256, 2**16 // table.shape[1])) + 1]
        size = float(max(sample.max(), -sample.min()))
        if size > 1e100 or 0 < size < 1e-100:
            self._unit = 2.0 ** np.floor(np.log2(size))

    def encode(self, table: Table) -> np.ndarray:
        points = np.ascontiguousarray(table, dtype=np.float64)
        return points if self._unit == 1 else points / self._unit

    def pairwise(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        if self._scipy_name:
            return cdist(queries, points, self._scipy_name)
        distances, n_columns = np.empty((len(queries), len(points))), points.shape[1]
        for part in blocks(len(points), 2**16 // n_columns + 1):
            for some in blocks(len(queries), 2**16 // points[part].size + 1):
                gaps = points[part] - queries[some, None]
                measured = self.across(gaps.reshape(-1, n_columns))
                distances[some, part] = measured.reshape(len(gaps), -1)
        return distances

    def across(self, gaps: np.ndarray) -> np.ndarray:
        if self._scipy_name:
            return super().across(gaps)
        # In units of each pair's largest difference, so that a high power cannot overflow.
        largest = Minkowski(np.inf).across(gaps)
        gaps /= np.where(largest > 0, largest, 1)[:, None]
        if self.p % 1 or self.p > 16:
            powers = np.power(np.abs(gaps, out=gaps), self.p, out=gaps)
        else:  # Multiplying is ten times as fast.
            powers = gaps * gaps
            for _ in range(int(self.p) - 2):
                powers *= gaps
        return largest * Minkowski(1).across(powers) ** (1 / self.p)

    def report(self, measured: np.ndarray) -> np.ndarray:
        return measured if self._unit == 1 else measured * self._unit


class Cosine(Minkowski):
    """One minus the cosine of the angle: half the squared distance between rows of length 1."""

    resolution = 2 * COSINE_ZERO**0.5

    def __init__(self) -> None:
        super().__init__(2)
        self.takes_singles = False

    def fit(self, table: Table) -> None:
        self._set_width(table.shape[1] + 1)

    def encode(self, table: Table) -> np.ndarray:
        rows = super().encode(table)
        squares = np.einsum("ij,ij->i", rows, rows)
        extreme = np.flatnonzero((squares < 1e-200) | (squares > 1e200))
        if len(extreme) and (odd := rows[extreme]).any():
            rows = rows.copy()
            rows[extreme] = odd = np.ldexp(odd, -np.frexp(np.abs(odd).max(axis=1))[1][:, None])
            squares[extreme] = np.einsum("ij,ij->i", odd, odd)
        # A row of zeros has no direction, so it gets its own, at right angles to every other.
        points = np.empty((len(rows), rows.shape[1] + 1))
        points[:, -1] = squares == 0
        np.divide(rows, np.sqrt(squares + points[:, -1])[:, None], out=points[:, :-1])
        return points

    def report(self, measured: np.ndarray) -> np.ndarray:
        distances = measured * measured / 2
        distances[distances < COSINE_ZERO] = 0
        return distances


class _Mixed(Metric):
    """A metric for tables in which some columns are categories, encoded as whole numbers."""

    takes_text = True

    def fit(self, table: Table) -> None:
        super().fit(table)
        self._categories: dict[int, pd.Index] = {}
        if isinstance(table, pd.DataFrame):
            for place, (_, column) in enumerate(table.items()):
                if column.dtype != np.float64:
                    self._categories[place] = pd.Index(column.dropna().unique(), dtype=object)

    def encode(self, table: Table) -> np.ndarray:
        if isinstance(table, np.ndarray) and not self._categories:
            return super().encode(table)
        points = np.empty(table.shape)
        for place, (name, column) in enumerate(pd.DataFrame(table).items()):
            if place in self._categories:
                codes, values = pd.factorize(column)
                known = self._categories[place].get_indexer(pd.Index(values, dtype=object))
                points[:, place] = np.append(known, np.nan)[codes]
            elif column.dtype == np.float64:
                points[:, place] = column
            else:
                try:
                    points[:, place] = pd.to_numeric(column.astype(object)).astype(float)
                except (TypeError, ValueError) as error:
                    raise ValueError(
                        f"Column {name!r} held numbers at fit, but now holds text: {error}."
                    ) from None
        return points


class Hamming(_Mixed):
    """The fraction of columns in which two rows differ."""

    formula = Formula.HAMMING

    def pairwise(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        return cdist(queries, points, "hamming")


class _SkipsGaps(_Mixed):
    """A mean over the columns that both rows have."""

    takes_gaps = True

    def fit(self, table: Table) -> None:
        super().fit(table)
        self.caps[list(self._categories)] = 1

    def _to_terms(self, gaps: np.ndarray, columns: int | slice) -> np.ndarray:
        """Turn differences, in place, into what they add to the total: 0 for a missing cell."""
        gaps *= self.weights[columns]
        (np.abs if self.p == 1 else np.square)(gaps, out=gaps)
        if (self.caps[columns] == 1).any():
            np.minimum(gaps, self.caps[columns], out=gaps)
        return np.fmax(gaps, 0, out=gaps)

    def _from_totals(self, totals: np.ndarray, shared: np.ndarray) -> np.ndarray:
        """Return the distances, given the totals and how many columns each is over."""
        raise NotImplementedError

    def pairwise(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        totals = np.zeros((len(queries), len(points)))
        gaps = np.empty_like(totals)
        for place in range(points.shape[1]):
            np.subtract(queries[:, place, None], points[:, place].copy(), out=gaps)
            totals += self._to_terms(gaps, place)
        shared = (queries == queries).astype(float) @ (points == points).astype(float).T
        return self._from_totals(totals, shared)

    def across(self, gaps: np.ndarray) -> np.ndarray:
        shared = (gaps == gaps) @ np.ones(gaps.shape[1], np.float32)
        terms = self._to_terms(gaps, slice(None))
        return self._from_totals(Minkowski(1).across(terms), shared)


def _mean(totals: np.ndarray, counts: np.ndarray, if_none: float) -> np.ndarray:
    return np.divide(totals, counts, out=np.full_like(totals, if_none), where=counts > 0)


class Gower(_SkipsGaps):
    """The mean of each number's difference over its training range, and 0 or 1 for a category."""

    formula = Formula.GOWER
    learns = True

    def fit(self, table: Table) -> None:
        super().fit(table)
        points = self.encode(table)
        ranges = np.fmax.reduce(points) - np.fmin.reduce(points)
        for place in np.flatnonzero(self.caps > 1).tolist():
            if ranges[place] > 0:
                self.weights[place] = 1 / ranges[place]
            else:  # With no range to compare with, a number can only match or differ.
                self._categories[place] = pd.Index(points[:, place]).dropna()[:1].astype(object)
                self.caps[place] = 1

    def _from_totals(self, totals: np.ndarray, shared: np.ndarray) -> np.ndarray:
        return _mean(totals, shared, if_none=1)


class NanEuclidean(_SkipsGaps):
    """Euclidean distance over the shared columns, scaled up to all. Categories differ by 1."""

    formula = Formula.NAN_EUCLIDEAN
    p = 2.0

    def _from_totals(self, totals: np.ndarray, shared: np.ndarray) -> np.ndarray:
        return np.sqrt(_mean(totals, shared, if_none=INCOMPARABLE**2) * len(self.weights))


class UserFunction(Metric):
    """Any function of two rows."""

    def __init__(self, function: Callable[[np.ndarray, np.ndarray], float]) -> None:
        self.function = function

    def pairwise(self, queries: np.ndarray, points: np.ndarray) -> np.ndarray:
        distances = cdist(queries, points, self.function)
        invalid = ~((distances >= 0) & (distances < np.inf))
        if invalid.any():
            raise ValueError(
                f"The metric function returned {distances[invalid][0]}. "
                "A distance must be a finite number, 0 or more."
            )
        return distances


METRICS: dict[str, Callable[[float], Metric]] = {
    "euclidean": lambda p: Minkowski(2),
    "manhattan": lambda p: Minkowski(1),
    "minkowski": Minkowski,
    "chebyshev": lambda p: Minkowski(np.inf),
    "cosine": lambda p: Cosine(),
    "hamming": lambda p: Hamming(),
    "gower": lambda p: Gower(),
    "nan_euclidean": lambda p: NanEuclidean(),
}


def make_metric(metric: Any, p: float = 2) -> Metric:
    """Return a new, unfitted metric from its name or from a function of two rows."""
    if callable(metric):
        return UserFunction(metric)
    if not isinstance(metric, str) or metric not in METRICS:
        raise ValueError(
            f"metric must be one of {', '.join(METRICS)}, or a function of two rows; "
            f"got {metric!r}."
        )
    return METRICS[metric](p)
