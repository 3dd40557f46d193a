"""The study from beginning to end."""

import os
import platform
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from knnlib import __version__, datasets
from knnlib.progress import progress
from knnlib.search.threads import blocks
from knnlib.study import folder
from knnlib.study.cleaning import Cleaned, clean, kind_of
from knnlib.study.codes import describe_codes
from knnlib.study.entities import find_entities
from knnlib.study.importance import column_weights, shuffle_losses
from knnlib.study.missing import named_codes, spare_target
from knnlib.study.model import Model
from knnlib.study.result import Study
from knnlib.study.rivals import MOST_ROWS, rival_predictions
from knnlib.study.scores import Judge
from knnlib.study.screening import screen
from knnlib.study.source import Source, as_file, sha256_of
from knnlib.study.splitting import repeats_are_copies, set_aside
from knnlib.study.tuning import Tuning, tune
from knnlib.study.verdict import verdict
from knnlib.tables import find_column, read_table, schema_of
from knnlib.tables.messages import listed, shown
from knnlib.tables.names import several

Columns = str | int | Iterable[str | int]

LIBRARIES = ("numpy", "pandas", "scikit-learn", "scipy")


@dataclass(frozen=True)
class Choices:
    """What the user asked for, with every column under its own name."""

    target: str
    task: str | None
    keep: list[str]
    drop: list[str]
    group: str | None
    real: list[float]
    named_codes: dict[str, list[float]]


def run_study(
    source: Source | None = None,
    target: str | int | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    seed: int = 0,
    task: str | None = None,
    keep: Columns = (),
    drop: Columns = (),
    group: str | int | None = None,
    real: float | Iterable[float] = (),
    **reading: Any,
) -> Study:
    """Find out how well KNN predicts one column of a table from the others.

    Parameters
    ----------
    source : str, path or DataFrame, optional
        The table. By default, the course's loan table.
    target : str or int
        The column to predict, by name or by number from 1.
    out : str or path, optional
        A folder for the report and the model. Without it, nothing is written.
    seed : int, default=0
        Settles the split and every other random step.
    task : {"classification", "regression"}, optional
        By default, told from the target.
    keep, drop : str, int or a list of them
        Columns to use, or to leave out, whatever the study makes of them.
    group : str or int, optional
        A column, such as one of customers, whose equal values must stay on one side of every
        split. By default, an identifier that recurs.
    real : float or list of float
        Numbers, such as -999, that are real values and not codes for "no value".
    **reading
        Options of `read_table`, such as `sep` and `sheet`. Here `missing` also takes
        "COLUMN=NUMBER".

    Examples
    --------
    >>> study = run_study(datasets.path("penguins"), "species", drop="year")
    >>> study.results["verdict"]["headline"]
    "KNN predicts 'species' well."
    """
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"The seed must be a whole number, 0 or more; got {seed!r}.")
    if source is None:
        source = datasets.path("universal_bank")
        target = "Personal Loan" if target is None else target
    destination = None if out is None else Path(out).expanduser()
    if destination is not None:
        folder.check_destination(destination, source)
    real = [float(value) for value in several(real)]
    if not np.isfinite(real).all():
        raise ValueError(f"--real takes finite numbers; got {listed(real)}.")
    with progress(description="Reading", total=100) as bar, as_file(source) as path:
        bar.bar_format = "{desc:<22}{percentage:3.0f}% |{bar}| {elapsed}"
        bar.miniters = 0
        table = read_table(path, **reading)
        origin = {"sha256": sha256_of(path), "rows": len(table), "seed": int(seed)}
        if target is None:
            raise ValueError(f"Name the column to predict with --target: {listed(list(table))}.")

        def column(name: str | int) -> str:
            # A DataFrame's columns may be named 0, 1, 2: then a number is a name.
            is_label = isinstance(source, pd.DataFrame) and name in source.columns
            return find_column(table, str(name) if is_label else name)

        spare_target(table, column(target), path, reading)
        choices = Choices(
            target=column(target),
            task=task,
            keep=[column(name) for name in several(keep)],
            drop=[column(name) for name in several(drop)],
            group=None if group is None else column(group),
            real=real,
            named_codes=named_codes(table, reading),
        )
        study, predicted = _study(table, choices, origin, bar)
        if destination is not None:
            # Only a report needs matplotlib, which is slow to load.
            from knnlib.study.report import report_files

            _stage(bar, "Writing the report", 5)
            folder.save(study, report_files(study, predicted, path.name), destination)
    return study


def _stage(bar: tqdm, name: str, share_just_done: float) -> None:
    bar.set_description_str(name, refresh=False)
    bar.update(share_just_done)


