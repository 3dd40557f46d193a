"""Slips that a learner can make in any exercise: the right idea, in the wrong form."""

from numbers import Real
from typing import Any

import numpy as np

from knnlib.exercises.values import plain, same


def slip(expected: Any, given: Any, tolerance: float) -> tuple[str, str] | None:
    """Name the slip that turned ``expected`` into a wrong ``given``, with a nudge, if one did.

    >>> slip([0.25, 1], [25, 100], 1e-6)[0], slip(2 / 3, 0.67, 1e-6)[0], slip(0.25, 7, 1e-6)
    ('A percentage', 'Rounded too far', None)
    >>> slip([1, 2], [[1, 2]], 1e-6)
    """
    wanted, got = _numbers(plain(expected)), _numbers(plain(given))
    if not wanted.size or wanted.shape != got.shape or not np.isfinite(wanted).all():
        return None
    if same(wanted, got, tolerance):  # The numbers are right, so the fault is in their layout.
        return None
    are_shares = ((wanted >= 0) & (wanted <= 1)).all() and (wanted % 1).any()
    if are_shares and same(wanted, got / 100, tolerance):
        return "A percentage", "Right idea. Give it as a share, between 0 and 1."
    is_close = np.allclose(got, wanted, rtol=0.05)
    if is_close and any(same(wanted.round(places), got, 1e-9) for places in range(6)):
        return "Rounded too far", "Very nearly. Keep more decimal places, or do not round at all."
    return None


def _numbers(value: Any) -> np.ndarray:
    """Lay out the items of a plain value in a row, with NaN for any that is not a number."""
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, list):
        return np.concatenate([np.empty(0), *map(_numbers, value)])
    return np.array([value if isinstance(value, Real) else np.nan], dtype=float)
