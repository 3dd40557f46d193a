"""The tables that searches are timed on."""

from typing import NamedTuple

import numpy as np


class Shape(NamedTuple):
    rows: int
    columns: int
    queries: int  # 0 is a search of the training rows among themselves.
    k: int = 10
    kind: str = "normal"
    metric: str = "euclidean"

    def __str__(self) -> str:
        notes = [f"{self.queries:,} queries" if self.queries else "self-search"]
        notes += [f"k={self.k}"] * (self.k != 10)
        notes += [word for word in self[4:] if word not in ("normal", "euclidean")]
        return ", ".join([f"{self.rows:,} × {self.columns:,}", *notes])

    def make(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Return the training rows and the queries."""
        rng, size = np.random.default_rng(self.rows), (self.rows + self.queries, self.columns)
        table = rng.normal(size=size)
        if self.kind == "clustered":
            table += 10 * rng.normal(size=(40, self.columns))[rng.integers(40, size=len(table))]
        elif self.kind == "skewed":
            table = np.exp(1.5 * table)
        elif self.kind == "unscaled":
            table *= np.geomspace(1, 1e4, self.columns)
        elif self.kind == "integer":
            table = rng.integers(10, size=size).astype(float)
        X, queries = table[: self.rows], table[self.rows :]
        if self.kind == "sorted":
            X = X[X[:, 0].argsort()]
        return X, queries if self.queries else None


HEADLINE = [
    Shape(500_000, 3, 200_000),
    Shape(100_000, 8, 20_000),
    Shape(50_000, 16, 10_000),
    Shape(50_000, 64, 5_000),
    Shape(30_000, 784, 2_000),
    Shape(50_000, 32, 2_000, metric="manhattan"),
]

VARIED = [
    Shape(1_000_000, 2, 100_000, k=1),
    Shape(40_000, 2, 40_000, k=5),
    Shape(200_000, 2, 50_000, k=100, kind="clustered"),
    Shape(300_000, 4, 0, k=5),
    Shape(150_000, 3, 60_000, kind="sorted"),
    Shape(100_000, 5, 30_000, k=20, kind="skewed"),
    Shape(80_000, 6, 20_000, kind="integer"),
    Shape(60_000, 24, 5_000, k=25, kind="integer"),
    Shape(120_000, 12, 8_000, k=100),
    Shape(90_000, 20, 10_000, k=15, kind="clustered"),
    Shape(70_000, 30, 7_000, k=3, kind="unscaled"),
    Shape(25_000, 48, 0, k=30, kind="skewed"),
    Shape(40_000, 100, 4_000, k=1, kind="sorted"),
    Shape(60_000, 128, 3_000, k=50, metric="cosine"),
    Shape(20_000, 384, 0, k=5, kind="clustered", metric="cosine"),
    Shape(15_000, 1_000, 1_500, k=100),
    Shape(60_000, 10, 6_000, k=7, metric="chebyshev"),
    Shape(200_000, 40, 200, k=10),
]


def drawn(seed: int, count: int = 14) -> list[Shape]:
    """Return shapes at random, which nobody can have tuned for."""
    rng, shapes = np.random.default_rng(seed), []
    for _ in range(count):
        columns, k = (int(np.exp(rng.uniform(*np.log(span)))) for span in ((2, 1001), (1, 101)))
        rows = int(round(rng.uniform(1, 4) * 100_000 / columns**0.4, -3))
        queries = 0 if rng.random() < 0.15 else rows // int(rng.integers(3, 20))
        kind = str(rng.choice(["normal", "clustered", "skewed", "sorted", "integer", "unscaled"]))
        metric = "cosine" if rng.random() < 0.2 else "euclidean"
        rows = rows if queries else min(rows, 20_000)  # The peers' self-search takes minutes.
        shapes.append(Shape(rows, columns, queries, k, kind, metric))
    return shapes
