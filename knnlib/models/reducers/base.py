"""What every reducer has in common."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.utils import Tags
from sklearn.utils import _safe_indexing as take_rows


class Reducer(OneToOneFeatureMixin, BaseEstimator):
    """An estimator whose ``fit`` chooses the rows to keep, as ``sample_indices_``."""

    sample_indices_: np.ndarray

    def fit(self, X: Any, y: Any) -> Self:
        raise NotImplementedError

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Fit, and return the smaller X and y. pandas objects keep their index and dtypes."""
        self.fit(X, y)
        return take_rows(X, self.sample_indices_), take_rows(y, self.sample_indices_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = getattr(self, "metric", None) in ("gower", "nan_euclidean")
        return tags
