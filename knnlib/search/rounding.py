"""Float32 copies of points, and proven bounds on how far a rough distance can be from the truth.

With u the unit roundoff, each rounded coordinate is within a relative u of the true one. So a
rounded point is within u|x| of x, and by the triangle inequality the distance D between a query
q and a point x moves by at most u(|q| + |x|) <= u(2|q| + D). The bound needs only the query's
own length: an outlier among the training rows blurs nobody else's neighbours.
"""

import numpy as np

ROUNDOFF = 2.0**-24
# Squares of clipped coordinates stay inside float32. Clipping never lengthens a distance, so a
# lower bound on the clipped distance holds for the true one.
CLIP = 1e15


class Frame:
    """A centre and a unit in which most points are near the origin, where float32 is finest."""

    def __init__(self, points: np.ndarray) -> None:
        sample = np.sort(points[:: len(points) // 64 + 1], axis=0)
        low, self.centre, high = sample[np.array([1, 4, 7]) * len(sample) // 8]
        spread = (high - low).max() or (sample[-1] - sample[0]).max()
        self.unit = float(np.ldexp(1.0, np.frexp(spread)[1]))

    def place(self, points: np.ndarray) -> np.ndarray:
        """Return the points in this frame, as float32."""
        with np.errstate(over="ignore"):
            moved = (points - self.centre) / self.unit
        return moved.clip(-CLIP, CLIP, out=moved).astype(np.float32)


def product_floor(rough_square: np.ndarray, length: np.ndarray, n_columns: int) -> np.ndarray:
    """Bound from below a distance whose square came out of |q|² + |x|² - 2q·x as this or more.

    In any order of summing, that formula errs by at most g(|q| + |x|)² <= g(2|q| + D)², with
    g = 2(n + 4)u for n columns. Solving D² + g(2|q| + D)² >= rough for D gives the bound.
    """
    g = 2 * (n_columns + 4) * ROUNDOFF
    rough = np.maximum(rough_square - 1e-30, 0)  # Tiny products underflow.
    return np.sqrt(np.maximum(rough - g * (2 * length + np.sqrt(rough)) ** 2, 0))
