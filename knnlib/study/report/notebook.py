"""report.ipynb. It reads every name from the folder, so none of the file's text is in it."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from knnlib.study.result import Study

OPENING = """\
# The study, step by step

This notebook repeats the study behind `report.html`, from the rows kept in this folder. Choose
**Run > Run All Cells**, then change whatever you like. Nothing here alters the saved model."""

LOAD = """\
import pandas as pd

from knnlib import load_study, plots
from knnlib.study import Model, tune

plots.use_style()
study = load_study(".")
target, task, seed = (study.results[key] for key in ("target", "task", "seed"))
print(study)"""

ROWS = """\
## The rows

These are the training rows, already cleaned. Rows that every split keeps together, such as copies
or one customer's rows, share a number at the left. To try other features, shorten the list. To
bring back a column that was left out, run `knnlib study` on your file again with `--keep`."""

FEATURES = """\
features = study.results["features"]
training = study.model.training[[*features, target]]
training.head()"""

CHOICES = """\
## Choosing the settings

Cross-validation on the training rows tries each way of scaling the columns, measuring distance
and voting. Skill is 0 for always guessing the average, and 1 for no error at all."""

TUNE = """\
tuning = tune(training, target, task, seed)
tuning.trials.sort_values("skill", ascending=False).round(3)"""

CURVE = """\
plots.score_curve(tuning.curve, ylabel="Skill", title=f"k = {tuning.settings.k} does best")
plots.show("Cross-validated skill for each k, with the best k ringed.")"""

TEST = """\
## The test

Unchanged, this gives the report's scores. To overrule a setting, name it in `replace`, as in
`replace(tuning.settings, k=9)`. Judge your changes by the skill above: a score that you raise by
trying again and again on the held-out rows is no longer an honest one."""

PREDICT = """\
from dataclasses import replace

model = Model(replace(tuning.settings), training)
actual = study.held_out[target]
predicted = model.predict(study.held_out)["prediction"]"""

SCORE = """\
from knnlib.study.scores import Judge

metrics = Judge(training[target], actual, task, seed).metrics(predicted.to_numpy())
print("Now:          ", metrics)
print("In the report:", study.results["metrics"])
study.scores.round(3)"""

CONFUSION = """\
plots.confusion_matrix(actual, predicted, title="Right answers lie on the diagonal")
plots.show("The held-out rows, counted by actual and by predicted class.")"""

MIX_UPS = """\
pairs = actual.to_frame("actual").assign(predicted=predicted.to_numpy())
pairs[pairs["actual"] != pairs["predicted"]].value_counts().head(10)"""

RESIDUALS = """\
from matplotlib import pyplot as plt

plt.scatter(predicted, actual.to_numpy() - predicted.to_numpy(), s=12, alpha=0.5)
plt.axhline(0, color=plots.INK, linewidth=1)
plt.gca().set(title="Errors on the held-out rows", xlabel="Predicted", ylabel="Actual − predicted")
plots.show("The error of each held-out row against its prediction.")"""

WHY = """\
## Why that prediction?

Pick any held-out row and see who voted. For new rows, call `study.predict("new-rows.csv")`."""

EXPLAIN = """\
row = study.held_out.iloc[[0]]
voters, votes = model.neighbours(row)
display(row, model.predict(row), pd.concat([voters, votes], axis=1).head(20))"""


def write_notebook(study: Study) -> str:
    """Return the notebook for a study, not yet run."""
    n_classes = len(study.results["classes"])
    errors = RESIDUALS if not n_classes else CONFUSION if n_classes <= 20 else MIX_UPS
    sections = [
        (OPENING, LOAD),
        (ROWS, FEATURES),
        (CHOICES, TUNE, CURVE),
        (TEST, PREDICT, SCORE, errors),
        (WHY, EXPLAIN),
    ]
    # Plain JSON, because importing nbformat takes longer than a small study does.
    cells: list[dict[str, Any]] = []
    unrun: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
    for text, *code in sections:
        cells += [
            {"cell_type": "markdown", "source": text},
            *({**unrun, "source": c} for c in code),
        ]
    notebook = {
        "cells": [{"id": f"cell-{n}", "metadata": {}, **cell} for n, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "knnlib": {"as_written": _fingerprint(cell["source"] for cell in cells)},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1) + "\n"


def is_edited(path: Path) -> bool:
    """Whether someone has changed the text or the code of a study's notebook."""
    try:
        notebook = json.loads(path.read_bytes())
        sources = ("".join(cell["source"]) for cell in notebook["cells"])
        return bool(_fingerprint(sources) != notebook["metadata"]["knnlib"]["as_written"])
    except (ValueError, KeyError, TypeError):
        return True


def _fingerprint(sources: Iterable[str]) -> str:
    return hashlib.sha256("".join(sources).encode("utf-8")).hexdigest()
