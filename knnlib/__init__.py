"""Exact k-nearest neighbours, with one answer whatever the order of the rows."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knnlib import datasets, exercises, plots, scratch
    from knnlib.models.classifier import KNNClassifier
    from knnlib.models.neighbours import NearestNeighbors
    from knnlib.models.regressor import KNNRegressor
    from knnlib.models.selection import choose_k

__version__ = "0.1.0"

__all__ = [
    "ClusterPrototypes",
    "CondensedNN",
    "EditedNN",
    "ItemRecommender",
    "KNNClassifier",
    "KNNImputer",
    "KNNRegressor",
    "LocalOutlierFactor",
    "NearestNeighbors",
    "ReducedNN",
    "choose_k",
    "datasets",
    "exercises",
    "load_study",
    "plots",
    "read_table",
    "run_study",
    "scratch",
]

# Names load on first use, so nobody waits for a library that they do not need.
_HOMES = {
    "ClusterPrototypes": "models.reducers",
    "CondensedNN": "models.reducers",
    "EditedNN": "models.reducers",
    "ItemRecommender": "models.recommender",
    "KNNClassifier": "models.classifier",
    "KNNImputer": "models.imputer",
    "KNNRegressor": "models.regressor",
    "LocalOutlierFactor": "models.outliers",
    "NearestNeighbors": "models.neighbours",
    "ReducedNN": "models.reducers",
    "choose_k": "models.selection",
    "load_study": "study",
    "read_table": "tables",
    "run_study": "study",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"knnlib.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"knnlib.{name}")
    raise AttributeError(f"module 'knnlib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