def _study(
    table: pd.DataFrame, choices: Choices, origin: dict[str, Any], bar: tqdm
) -> tuple[Study, pd.DataFrame]:
    """Return the study, and its predictions of the held-out rows."""
    seed, target = origin["seed"], choices.target
    _stage(bar, "Checking the columns", 4)
    cleaned = clean(table, target, choices.task, choices.real, choices.named_codes)
    task = cleaned.task
    entities = find_entities(cleaned.rows, target, task, choices.keep, choices.group)
    together = entities.column or entities.clock or repeats_are_copies(cleaned.rows, target, task)
    rows = entities.rows if together else entities.rows.reset_index(drop=True)
    training, held_out = set_aside(rows, target, task, seed)
    columns = screen(
        training, target, task, entities.identifiers, choices.keep, choices.drop, entities.clock
    )
    kept = [*columns.features, target]
    training, held_out = training[kept], held_out[kept]

    _stage(bar, "Cross-validating", 4)
    tuning = tune(training, target, task, seed, lambda share: bar.update(55 * share))
    model = Model(tuning.settings, training)
    weights = column_weights(model)
    losses = shuffle_losses(model, weights, seed)

    _stage(bar, "Testing", 5)
    parts = []
    for block in blocks(len(held_out), 10_000):
        parts.append(model.predict(held_out.iloc[block]))
        bar.update(15 * len(parts[-1]) / len(held_out))
    predicted = pd.concat(parts)
    _stage(bar, "Trying other models", 0)
    answers = {"knn": predicted["prediction"].to_numpy()}
    answers |= rival_predictions(training, held_out, target, task, seed)
    judge = Judge(training[target], held_out[target], task, seed)
    models = _compare(judge, answers)
    bar.update(10)

    results = {
        "format": folder.FORMAT,
        **origin,
        "task": task,
        "target": target,
        "units": {name: unit for name, unit in table.attrs["units"].items() if name in kept},
        "classes": judge.classes,
        "features": columns.features,
        "kinds": {name: kind_of(training[name]) for name in columns.features},
        "dropped": columns.dropped,
        "suspects": columns.suspects,
        "notes": _notes(table, cleaned, columns.dropped, choices) + entities.notes,
        "split": {
            "by": "group" if together else "row",
            "entity": entities.column,
            "clock": entities.clock,
            "too_few_entities": entities.too_few,
            "training": len(training),
            "held_out": len(held_out),
            "tuned_on": tuning.rows,
            "rivals_on": min(len(training), MOST_ROWS),
            "repeated": int(cleaned.rows.index.duplicated().sum()),
        },
        **_chosen(tuning),
        "weights": weights,
        "importance": losses,
        "measure": judge.measure,
        "metrics": models["knn"]["metrics"],
        "interval": models["knn"]["interval"],
        "tally": judge.tally(answers["knn"]) if judge.measure == "f1" else None,
        "baseline": models["baseline"]["metrics"],
        "models": models,
        "versions": {"knnlib": __version__, "python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
    }
    results["verdict"] = verdict(results)
    schema = schema_of(table, target=target, features=columns.features)
    codes = {name: found for name, found in cleaned.codes.items() if name in columns.features}
    return Study(results, model, held_out, schema, codes, choices.real), predicted


def _compare(judge: Judge, answers: dict[str, np.ndarray]) -> dict[str, dict[str, Any]]:
    trivial = answers.get("always rare", answers["baseline"])
    return {
        name: {
            "metrics": judge.metrics(predicted),
            "interval": judge.interval(predicted),
            "lead_over_trivial": judge.lead(predicted, trivial),
            "knn_lead": judge.lead(answers["knn"], predicted),
        }
        for name, predicted in answers.items()
    }


def _notes(
    table: pd.DataFrame, cleaned: Cleaned, dropped: dict[str, str], choices: Choices
) -> list[str]:
    """What was done to the data, with nothing that could quote a left-out column."""
    private = tuple(f"Column {shown(name)} " for name in dropped)
    codes = {name: found for name, found in cleaned.codes.items() if name not in dropped}
    return [
        *(note for note in table.attrs["notes"] if not note.startswith(private)),
        *describe_codes(table, codes, choices.named_codes),
        *(note for name, note in cleaned.notes if name not in dropped),
    ]


def _chosen(tuning: Tuning) -> dict[str, Any]:
    settings = tuning.settings
    return {
        "k": settings.k,
        "scaling": tuning.scaling,
        "metric": settings.metric,
        "vote": settings.weights,
        "threshold": settings.threshold,
        "trials": tuning.trials.to_dict("records"),
        "curve": tuning.curve.reset_index().to_dict("list"),
    }
