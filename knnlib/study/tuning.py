"""Choosing the rulers, the distance, the vote, k and the threshold by cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from knnlib.models.scoring import Predictions
from knnlib.search.threads import run_all, thread_count, thread_pools
from knnlib.study.model import Settings
from knnlib.study.rulers import Ruler, place, plain_rulers
from knnlib.study.scores import best_threshold, common_class
from knnlib.study.splitting import FOLDS, deal, random_stream, sample, strata
from knnlib.study.stretching import Stretcher

KS = np.array([1, 2, 3, 4, 5, 7, 9, 12, 15, 20, 25, 32, 40, 50])
SCALINGS = {"plain": 0.0, "halfway": 0.5, "learned": 1.0}
METRICS = ("euclidean", "manhattan")
VOTES = ("uniform", "distance")
MOST_ROWS_COMPARED = 10_000
MOST_CELLS_COMPARED = 1_000_000
MOST_ROWS_VALIDATED = 30_000

Split = tuple[np.ndarray, np.ndarray]
Advance = Callable[[float], object]


@dataclass(frozen=True, eq=False)
class Tuning:
    """What `tune` chose and saw.

    Scores are skill: the share of the squared error of always answering the average (or the
    class shares) that the model removes. For amounts that is R², for classes the Brier skill.

    Attributes
    ----------
    settings : Settings
        The winner.
    scaling : {"plain", "halfway", "learned"}
        How far its rulers are stretched.
    trials : DataFrame
        A line for each scaling, metric and vote, with its best `k` and its `skill`.
    curve : DataFrame
        The winner's skill by k, as `chosen`, after that of plain scaling if it lost.
    rows : int
        How many rows the trials used.
    """

    settings: Settings
    scaling: str
    trials: pd.DataFrame
    curve: pd.DataFrame
    rows: int


def tune(
    training: pd.DataFrame, target: str, task: str, seed: int = 0, advance: Advance = float
) -> Tuning:
    """Choose the settings for predicting `target` from all the other columns.

    Rows with the same number in the index stay in one fold. `advance` is called with each
    share of the work as it is done.

    >>> table = pd.DataFrame({"signal": range(60), "noise": [7, 1, 4, 9, 2, 5] * 10})
    >>> tuning = tune(table.assign(y=table["signal"] ** 2), "y", "regression")
    >>> signal, noise = (sum(ruler.lengths) for ruler in tuning.settings.rulers)
    >>> tuning.scaling, signal > noise
    ('learned', True)
    """
    plain = plain_rulers(training.drop(columns=target))
    measuring = [ruler for ruler in plain if ruler.lengths]
    if not measuring:
        raise ValueError("Every feature is constant, so no row is nearer than another.")
    kinds, rng = strata(training[target], task), random_stream(seed, "tune")
    width = place(measuring, training[:1]).shape[1]
    size = min(MOST_ROWS_COMPARED, MOST_CELLS_COMPARED // width)
    compared = sample(kinds, size, rng, floor=size // (4 * (kinds.max() + 1)))
    table = training.iloc[compared]
    splits = folds(table, kinds[compared], rng)
    answers = as_matrix(table[target], task)

    stretcher = Stretcher(measuring, table, answers)
    learned = _learn_in_each_fold(stretcher, splits, seed, lambda: advance(0.4 / FOLDS))
    template = Settings(task, target, measuring, 1, METRICS[0], VOTES[0])
    curves, best, guesses = {}, (-np.inf, "", "", ""), np.empty(0)
    for scaling, trust in SCALINGS.items():
        points = [place(stretcher.stretched(lengths, trust), table) for lengths in learned]
        for metric, vote in product(METRICS, VOTES):
            trial = replace(template, metric=metric, weights=vote)
            curve, tried = validate(trial, points, table[target], splits)
            curves[scaling, metric, vote] = curve
            if curve.max() > best[0]:
                best, guesses = (curve.max(), scaling, metric, vote), tried
            advance(0.5 / (len(SCALINGS) * len(METRICS) * len(VOTES)))

    _, scaling, metric, vote = best
    rulers: list[Ruler] = stretcher.stretched(np.mean(learned, axis=0), SCALINGS[scaling])
    settings = replace(template, rulers=rulers, metric=metric, weights=vote)
    shown = {"plain": curves["plain", metric, vote]} if scaling != "plain" else {}
    shown["chosen"] = curves[scaling, metric, vote]
    if len(table) < len(training):
        # The best k and threshold depend on how many rows there are to search.
        table, splits = training, [one_fold(training, kinds, MOST_ROWS_VALIDATED, rng)]
        curve, guesses = validate(settings, [place(rulers, table)], table[target], splits)
        shown = {"chosen": curve}
    advance(0.1)
    settings = replace(settings, k=_best_k(shown["chosen"]))
    if task == "classification" and (common := common_class(training[target])) is not None:
        truth = table[target].iloc[np.concatenate([asked for _, asked in splits])].to_numpy()
        threshold = best_threshold(guesses, np.unique(table[target]), truth, common)
        settings = replace(settings, common=common, threshold=threshold)
    return Tuning(settings, scaling, _trials(curves), pd.DataFrame(shown), len(compared))


def folds(table: pd.DataFrame, kinds: np.ndarray, rng: np.random.Generator) -> list[Split]:
    """Return, for each fold, the positions of the rows to search and of the rows to predict."""
    fold_of = deal(table.index.to_numpy(), kinds, FOLDS, rng)
    return [
        (np.flatnonzero(fold_of != n), np.flatnonzero(fold_of == n)) for n in np.unique(fold_of)
    ]


def one_fold(table: pd.DataFrame, kinds: np.ndarray, most: int, rng: np.random.Generator) -> Split:
    """Return the first fold, with about `most` rows to predict at most."""
    known, asked = folds(table, kinds, rng)[0]
    return known, asked[sample(kinds[asked], most, rng)]


def as_matrix(answers: pd.Series, task: str) -> np.ndarray:
    """Return amounts as one column, or classes one-hot in sorted order."""
    if task == "regression":
        return answers.to_numpy(float)[:, None]
    places, classes = answers.factorize(sort=True)
    return places[:, None] == np.arange(len(classes))


def _learn_in_each_fold(
    stretcher: Stretcher, splits: Sequence[Split], seed: int, done: Callable[[], object]
) -> list[np.ndarray]:
    learned: dict[int, np.ndarray] = {}

    def learn(fold: int) -> None:
        learned[fold] = stretcher.learn(splits[fold][0], random_stream(seed, f"stretch {fold}"))
        done()

    # With one thread to a product, its rounding does not depend on the number of cores.
    with thread_pools().limit(limits=1, user_api="blas"):
        run_all(learn, range(len(splits)), thread_count(None))
    return [learned[fold] for fold in range(len(splits))]


def validate(
    settings: Settings, points: Sequence[np.ndarray], answers: pd.Series, splits: Sequence[Split]
) -> tuple[pd.Series, np.ndarray]:
    """Return the skill of each k, and the best k's predictions, fold after fold."""
    truth = as_matrix(answers, settings.task)
    ks = KS[: np.searchsorted(KS, min(len(known) for known, _ in splits), side="right")]
    guesses = np.concatenate(
        [
            guess(settings, placed[known], truth[known], placed[asked], ks)
            for placed, (known, asked) in zip(points, splits, strict=True)
        ]
    )
    asked_truth = truth[np.concatenate([asked for _, asked in splits])]
    scores = [skill(guesses[:, at], asked_truth) for at in range(len(ks))]
    curve = pd.Series(scores, pd.Index(ks, name="k"))
    return curve, guesses[:, curve.index.get_loc(_best_k(curve))].copy()


