"""Each library's exact search, from float64 arrays to distances and rows, on every core."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial, wraps
from multiprocessing import get_context

import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn import neighbors
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_info

import knnlib
from benchmarks.timing import Timed, best_time

Found = tuple[np.ndarray, np.ndarray]
Search = Callable[[np.ndarray, np.ndarray | None, int, str], Found]

_POWERS = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}


def ours(
    X: np.ndarray, queries: np.ndarray | None, k: int, metric: str, algorithm: str = "auto"
) -> Found:
    return knnlib.NearestNeighbors(k, metric=metric, algorithm=algorithm).fit(X).kneighbors(queries)


def scikit_learn(
    X: np.ndarray, queries: np.ndarray | None, k: int, metric: str, algorithm: str = "auto"
) -> Found:
    model = neighbors.NearestNeighbors(n_neighbors=k, metric=metric, algorithm=algorithm, n_jobs=-1)
    return model.fit(X).kneighbors(queries)


def _completed(search: Callable[[np.ndarray, np.ndarray, int, str], Found]) -> Search:
    """Give a bare search cosine distances and self-search, as its users would."""

    @wraps(search)
    def complete(X: np.ndarray, queries: np.ndarray | None, k: int, metric: str) -> Found:
        if metric == "cosine":
            unit_queries = None if queries is None else normalize(queries)
            chords, rows = complete(normalize(X), unit_queries, k, "euclidean")
            return chords**2 / 2, rows
        own = queries is None
        distances, rows = search(X, X if queries is None else queries, k + own, metric)
        return distances.reshape(-1, k + own)[:, own:], rows.reshape(-1, k + own)[:, own:]

    return complete


@_completed
def _scipy(X: np.ndarray, queries: np.ndarray, k: int, metric: str) -> Found:
    return cKDTree(X).query(queries, k, p=_POWERS[metric], workers=-1)


@_completed
def _pykdtree(X: np.ndarray, queries: np.ndarray, k: int, metric: str) -> Found:
    return KDTree(X).query(queries, k)


@_completed
def _faiss(X: np.ndarray, queries: np.ndarray, k: int, metric: str) -> Found:
    import faiss

    codes = {
        "euclidean": faiss.METRIC_L2,
        "manhattan": faiss.METRIC_L1,
        "chebyshev": faiss.METRIC_Linf,
    }
    index = faiss.IndexFlat(X.shape[1], codes[metric])
    index.add(X.astype(np.float32))
    distances, rows = index.search(queries.astype(np.float32), k)
    return np.sqrt(np.maximum(distances, 0)) if metric == "euclidean" else distances, rows


def _kernels() -> list[str]:
    return sorted({pool["architecture"] for pool in threadpool_info() if "architecture" in pool})


def _load_faiss() -> None:
    # Its own OpenBLAS is old, and runs SSE code, four times slower, on a processor that it does
    # not know. NumPy's names the right kernels.
    if kernels := _kernels():
        os.environ["OPENBLAS_CORETYPE"] = kernels[0]
    import faiss  # noqa: F401


@cache
def _process_for_faiss() -> ProcessPoolExecutor:
    # It shares an OpenMP library with scikit-learn, whose scan gets one core once faiss is loaded.
    return ProcessPoolExecutor(1, get_context("spawn"), _load_faiss)


def blas_kernels() -> str:
    """Name the kernels that the peers multiply with. Two names mean that one peer is held back."""
    return ", ".join(_process_for_faiss().submit(_kernels).result()) or "unknown"


def timed(search: Search, *job: object, repeats: int = 5) -> Timed:
    """Return a search's best time, and its answer."""
    work = partial(search, *job)
    if search is _faiss:
        return _process_for_faiss().submit(best_time, work, repeats).result()
    return best_time(work, repeats)


def able_to(metric: str, n_columns: int) -> dict[str, Search]:
    """Return the peers that can do this search, the likely fastest first."""
    scans: dict[str, Search] = {"faiss": _faiss, "scikit-learn": scikit_learn}
    trees = {"cKDTree": _scipy}
    if metric in ("euclidean", "cosine") and n_columns < 128:
        trees = {"pykdtree": _pykdtree} | trees
    return trees | scans if n_columns < 10 else scans | trees
