"""How well a model does as k grows."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from knnlib.plots.style import INK, canvas, class_look, literal


def error_curve(
    result: Any, *, ylabel: str | None = None, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw error against k, and ring the best k.

    ``result`` is what `choose_k` returns, or a DataFrame of scores indexed by k, higher being
    better, such as its ``scores``. Each column is a line. The ring is on ``validation``, or
    else on the last column. Error is 1 minus the score, or for scikit-learn's negated losses
    (``scoring="neg_..."``) the loss itself.

    >>> scores = pd.DataFrame({"train": [1, 0.9], "validation": [0.7, 0.8]}, index=[1, 3])
    >>> error_curve(scores).lines[1].get_ydata().round(2).tolist()
    [0.3, 0.2]
    """
    scores = _scores(result)
    if (scores.max() <= 0).all() and (scores.min() < 0).any():
        errors, measure = -scores, "Error"
    elif (scores.max() <= 1 + 1e-9).all():
        errors, measure = 1 - scores, "Error (1 − score)"
    else:
        raise ValueError(
            "Some scores are above 1, so 1 minus the score is no error. Give shares, not "
            "percentages, or draw the numbers as they are with score_curve."
        )
    return _draw(errors, _best_k(result, scores), ylabel or measure, canvas(ax, title))


def score_curve(
    result: Any, *, ylabel: str = "Score", title: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the scores themselves against k: otherwise the same as `error_curve`.

    >>> scores = pd.DataFrame({"train": [1, 0.9], "validation": [0.7, 0.8]}, index=[1, 3])
    >>> score_curve(scores, ylabel="F1").get_legend().get_texts()[-1].get_text()
    'best: k = 3'
    """
    scores = _scores(result)
    return _draw(scores, _best_k(result, scores), ylabel, canvas(ax, title))


def _scores(result: Any) -> pd.DataFrame:
    scores = result if isinstance(result, pd.DataFrame) else getattr(result, "scores", None)
    if not isinstance(scores, pd.DataFrame) or scores.empty or scores.index.dtype.kind not in "iu":
        raise ValueError("Give the result of choose_k, or a DataFrame of scores indexed by k.")
    if scores.index.min() < 1:
        raise ValueError("The scores must be indexed by k, from 1 up. Try scores.set_index('k').")
    return scores.sort_index().astype(float)


def _judged(scores: pd.DataFrame) -> pd.Series:
    return scores["validation"] if "validation" in scores else scores.iloc[:, -1]


def _best_k(result: Any, scores: pd.DataFrame) -> int:
    if not isinstance(result, pd.DataFrame):
        return result.best_k
    judged = _judged(scores)
    return judged.index[np.isclose(judged, judged.max(), rtol=1e-9, atol=0)].max()


def _draw(curves: pd.DataFrame, best_k: int, ylabel: str, ax: Axes) -> Axes:
    key = []
    for number, (name, curve) in enumerate(curves.items()):
        colour, marker = class_look(number)
        dashes = "--" if name == "train" else "-"
        look = {"color": colour, "marker": marker, "ms": 4, "markevery": 1 + len(curve) // 60}
        key += ax.plot(curve.index, curve.to_numpy(), ls=dashes, label=literal(name), **look)  # type: ignore[arg-type]
    best = _judged(curves).loc[best_k]
    key += ax.plot(best_k, best, "o", ms=13, mfc="none", mec=INK, label=f"best: k = {best_k}")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.set(xlabel="k (number of neighbours)", ylabel=literal(ylabel))
    ax.legend(key, [str(line.get_label()) for line in key], labelspacing=0.7)
    return ax
