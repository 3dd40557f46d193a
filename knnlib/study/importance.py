"""Which columns the model leans on, found on the training rows."""

import numpy as np
import pandas as pd

from knnlib.study.model import Model
from knnlib.study.rulers import place
from knnlib.study.splitting import random_stream, sample, strata
from knnlib.study.tuning import MOST_ROWS_COMPARED, as_matrix, folds, guess, skill

MOST_COLUMNS_SHUFFLED = 30
ROWS_ASKED = 1_000
MOST_CELLS = 400_000


def column_weights(model: Model) -> dict[str, float]:
    """Return how far each feature spreads the rows, as a share of the widest; 0 if unused."""
    rows = model.training[:: 1 + len(model.training) // MOST_ROWS_COMPARED]
    variances = dict.fromkeys(rows.columns.drop(model.settings.target), 0.0)
    for ruler in model.settings.rulers:
        variances[ruler.column] += ruler.place(rows).var(axis=0).sum()
    widest = max(variances.values()) or 1.0
    return {name: round(float(np.sqrt(each / widest)), 3) for name, each in variances.items()}


def shuffle_losses(model: Model, weights: dict[str, float], seed: int) -> dict[str, float]:
    """Return the skill lost in cross-validation when a column is shuffled, the largest first."""
    settings, rng = model.settings, random_stream(seed, "shuffle")
    used = sorted((name for name in weights if weights[name]), key=lambda name: -weights[name])
    one_row = model.training[:1]
    owners = np.array([each.column for each in settings.rulers for _ in each.place(one_row)[0]])
    kinds = strata(model.training[settings.target], settings.task)
    size = min(MOST_ROWS_COMPARED, MOST_CELLS // len(owners))
    chosen = sample(kinds, size, rng, floor=size // 50)
    table = model.training.iloc[chosen]
    points, truth = place(settings.rulers, table), as_matrix(table[settings.target], settings.task)
    shuffled = [None, *used[:MOST_COLUMNS_SHUFFLED]]

    guesses, answered = np.zeros((len(shuffled), *truth.shape)), np.zeros(len(table), bool)
    for known, asked in folds(table, kinds[chosen], rng):
        donors = points[rng.choice(known, len(asked))]
        queries = np.vstack([np.where(owners == name, donors, points[asked]) for name in shuffled])
        k = np.array([min(settings.k, len(known))])
        found = guess(settings, points[known], truth[known], queries, k)
        guesses[:, asked] = found.reshape(len(shuffled), len(asked), -1)
        answered[asked] = True
        if answered.sum() >= ROWS_ASKED:
            break
    intact, *damaged = (skill(each[answered], truth[answered]) for each in guesses)
    losses = pd.Series(intact - np.array(damaged), shuffled[1:]).round(4) + 0.0
    return losses.sort_values(ascending=False, kind="stable").to_dict()
