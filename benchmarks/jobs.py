"""Jobs of any size and kind, drawn at random, to find where knnlib is behind."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import neighbors

import knnlib
from benchmarks.timing import best_time, duration, geometric_mean, heading, require, row

SEED, COUNT = 2027, 400
# The most pairs of cells in a job, which keeps the peer under about a second.
MOST_WORK = {
    "euclidean": 1e10,
    "cosine": 3e9,
    "manhattan": 6e8,
    "chebyshev": 6e8,
    "hamming": 6e8,
    "minkowski": 3e7,
}
KINDS = ("normal", "clustered", "unscaled", "0 to 5", "yes or no")
METHODS = ("predict", "predict_proba", "kneighbors", "regress")


class Job(NamedTuple):
    rows: int
    columns: int
    queries: int
    k: int
    metric: str
    kind: str
    method: str
    weights: str
    is_frame: bool

    def __str__(self) -> str:
        size = f"{self.rows:,} × {self.columns:,}, {self.queries:,} queries, k={self.k}"
        return ", ".join([size, self.metric, self.kind, self.method])

    def table(self, rng: np.random.Generator) -> Any:
        shape = self.rows + self.queries, self.columns
        if self.kind in ("0 to 5", "yes or no"):
            table = rng.integers(6, size=shape)
            table = table if self.kind == "0 to 5" else (table == 0) * 1.0
        else:
            table = rng.normal(size=shape)
        if self.kind == "clustered":
            table += 5 * rng.normal(size=(20, self.columns))[rng.integers(20, size=len(table))]
        elif self.kind == "unscaled":
            table = np.exp(table) * np.geomspace(1, 1e4, self.columns)
        return pd.DataFrame(table) if self.is_frame else table


def drawn(rng: np.random.Generator) -> Iterator[Job]:
    """Sizes are spread evenly over their logarithms. Half of the jobs are Euclidean."""
    while True:
        sizes = np.exp(rng.uniform(np.log([100, 1, 1]), np.log([300_000, 2_000, 50_000])))
        rows, columns, queries = map(int, sizes)
        metric = str(rng.choice(["euclidean"] * 4 + list(MOST_WORK)))
        work = rows * queries * (columns + 20)
        if max(rows, queries) * columns <= 2e7 and work <= MOST_WORK[metric]:
            k = min(int(rng.choice([1, 5, 5, 15, 50, 200])), rows // 3)
            kinds = KINDS[-2:] if metric == "hamming" else KINDS
            words = (str(rng.choice(each)) for each in (kinds, METHODS, ("uniform", "distance")))
            yield Job(rows, columns, queries, k, metric, *words, rng.random() < 0.4)


def _race(job: Job, rng: np.random.Generator) -> tuple[float, float]:
    """Return knnlib's time and its lead, for fitting and then answering."""
    table = job.table(rng)
    X, queries = table[: job.rows], table[job.rows :]
    ours, theirs = knnlib.KNNClassifier, neighbors.KNeighborsClassifier
    y, method = rng.integers(rng.choice([2, 3, 30]), size=job.rows), job.method
    if method == "regress":
        ours, theirs = knnlib.KNNRegressor, neighbors.KNeighborsRegressor
        y, method = rng.normal(size=job.rows), "predict"
    settings = {"metric": job.metric, "weights": job.weights, "p": 2 + (job.metric == "minkowski")}

    def run(kind: Callable[..., Any], n_jobs: int | None = None) -> Any:
        model = kind(job.k, n_jobs=n_jobs, **settings).fit(X, y)
        getattr(model, method)(queries)
        return model

    run(ours)
    mine = best_time(partial(run, ours), 15, 0.15)
    peers = [best_time(partial(run, theirs, n_jobs), 15, 0.15) for n_jobs in (None, -1)]
    distances = [side.result.kneighbors(queries[:5])[0] for side in (mine, peers[0])]
    # Under cosine, scikit-learn puts two rows of zeros at distance 1, and knnlib at 0.
    has_direction = np.asarray(queries[:5]).any(axis=1) | (job.metric != "cosine")
    require(np.allclose(*(each[has_direction] for each in distances), atol=1e-4), str(job))
    return mine.seconds, min(peer.seconds for peer in peers) / mine.seconds


def any_job() -> None:
    """Hundreds of jobs drawn at random, through every method of the estimators."""
    rng = np.random.default_rng(SEED)
    races = {job: _race(job, rng) for job in list(islice(drawn(rng), COUNT))}
    heading(f"{COUNT} jobs at random", "Jobs", "How many", "Mean lead", "Behind", "Lowest lead")
    groups: dict[str, Callable[[Job], bool]] = {
        "All": lambda job: True,
        "Under 100 queries": lambda job: job.queries < 100,
        "More, with under 100 rows a neighbour": lambda job: (
            job.queries >= 100 and job.rows < 100 * job.k
        ),
        "The rest": lambda job: job.queries >= 100 and job.rows >= 100 * job.k,
    }
    for name, belongs in groups.items():
        leads = [lead for job, (_, lead) in races.items() if belongs(job)]
        behind = sum(lead < 1 for lead in leads)
        row(name, len(leads), f"{geometric_mean(leads):.1f}x", behind, f"{min(leads):.2f}x")
    heading("Those that lose the most time", "Job", "knnlib", "Lead")
    by_loss = sorted(races.items(), key=lambda race: race[1][0] * (race[1][1] - 1))
    for job, (seconds, lead) in by_loss[:8]:
        row(job, duration(seconds), f"{lead:.2f}x")
