"""Ways to shrink a training set. Each has ``fit_resample(X, y)``, as in imbalanced-learn."""

from knnlib.models.reducers.condensed import CondensedNN
from knnlib.models.reducers.edited import EditedNN
from knnlib.models.reducers.prototypes import ClusterPrototypes
from knnlib.models.reducers.reduced import ReducedNN

__all__ = ["ClusterPrototypes", "CondensedNN", "EditedNN", "ReducedNN"]
