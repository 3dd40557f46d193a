"""What the classifier and the regressor have in common."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from knnlib.models.inputs import check_choice, check_count
from knnlib.models.neighbours import MetricChoice, NeighboursBase
from knnlib.models.vote import WEIGHTINGS, row_weights
from knnlib.search import TIE_RULES, Ballots, Metric, Neighbourhood
from knnlib.search.metrics import Table


class VotingBase(NeighboursBase):
    """An estimator whose neighbours vote on the answer."""

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: str = "uniform",
        ties: str = "share",
        metric: MetricChoice = "euclidean",
        p: float = 2,
        algorithm: str = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.ties = ties
        self.metric = metric
        self.p = p
        self.algorithm = algorithm
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _checked_k(self) -> int:
        """Check the settings that may change between fit and predict, and return k."""
        check_choice("weights", self.weights, WEIGHTINGS)
        check_choice("ties", self.ties, TIE_RULES)
        return check_count("n_neighbors", self.n_neighbors)

    def _read_training_rows(self, X: Any) -> tuple[Table, Metric]:
        self._checked_k()
        draws = self.ties == "random"
        self._seed = int(check_random_state(self.random_state).randint(2**31 - 1)) if draws else 0
        self._row_names = X.index if isinstance(X, pd.DataFrame) else None
        return super()._read_training_rows(X)

    def _ballots(self, near: Neighbourhood, k: int) -> Ballots:
        return near.ballots(k, self.ties, self._seed)

    def _answers_of(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Return the column of ``explain`` that holds these training rows' answers."""
        raise NotImplementedError

    def explain(self, row: Any) -> pd.DataFrame:
        """Show who voted on one row: a list, a Series, a dict or a table of one row.

        Returns
        -------
        DataFrame
            A line for each voter, nearest first, under its name in the training table: its
            ``distance``, its ``label`` or ``target``, its ``share`` of a whole vote after ties,
            and its ``weight`` in the result. The weights add up to 1.
        """
        k = self._checked_k()
        found: list[Ballots] = []

        def keep(near: Neighbourhood) -> tuple[np.ndarray]:
            found.append(self._ballots(near, k))
            return (found[0].rows,)

        self._search(self._as_one_row(row), k, keep)
        (ballots,) = found
        rows, whole = ballots.rows[0], np.ones(ballots.rows.shape)
        weights = row_weights(ballots, self.weights)
        ballot = np.arange(len(rows))
        if ballots.counts is not None:
            groups = self._index.groups
            ballot, rows = groups.rows_at(groups.point_of[rows], ballots.counts[0])
        voters = pd.DataFrame(
            {
                "distance": ballots.distances[0, ballot],
                **self._answers_of(rows),
                "share": (whole if ballots.shares is None else ballots.shares)[0, ballot],
                "weight": (whole if weights is None else weights)[0, ballot],
            },
            index=pd.Index(rows, name="row") if self._row_names is None else self._row_names[rows],
        )
        voters["weight"] /= voters["weight"].sum()
        order = np.lexsort([rows, voters["distance"].to_numpy(np.float32)])
        return voters.iloc[order].loc[lambda table: table["share"] > 0]

    def _as_one_row(self, row: Any) -> Any:
        names = getattr(self, "feature_names_in_", None)
        if isinstance(row, dict | pd.Series):
            row = pd.DataFrame([dict(row)])
            if names is not None and set(row.columns) == set(names):
                row = row[names]
        elif not isinstance(row, pd.DataFrame):
            row = pd.DataFrame(np.atleast_2d(np.array(row, dtype=object)))
            if names is not None and row.shape[1] == len(names):
                row.columns = names
        if len(row) != 1:
            raise ValueError(f"explain takes one row at a time, but got {len(row)}.")
        return row if names is not None else row.to_numpy()
