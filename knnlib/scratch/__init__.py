"""KNN in plain Python, written to be read. Start with ``core.py``.

Ties follow ``ties="first"``: the earlier row, then the class that sorts first.

>>> classify([[1, 1], [2, 1], [8, 9]], ["low", "low", "high"], [3, 2], k=3)
'low'
"""

from knnlib.scratch.core import classify, euclidean, find_neighbours, manhattan, vote
from knnlib.scratch.estimator import BruteForceKNN
from knnlib.scratch.groups import group_votes, k_nearest_neighbors

__all__ = [
    "BruteForceKNN",
    "classify",
    "euclidean",
    "find_neighbours",
    "group_votes",
    "k_nearest_neighbors",
    "manhattan",
    "vote",
]
