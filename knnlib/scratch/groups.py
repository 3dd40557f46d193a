"""KNN on a dict that maps each group's name to its points."""

import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Any

from knnlib.scratch.core import Row, each_row, find_neighbours, vote


def group_votes(data: Mapping[Any, Any], predict: Row, k: int = 3) -> Counter[Any]:
    """Count how many of the ``k`` points nearest to ``predict`` each group has.

    >>> group_votes({"k": [[1, 2], [2, 3]], "r": [[6, 5], [7, 7]]}, [5, 7])
    Counter({'r': 2, 'k': 1})
    """
    members = [(group, point) for group, points in data.items() for point in each_row(points)]
    nearest = find_neighbours([point for _, point in members], predict, k)
    return Counter(members[position][0] for position in nearest)


def k_nearest_neighbors(data: Mapping[Any, Any], predict: Row, k: int = 3) -> Any:
    """Return the group that wins the vote. Warn if every voter could back a different group.

    >>> data = {"k": [[1, 2], [2, 3], [3, 1]], "r": [[6, 5], [7, 7], [8, 6]]}
    >>> k_nearest_neighbors(data, [5, 7])
    'r'
    """
    votes = group_votes(data, predict, k)
    if k <= len(data):
        warnings.warn(
            f"k={k} is not more than the {len(data)} groups, so no group may get two votes.",
            stacklevel=2,
        )
    return vote(votes.elements())
