"""``kneighbors``, fit plus query: against the fastest peer, and between knnlib's algorithms."""

from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks import peers
from benchmarks.shapes import HEADLINE, VARIED, Shape, drawn
from benchmarks.timing import best_time, duration, geometric_mean, heading, require, row, versus
from knnlib.search.metrics import COSINE_ZERO


class Race(NamedTuple):
    shape: Shape
    peer: str
    ratio: float


def _is_hopeless(
    search: peers.Search, shape: Shape, X: np.ndarray, queries: np.ndarray, best: float
) -> bool:
    """Project a peer's time from two small batches, to spare minutes of a tree in 784 columns."""
    few, more = (
        peers.timed(search, X, queries[:count], shape.k, shape.metric, repeats=1).seconds
        for count in (len(queries) // 100, len(queries) // 25)
    )
    return few + (more - few) * 33 > max(5 * best, 5)


def _race(shape: Shape) -> Race:
    X, queries = shape.make()
    job = X, queries, shape.k, shape.metric
    peers.ours(*job)  # Compiling is timed on its own.
    ours = best_time(partial(peers.ours, *job))
    times: dict[str, float] = {}
    for name, search in peers.able_to(shape.metric, shape.columns).items():
        asked = X if queries is None else queries
        if times and _is_hopeless(search, shape, X, asked, min(times.values())):
            continue
        times[name], (distances, _) = peers.timed(search, *job)
        # faiss works in float32 throughout, so it is held only to being close.
        error = np.abs(distances - ours.result[0])
        if shape.metric == "cosine":  # knnlib calls the smallest cosine distances 0.
            error = (error - (1e-6 if name == "faiss" else COSINE_ZERO)).clip(0)
        elif name == "faiss":  # Its products lose half of float32's digits, relative to a length.
            error = (error - 1e-3 * np.linalg.norm(asked, axis=1, keepdims=True)).clip(0)
        error /= ours.result[0].mean()
        require(
            error.mean() < 0.01 if name == "faiss" else error.max() < 1e-6, f"{name} on {shape}"
        )
    fastest = min(times, key=times.__getitem__)
    others = ", ".join(f"{name} {duration(t)}" for name, t in times.items() if name != fastest)
    ratio = times[fastest] / ours.seconds
    row(
        shape,
        duration(ours.seconds),
        f"{fastest} {duration(times[fastest])}",
        f"{ratio:.1f}x",
        others,
    )
    return Race(shape, fastest, ratio)


def _races(title: str, shapes: list[Shape]) -> list[Race]:
    heading(title, "Rows × columns", "knnlib", "Fastest peer", "Lead", "Other peers")
    races = [_race(shape) for shape in shapes]
    row("Geometric mean", "", "", f"{geometric_mean(race.ratio for race in races):.1f}x", "")
    print("\nBLAS kernels:", peers.blas_kernels())
    return races


def headline() -> list[Race]:
    """The six headline shapes against the fastest peer."""
    return _races("Search, k=10", HEADLINE)


def varied() -> list[Race]:
    """Other sizes, values of k and kinds of data against the fastest peer."""
    return _races("Search on varied data", VARIED)


def untuned() -> list[Race]:
    """Shapes drawn at random against the fastest peer."""
    return _races("Search on shapes drawn at random", drawn(seed=2028))


def algorithms() -> None:
    """Whether "auto" picks the quicker algorithm, and the ball tree against scikit-learn's."""
    heading("Algorithms", "Rows × columns", "auto", "kd_tree", "brute", "auto over the best")
    for shape in HEADLINE + VARIED:
        job = (*shape.make(), shape.k, shape.metric)
        names = ["auto"] + ["kd_tree"] * (shape.columns < 500) + ["brute"]
        times = {name: best_time(partial(peers.ours, *job, name), 7).seconds for name in names}
        best = min(times[name] for name in names[1:])
        cells = [
            duration(times[name]) if name in times else "" for name in ("auto", "kd_tree", "brute")
        ]
        row(shape, *cells, f"{times['auto'] / best:.2f}")
    heading("Ball tree", "Rows × columns", "knnlib", "scikit-learn", "Lead")
    for shape in (Shape(100_000, 3, 20_000), Shape(30_000, 20, 3_000, kind="clustered")):
        job = (*shape.make(), shape.k, shape.metric)
        ours, theirs = (
            best_time(partial(search, *job, "ball_tree"))
            for search in (peers.ours, peers.scikit_learn)
        )
        require(np.array_equal(ours.result[1], theirs.result[1]), f"ball tree on {shape}")
        versus(str(shape), ours, theirs)
