"""Rounded copies of points, and proven bounds on how far a rough distance can be from the truth.

With u the unit roundoff, each rounded coordinate is within a relative u of the true one. So a
rounded point is within u|x| of x, and by the triangle inequality the distance D between a query
q and a point x moves by at most u(|q| + |x|) <= u(2|q| + D). The bound needs only the query's
own length: an outlier among the training rows blurs nobody else's neighbours.
"""

from functools import cached_property
from typing import Any

import numpy as np

from knnlib.search.metrics import Formula, Metric
from knnlib.search.neighbourhood import TOLERANCE
from knnlib.search.threads import blocks

ROUNDOFF = 2.0**-24
# Squares of clipped coordinates stay inside float32. Clipping never lengthens a distance, so a
# lower bound on the clipped distance holds for the true one.
CLIP = 1e15
# Under this, float32 totals lose their relative precision.
UNDERFLOW = 1e-32
# The length of a packed point, in its own steps. Every coordinate then fits in 16 bits, and every
# dot product in 32. The product of two steps must not underflow.
STEPS = 32_000
FINEST_STEP = 2.0**-63


class Frame:
    """A centre and a unit in which most points are near the origin, where floats are finest."""

    def __init__(self, points: np.ndarray, metric: Metric) -> None:
        sample = np.sort(points[:: len(points) // 64 + 1], axis=0)
        places = np.array([[1], [4], [7]]) * np.count_nonzero(sample == sample, axis=0) // 8
        low, self.centre, high = np.nan_to_num(np.take_along_axis(sample, places, axis=0))
        self.unit = 1.0
        if metric.has_geometry:
            spread = (high - low).max() or (sample[-1] - sample[0]).max()
            self.unit = float(np.ldexp(1.0, np.frexp(spread)[1]))
        self.scale = metric.weights / self.unit

    def place(self, points: np.ndarray, dtype: Any = np.float32) -> np.ndarray:
        """Return the points in this frame."""
        with np.errstate(over="ignore"):
            moved = points - self.centre
            moved *= self.scale
        return moved.clip(-CLIP, CLIP, out=moved).astype(dtype, copy=False)


class Unmoved(Frame):
    """The points' own centre and unit, in which they need no copy."""

    def __init__(self, n_columns: int) -> None:
        self.centre, self.unit, self.scale = np.zeros(n_columns), 1.0, np.ones(n_columns)


class DirectError:
    """The error of a total of differences raised to a power, on placed points.

    Summing n columns adds a relative error of nu at most, and rounding the power another 128u.
    """

    def __init__(self, metric: Metric, frame: Frame, dtype: Any = np.float32) -> None:
        n_columns = len(frame.centre)
        self.power = metric.p if metric.p < np.inf else 1.0
        self.relative = (n_columns + 128) * ROUNDOFF
        self._resolution = metric.resolution / frame.unit
        # Categories are compared, not measured: rounding can only make two of them match.
        self._blur = 2 * np.finfo(dtype).eps * (metric.caps == np.inf).astype(dtype)
        self._unit = frame.unit
        if metric.formula == Formula.HAMMING:
            self._blur[:], self._unit = 0, 1 / n_columns
        elif metric.formula == Formula.NAN_EUCLIDEAN:
            self._unit = n_columns**0.5

    def reach(self, near: np.ndarray) -> np.ndarray:
        """Return the part of each query's error that depends on where it lies."""
        return np.einsum("ij,j->i", np.fmax(np.abs(near), 0), self._blur).astype(np.float64)

    def allowance(self, reach: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Return a stretch and slacks that lift a k-th total clear of the error, and offsets.

        Too little costs a second search, and too much a longer list. Neither changes an answer.
        """
        margin = 1e-3 if self.power > 1 else 0.0
        stretch = ((1 + margin) * (1 + 3 * self.relative)) ** self.power
        error = (3 * reach + self._resolution) * (1e3 ** (1 - 1 / self.power))
        with np.errstate(over="ignore"):
            return stretch, error**self.power + 4 * UNDERFLOW, np.zeros(len(reach))

    def margins(self, reach: np.ndarray) -> np.ndarray | None:
        """Return a further allowance in proportion to the total's root, if one is needed."""
        return None

    def floor(self, totals: np.ndarray, reach: np.ndarray) -> np.ndarray:
        """Bound from below the distance of any point whose rough total is this or more."""
        rough = np.maximum(totals.astype(np.float64) - UNDERFLOW, 0) ** (1 / self.power)
        return np.maximum(rough * (1 - self.relative) - reach, 0) * self._unit

    def exact_unit(self, queries: np.ndarray, reach: np.ndarray, limits: np.ndarray) -> float:
        """Return 0, unless the totals up to these limits have no error at all.

        Then a total's root times this unit is, to the last bit, what measuring would give.
        """
        return 0.0


class ProductError(DirectError):
    """The error of |q|² + |x|² - 2q·x on placed points.

    In any order of summing it is at most g(|q| + |x|)² <= g(2|q| + D)², with g = (n + 12)u for
    n columns, if |x|² is summed in float64 (before or after x is rounded) or added last.
    Where the columns are summed in runs, n is a run's length plus the number of runs.
    Solving D² + g(2|q| + D)² >= rough for D gives the floor.
    """

    def __init__(
        self,
        metric: Metric,
        frame: Frame,
        points: np.ndarray,
        roundoff: float = ROUNDOFF,
        n_terms: int | None = None,
    ) -> None:
        super().__init__(metric, frame)
        self._g = 1.01 * ((n_terms or len(frame.centre)) + 12) * roundoff
        self._points = points

    def reach(self, near: np.ndarray) -> np.ndarray:
        """Return |q|², which the totals leave out."""
        return np.einsum("ij,ij->i", near, near, dtype=np.float64)

    def allowance(self, reach: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        stretch = 1 + max(4 * self._g, 8 * TOLERANCE)
        return stretch, 8 * self._g * reach + self._resolution**2 + 4 * UNDERFLOW, reach

    def floor(self, totals: np.ndarray, reach: np.ndarray) -> np.ndarray:
        rough = np.maximum(totals.astype(np.float64) - UNDERFLOW, 0)
        error = self._g * (2 * np.sqrt(reach) + np.sqrt(rough)) ** 2
        return np.sqrt(np.maximum(rough - error, 0)) * self._unit

    @cached_property
    def points_are_whole(self) -> bool:
        step = 2**15 // self._points.shape[1] + 1
        return all(are_whole(self._points[part]) for part in blocks(len(self._points), step))

    def exact_unit(self, queries: np.ndarray, reach: np.ndarray, limits: np.ndarray) -> float:
        # Sums of whole numbers under 2²⁴ are not rounded, and none exceeds (2|q| + D)².
        small = 2 * np.sqrt(reach.max()) + np.sqrt(limits.max()) < 2**11 / self._unit
        return self._unit if small and are_whole(queries) and self.points_are_whole else 0.0


class PackedError(ProductError):
    """The same on points rounded to 16-bit whole numbers, whose dot products are exact.

    A point's step is its length over ``STEPS``, or up to twice that where whole numbers must stay
    exact. Each coordinate moves by half a step at most, so the point moves by e|x|, with
    e = √n / (2 STEPS), and a distance by e(2|q| + D). Only a last few sums round in float32.
    """

    def __init__(self, metric: Metric, frame: Frame, points: np.ndarray) -> None:
        super().__init__(metric, frame, points)
        root = len(frame.centre) ** 0.5
        self._g = 13 * ROUNDOFF
        self._e = 1.01 * root / (2 * STEPS) * (1 + self.points_are_whole)
        self._finest = root * FINEST_STEP
        # The k-th total is wrong too, but by far less than the bound: errors cancel over columns.
        self._room = self._e * (1 + 3 / root)

    def reach(self, near: np.ndarray) -> np.ndarray:
        """Return |q|², given packed rows."""
        return near[:, -1].astype(np.float64)

    def allowance(self, reach: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        stretch, slacks, offsets = super().allowance(reach)
        return stretch * (1 + self._room) ** 2, slacks + 4 * self._room**2 * reach, offsets

    def margins(self, reach: np.ndarray) -> np.ndarray:
        # Never 0, since a list with fewer than k points has a k-th total of infinity.
        return 4 * self._room * (1 + self._room) * np.sqrt(reach) + UNDERFLOW

    def floor(self, totals: np.ndarray, reach: np.ndarray) -> np.ndarray:
        moved = (2 * self._e * np.sqrt(reach) / (1 - self._e) + self._finest) * self._unit
        return np.maximum(super().floor(totals, reach) - moved, 0) / (1 + self._e)


class GappyProductError(ProductError):
    """The same as a mean over the columns that both rows have, which takes three terms a column."""

    def __init__(self, metric: Metric, frame: Frame, points: np.ndarray) -> None:
        super().__init__(metric, frame, points)
        self._g *= 3

    def reach(self, near: np.ndarray) -> np.ndarray:
        """Return the largest square, which no mean of some of the squares can exceed."""
        return np.abs(near).max(axis=1).astype(np.float64) ** 2

    def allowance(self, reach: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        return *super().allowance(reach)[:2], np.zeros(len(reach))

    exact_unit = DirectError.exact_unit


def are_whole(values: np.ndarray) -> bool:
    """Say whether all of these are whole numbers."""
    return all((np.rint(part) == part).all() for part in (values[:1], values))
