"""Exact neighbours and their shares of the vote. Nothing here knows about labels."""

from knnlib.search.duplicates import Groups, content_order, group_rows
from knnlib.search.index import ALGORITHMS, Index
from knnlib.search.metrics import METRICS, Metric, make_metric
from knnlib.search.neighbourhood import TIE_RULES, TOLERANCE, Ballots, Neighbourhood

__all__ = [
    "ALGORITHMS",
    "METRICS",
    "TIE_RULES",
    "TOLERANCE",
    "Ballots",
    "Groups",
    "Index",
    "Metric",
    "Neighbourhood",
    "compile_cache_folder",
    "content_order",
    "group_rows",
    "make_metric",
]


def compile_cache_folder() -> str | None:
    """Return the folder that keeps compiled kernels, or None if there is nowhere to write."""
    from knnlib.search.compiled.jit import cache_folder

    return cache_folder()
