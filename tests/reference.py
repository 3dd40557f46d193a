"""The rules of "one question, one answer", written slowly and plainly, to hold the library to."""

import math
from collections import Counter

import numpy as np
import pandas as pd

TOLERANCE = 1e-9


def distances_to(X, query, metric="euclidean", p=2):
    X, query = np.asarray(X, float), np.asarray(query, float)
    gaps = np.abs(X - query)
    if metric == "cosine":
        lengths = np.linalg.norm(X, axis=1) * np.linalg.norm(query)
        found = 1 - (X @ query) / np.where(lengths > 0, lengths, 1)
        found[~X.any(axis=1) & ~query.any()] = 0
        return np.where(found < 1e-12, 0, found)
    if metric == "hamming":
        return (gaps > 0).mean(axis=1)
    if metric == "gower":
        ranges = (pd.DataFrame(X).max() - pd.DataFrame(X).min()).to_numpy()
        terms = np.where(ranges > 0, gaps / np.where(ranges > 0, ranges, 1), np.sign(gaps))
        return pd.DataFrame(terms).mean(axis=1).fillna(1).to_numpy()
    if metric == "nan_euclidean":
        return np.sqrt(pd.DataFrame(gaps**2).mean(axis=1).fillna(1e300).to_numpy() * X.shape[1])
    power = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf, "minkowski": p}[metric]
    return np.linalg.norm(gaps, ord=power, axis=1)


def split_at_kth(distances, k, without=None):
    rows = [row for row in np.argsort(distances, kind="stable") if row != without]
    kth = distances[rows[k - 1]]
    nearer = [row for row in rows if distances[row] < kth * (1 - TOLERANCE)]
    tied = sorted(row for row in rows if abs(distances[row] - kth) <= kth * TOLERANCE)
    return nearer, tied


def nearest_rows(distances, k, without=None):
    nearer, tied = split_at_kth(distances, k, without)
    levels = []
    for row in nearer:
        if levels and math.isclose(distances[row], distances[levels[-1][-1]], rel_tol=TOLERANCE):
            levels[-1].append(row)
        else:
            levels.append([row])
    return [row for level in [*levels, tied] for row in sorted(level)][:k]


def weights_of(distances, k, ties="share", weights="uniform", without=None):
    nearer, tied = split_at_kth(distances, k, without)
    seats = k - len(nearer)
    votes = dict.fromkeys(nearer, 1.0)
    if ties == "first":
        votes |= dict.fromkeys(tied[:seats], 1.0)
    else:
        votes |= dict.fromkeys(tied, 1.0 if ties == "all" else seats / len(tied))
    if weights == "distance":
        exact = {row: share for row, share in votes.items() if distances[row] == 0}
        votes = exact or {row: share / distances[row] for row, share in votes.items()}
    return {row: share / sum(votes.values()) for row, share in votes.items()}


def classify(distances, y, votes, ties="share", without=None):
    """Return the winner, and the probability of each class in sorted order."""
    shares = {c: sum(w for row, w in votes.items() if y[row] == c) for c in sorted(set(y))}
    level = [c for c in shares if shares[c] >= max(shares.values()) * (1 - TOLERANCE)]
    if ties != "first":
        nearest = {c: min(distances[row] for row in votes if y[row] == c) for c in level}
        level = [c for c in level if nearest[c] <= min(nearest.values()) * (1 + TOLERANCE)]
        sizes = Counter(label for row, label in enumerate(y) if row != without)
        level = [max(level, key=sizes.get)]
    return level[0], list(shares.values())


def average(y, votes, kind="mean"):
    if kind == "mean":
        return sum(weight * y[row] for row, weight in votes.items())
    ordered, so_far = sorted(votes, key=lambda row: y[row]), 0
    for place, row in enumerate(ordered):
        so_far += votes[row]
        if math.isclose(so_far, 0.5, rel_tol=TOLERANCE):
            return (y[row] + y[ordered[place + 1]]) / 2
        if so_far > 0.5:
            return y[row]
