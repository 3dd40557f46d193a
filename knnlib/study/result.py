"""A finished study, and predicting with it."""

import textwrap
import warnings
from dataclasses import dataclass
from typing import Any

import pandas as pd

from knnlib.study.cleaning import kind_of
from knnlib.study.codes import blank_codes, is_code
from knnlib.study.labels import fold, spelt_like
from knnlib.study.missing import named_codes
from knnlib.study.model import Model
from knnlib.study.source import Source, as_file
from knnlib.study.units import check_range, in_study_unit, signed_columns
from knnlib.study.words import counted, number
from knnlib.tables import Schema, read_table
from knnlib.tables.messages import listed, shown
from knnlib.tables.names import unique_names


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """What `run_study` and `load_study` return. Printing it gives the verdict.

    Attributes
    ----------
    results : dict
        The contents of results.json.
    model : Model
        The `settings` and the `training` rows.
    held_out : DataFrame
        The rows that it was scored on.
    schema, codes, real
        How the file was read, so that new files are read alike.

    Examples
    --------
    >>> from knnlib import datasets, run_study
    >>> study = run_study(datasets.load_iris(), "species")
    >>> flower = dict(sepal_length=5, sepal_width=3.4, petal_length=1.5, petal_width=0.2)
    >>> study.predict(pd.DataFrame([flower]))["prediction"].tolist()
    ['setosa']
    """

    results: dict[str, Any]
    model: Model
    held_out: pd.DataFrame
    schema: Schema
    codes: dict[str, list[float]]
    real: list[float]

    def __repr__(self) -> str:
        verdict = self.results["verdict"]
        parts = [verdict["headline"], " ".join(verdict["details"]), *verdict["cautions"]]
        return "\n\n".join(textwrap.fill(part, 80) for part in parts)

    @property
    def scores(self) -> pd.DataFrame:
        """Each model's scores on the held-out rows."""
        models = self.results["models"]
        return pd.DataFrame({name: each["metrics"] for name, each in models.items()}).T

    def predict(self, new: Source, **reading: Any) -> pd.DataFrame:
        """Return the rows of a file or DataFrame, in order, with the predictions beside them.

        Columns are matched by name. A wholly empty row keeps its place and gets no prediction.
        `reading` holds options of `read_table`, whose notes are in the result's `attrs`. A warning
        names empty columns, new categories, new codes for "no value" and numbers far out of range.
        Numbers in another unit than the study's are converted if that is certain, or else refused.
        """
        table, features = self._read(new, reading)
        answers = self.model.predict(features)
        answers = answers[table.notna().any(axis=1)].reindex(table.index)
        given = new if isinstance(new, pd.DataFrame) else table
        result = _side_by_side(given, answers.set_axis(given.index))
        result.attrs["notes"] = table.attrs["notes"]
        return result

    def explain(self, row: pd.DataFrame | pd.Series | dict[str, Any]) -> pd.DataFrame:
        """Return the training rows that vote on one row, with their `distance` and `weight`."""
        one = row if isinstance(row, pd.DataFrame) else pd.DataFrame([dict(row)])
        return _side_by_side(*self.model.neighbours(self._read(one, {})[1]))

    def _read(self, new: Source, reading: dict[str, Any]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the table, with its units, and its features, cleaned as in the study."""
        with as_file(new) as path:
            table = read_table(path, like=self.schema, **reading)
            self._check_names(table, path.name)
            signed = signed_columns(path, self.schema, table, reading)
        named, features = named_codes(table, reading), table[self.results["features"]].copy()
        for name, column in features.items():
            known, is_used = self.model.training[name], self.results["weights"][name] > 0
            if column.isna().all():
                features[name] = known[:0].reindex(column.index)
                if is_used and known.notna().all():
                    warnings.warn(f"{shown(name)} is empty, but the model uses it.", stacklevel=3)
            elif kind_of(known) == "category":
                features[name] = spelt_like(column, known)
                if is_used:
                    _check_categories(features[name].dropna(), known)
            elif kind_of(known) != kind_of(column):
                raise ValueError(f"{shown(name)} must hold {kind_of(known)}s, as in the study.")
            elif kind_of(known) == "number":
                column = blank_codes(column, self.codes.get(name, []) + named.get(name, []))
                if is_used:
                    unit = self.results["units"].get(name, "")
                    new_unit = table.attrs["units"].get(name, "")
                    is_stored = table.attrs["stores_numbers"]
                    written = signed.get(name, column)
                    column = in_study_unit(column, written, new_unit, known, unit, is_stored)
                    column = blank_codes(column, self._new_codes(column, known))
                    check_range(column, known)
                features[name] = column
        for name, written in signed.items():
            table[name] = written
        return table, features

    def _check_names(self, table: pd.DataFrame, file: str) -> None:
        if lacking := [name for name in self.results["features"] if name not in table]:
            raise ValueError(
                f"{file} lacks {counted(len(lacking), 'column')} that the model needs: "
                f"{listed(lacking)}. It has {listed(list(table))}."
            )
        for name in self.results["features"]:
            if f"{name} (2)" in table and f"{name} (2)" not in self.schema["kinds"]:
                raise ValueError(f"{file} has two columns named {shown(name)}; rename one.")

    def _new_codes(self, column: pd.Series, known: pd.Series) -> list[float]:
        """Judged against the training rows alone, so that other new rows change nothing."""
        low, high = known.min(), known.max()
        outside = column[(column < low) | (column > high)].unique().tolist()
        codes = [each for each in outside if each not in self.real and is_code(each, low, high)]
        if codes:
            _warn(column, list(map(number, codes)), "was taken as a code for no value")
        return codes


def _side_by_side(table: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """An added column whose name is taken gets a number, as in `weight (2)`."""
    names = unique_names(map(str, [*table.columns, *added.columns]))[table.shape[1] :]
    return pd.concat([table, added.set_axis(names, axis=1)], axis=1)


def _check_categories(column: pd.Series, known: pd.Series) -> None:
    new = column[~fold(column).isin(fold(known).unique())]
    if len(new):
        _warn(column, new.unique().tolist(), "matches no category of the study")


def _warn(column: pd.Series, values: list[str], remark: str) -> None:
    which = "each of " * (len(values) > 1) + listed(values, 5)
    warnings.warn(f"In {shown(column.name)}, {which} {remark}.", stacklevel=4)
