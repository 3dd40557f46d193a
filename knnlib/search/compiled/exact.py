"""Measuring shortlisted points in float64, rounding as ``Metric.pairwise`` does."""

from typing import Any

import numpy as np

from knnlib.search.compiled.jit import helper, kernel
from knnlib.search.compiled.lists import place_in, total_in
from knnlib.search.metrics import INCOMPARABLE, Formula


@helper
def _euclidean(query: Any, points: Any, listed: Any, length: int, distances: Any) -> None:
    """Measure four points at a time, because each addition must wait for the one before it."""
    for i in range(0, length, 4):
        i1, i2, i3 = min(i + 1, length - 1), min(i + 2, length - 1), min(i + 3, length - 1)
        r0, r1 = np.uint64(listed[i]), np.uint64(listed[i1])
        r2, r3 = np.uint64(listed[i2]), np.uint64(listed[i3])
        a = b = c = d = 0.0
        for j in range(np.uint64(len(query))):
            a += (query[j] - points[r0, j]) ** 2
            b += (query[j] - points[r1, j]) ** 2
            c += (query[j] - points[r2, j]) ** 2
            d += (query[j] - points[r3, j]) ** 2
        distances[i], distances[i1] = np.sqrt(a), np.sqrt(b)
        distances[i2], distances[i3] = np.sqrt(c), np.sqrt(d)


@helper
def _distance(formula: Any, p: Any, weights: Any, caps: Any, a: Any, b: Any) -> float:
    total, n_columns = 0.0, len(a)
    if formula == Formula.MANHATTAN:
        for j in range(n_columns):
            total += abs(a[j] - b[j])
        return total
    if formula == Formula.HAMMING:
        for j in range(n_columns):
            total += a[j] != b[j]
        return total / n_columns
    if formula in (Formula.CHEBYSHEV, Formula.MINKOWSKI):
        largest = 0.0
        for j in range(n_columns):
            largest = max(largest, abs(a[j] - b[j]))
        if formula == Formula.CHEBYSHEV or largest == 0:
            return largest
        for j in range(n_columns):
            total += (abs(a[j] - b[j]) / largest) ** p
        return largest * total ** (1 / p)
    shared = 0
    for j in range(n_columns):
        gap = abs(a[j] - b[j])
        if gap == gap:
            term = min(gap * weights[j], caps[j])
            total += term if formula == Formula.GOWER else term * term
            shared += 1
    if formula == Formula.GOWER:
        return total / shared if shared else 1.0
    return np.sqrt((total / shared if shared else INCOMPARABLE * INCOMPARABLE) * n_columns)


@kernel
def measure(
    metric: Any,
    points: Any,
    order: Any,
    queries: Any,
    keys: Any,
    lengths: Any,
    found: Any,
    distances: Any,
) -> None:
    """Fill ``found`` and ``distances`` with each query's shortlisted points, nearest first."""
    formula, p, weights, caps, exact_unit = metric
    for query in range(len(queries)):
        length = lengths[query]
        for i in range(found.shape[1]):
            found[query, i] = order[place_in(keys[query, i])] if i < length else 0
            distances[query, i] = np.inf
        if exact_unit:
            for i in range(length):
                distances[query, i] = np.sqrt(np.float64(total_in(keys[query, i]))) * exact_unit
        elif formula == Formula.EUCLIDEAN:
            _euclidean(queries[query], points, found[query], length, distances[query])
        else:
            for i in range(length):
                distances[query, i] = _distance(
                    formula, p, weights, caps, queries[query], points[found[query, i]]
                )
        for i in range(1, length):
            point, distance = found[query, i], distances[query, i]
            while i and distances[query, i - 1] > distance:
                found[query, i], distances[query, i] = found[query, i - 1], distances[query, i - 1]
                i -= 1
            found[query, i], distances[query, i] = point, distance
