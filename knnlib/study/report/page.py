"""report.html: one file, with no script and nothing to fetch."""

from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from knnlib.study import words
from knnlib.study.cleaning import kind_of
from knnlib.study.report import figures
from knnlib.study.report.examples import examples, shown_columns
from knnlib.study.result import Study
from knnlib.study.rulers import CategoryRuler
from knnlib.study.verdict import MEASURES, model_name, written
from knnlib.tables.messages import shown

LARGEST_MATRIX = 12
MOST_BARS = 12


def write_page(study: Study, predicted: pd.DataFrame, source_name: str) -> str:
    """Return the page for a study, given its predictions of the held-out rows."""
    results = study.results
    pages = Environment(
        loader=PackageLoader("knnlib.study.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "score": lambda score: written(score, results["measure"]),
        "percent": lambda share: f"{share:.0%}",
        "commas": lambda count: f"{count:,}",
        "counted": words.counted,
        "amount": lambda value: words.with_unit(value, results["units"].get(results["target"], "")),
    }
    actual = study.held_out[results["target"]].to_numpy()
    guessed = predicted["prediction"].to_numpy()
    errors = _errors_of_amounts if results["task"] == "regression" else _errors_of_classes
    return pages.get_template("report.html.jinja").render(
        r=results,
        source_name=source_name,
        quoted_target=shown(results["target"]),
        measure=MEASURES[results["measure"]],
        bars=_score_bars(results),
        columns=[_describe_column(study, name) for name in results["features"]],
        k_curve=figures.k_curve(results["curve"], results["k"]),
        errors=errors(actual, guessed, results),
        importance=_importance_bars(results["importance"]),
        unused=[name for name, weight in results["weights"].items() if not weight],
        example_columns=shown_columns(study),
        examples=examples(study, predicted),
    )


def _score_bars(results: dict[str, Any]) -> list[dict[str, Any]]:
    bars = []
    for model, found in results["models"].items():
        name, score = model_name(model, results), found["metrics"][results["measure"]]
        length, low, high = (100 * np.clip([score, *found["interval"]], 0, 1)).round(1)
        drawn = {"length": length, "low": low, "high": high}
        bars.append({"name": name[0].upper() + name[1:], "score": score, **drawn, **found})
    return [bars[0], *sorted(bars[1:], key=lambda bar: -bar["score"])]


def _importance_bars(losses: dict[str, float]) -> list[tuple[str, float, float]]:
    """Each column's share of all the damage, and the length of its bar."""
    damage = pd.Series(losses).clip(lower=0)
    shares = (damage / (damage.sum() or 1))[:MOST_BARS]
    lengths = (100 * shares / (shares.max() or 1)).round(1)
    return list(zip(shares.index, shares, lengths, strict=True))


def _describe_column(study: Study, name: str) -> dict[str, Any]:
    column = study.model.training[name]
    holds = _range_of(column.dropna(), study.results["units"].get(name, ""))
    if kind_of(column) == "category":
        holds = f"{column.nunique():,} different"
        for ruler in study.model.settings.rulers:
            if ruler.column == name and isinstance(ruler, CategoryRuler):
                lumped = len(ruler.categories) < column.nunique(dropna=False)
                holds += f"; only the {len(ruler.categories)} commonest are told apart" * lumped
    return {"name": name, "kind": kind_of(column), "holds": holds, "empty": column.isna().sum()}


def _range_of(column: pd.Series, unit: str) -> str:
    """Rounded outwards, because the ends of a range are somebody's values."""
    if column.empty or kind_of(column) == "category":
        return ""
    if kind_of(column) == "date":
        return " to ".join(dict.fromkeys(f"{end:%b %Y}" for end in (column.min(), column.max())))
    low, high = float(column.min()), float(column.max())
    # Two digits of the width, but three of the ends at most: account numbers lie close together.
    size = max(abs(low), abs(high)) or 1
    step = 10 ** np.floor(np.log10(max((high - low) / 10, size / 100)))
    ends = np.floor(round(low / step, 9)) * step, np.ceil(round(high / step, 9)) * step
    return "within " + " to ".join(words.with_unit(end, unit, 4) for end in ends)


def _errors_of_amounts(actual: np.ndarray, guessed: np.ndarray, _: object) -> dict[str, Any]:
    half, most = np.quantile(np.abs(guessed - actual), [0.5, 0.9])
    return {"half": half, "most": most, "figures": figures.residuals(actual, guessed)}


def _errors_of_classes(
    actual: np.ndarray, guessed: np.ndarray, results: dict[str, Any]
) -> dict[str, Any]:
    as_matrix = len(results["classes"]) <= LARGEST_MATRIX
    classes = pd.Index(sorted(results["classes"]) if as_matrix else results["classes"])
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (classes.get_indexer(actual), classes.get_indexer(guessed)), 1)
    mistakes = counts - np.diag(counts.diagonal())
    lines = [
        {
            "name": name,
            "rows": counts[at].sum(),
            "found": counts[at, at],
            "called": counts[:, at].sum(),
            "counts": counts[at].tolist(),
            "taken_for": classes[mistakes[at].argmax()],
            "taken": mistakes[at].max(),
        }
        for at, name in enumerate(classes)
    ]
    return {
        "classes": lines,
        "as_matrix": as_matrix,
        "wrong": mistakes.sum(),
        "smallest": lines[classes.get_loc(results["classes"][-1])],
        "most_mistaken": max(lines, key=lambda line: line["taken"]),
    }