def guess(
    settings: Settings, points: np.ndarray, truth: np.ndarray, queries: np.ndarray, ks: np.ndarray
) -> np.ndarray:
    """Predict rows of `as_matrix` for every k from one search, as (queries, ks, columns)."""
    if settings.task == "regression":
        knn = settings.estimator().fit(points, truth[:, 0])
        return Predictions(knn, queries, ks).answers[..., None]
    knn = settings.estimator().fit(points, truth.argmax(axis=1))
    shares = np.zeros((len(queries), len(ks), truth.shape[1]))
    shares[..., knn.classes_] = Predictions(knn, queries, ks).shares
    return shares


def skill(guesses: np.ndarray, truth: np.ndarray) -> float:
    """Return the share of the squared error of the average answer that the guesses remove."""
    spread = np.square(truth - truth.mean(axis=0)).sum()
    return round(float(1 - np.square(guesses - truth).sum() / spread), 6) if spread else 0.0


def _best_k(curve: pd.Series) -> int:
    return int(curve[::-1].idxmax())


def _trials(curves: dict[Any, pd.Series]) -> pd.DataFrame:
    lines = [(*trial, _best_k(curve), curve.max()) for trial, curve in curves.items()]
    return pd.DataFrame(lines, columns=["scaling", "metric", "weights", "k", "skill"])
