"""Tables on which rounding, ties or overflow could mislead a shortlist."""

import numpy as np

TABLES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "survey": lambda rng, shape: rng.integers(0, 4, shape) * 0.1,
    "skewed": lambda rng, shape: rng.lognormal(0, 4, shape),
    "shifted": lambda rng, shape: rng.normal(size=shape) + 1.7e9,
    "far clusters": lambda rng, shape: (
        rng.normal(size=shape) + 1e9 * (rng.random((shape[0], 1)) < 0.5)
    ),
    "outliers": lambda rng, shape: (
        rng.normal(size=shape) * np.where(rng.random(shape) < 0.01, 1e40, 1)
    ),
    "tiny": lambda rng, shape: rng.normal(size=shape) * 1e-60,
    "whole": lambda rng, shape: rng.integers(-3, 4, shape) + 1e12,
    "whole, near float32's limit": lambda rng, shape: (
        rng.integers(0, 3, shape) + rng.choice([0, 200, 900, 5000], (shape[0], 1)) * 1.0
    ),
    "whole but for a few": lambda rng, shape: (
        rng.integers(0, 3, shape) + 1e-8 * (rng.random(shape) < 0.002)
    ),
    "sparse": lambda rng, shape: (rng.random(shape) < 0.1) * 1.0,
}
