"""An explorer for one vote: move the query, change the rules, and watch who decides."""

from collections.abc import Callable, Hashable
from functools import lru_cache

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike, NDArray

import knnlib
from knnlib.plots import inputs, regions, scatter
from knnlib.plots.explorer import Explorer, round_step, slider
from knnlib.plots.style import INK, class_look, literal

LARGEST_K = 30
MOST_NAMES = 30
RESOLUTION = 110
SPREADS: dict[str, Callable] = {"none": lambda _: 1, "standardise": np.std, "min-max": np.ptp}
CHOICES = {
    "metric": tuple(scatter.NORMS),
    "weights": ("uniform", "distance"),
    "scaling": tuple(SPREADS),
    "ties": ("share", "all", "first", "random"),
}


def explore_neighbours(
    table: pd.DataFrame,
    x: Hashable,
    y: Hashable,
    label: Hashable,
    *,
    query: ArrayLike | None = None,
    k: int = 3,
    metric: str = "euclidean",
    weights: str = "uniform",
    scaling: str = "none",
    ties: str = "share",
) -> Explorer:
    """Move a query over two columns of ``table``, and see its neighbours, vote and regions.

    The keywords say where the controls start; the query starts at the medians. ``scaling`` is
    ``"none"``, ``"standardise"`` or ``"min-max"``. Rows with an empty cell in one of the three
    columns are left out, and the caption counts them. Make the call the last line of a cell.

    >>> from knnlib import datasets
    >>> table = datasets.load_fifteen_points()
    >>> explorer = explore_neighbours(table, *table.columns, query=(5, 7))
    >>> explorer.controls["ties"].value = "all"
    >>> explorer.finding
    'At (5, 7) with k = 3 the answer is C2. The vote: C2 60%, C1 40%. A tie lets 5 rows vote.'
    """
    chosen = {"metric": metric, "weights": weights, "scaling": scaling, "ties": ties}
    for name, value in chosen.items():
        if value not in CHOICES[name]:
            raise ValueError(f"{name} must be one of {', '.join(CHOICES[name])}, not {value!r}.")
    scene = _Scene(table, x, y, label, query)
    rows = len(scene.places)
    if not isinstance(k, int | np.integer) or not 1 <= k <= rows:
        raise ValueError(f"k must be a whole number from 1 to the {rows} usable rows, not {k!r}.")

    controls = {}
    for control, column, start, (low, high) in zip(
        ("x", "y"), (x, y), scene.start, scene.extent.T, strict=True
    ):
        controls[control] = slider(
            literal(column), start, low, high, round_step(high - low or 1, 60)
        )
    controls["k"] = widgets.IntSlider(k, min=1, max=min(max(k, LARGEST_K), rows), description="k")
    for name, value in chosen.items():
        controls[name] = widgets.Dropdown(options=CHOICES[name], value=value, description=name)
    scene.cover([[controls[name].min, controls[name].max] for name in ("x", "y")])
    return Explorer(controls, scene.figure, scene.draw)


class _Scene:
    """The table's points, drawn once, and the marks that are drawn anew for each setting."""

    def __init__(
        self,
        table: pd.DataFrame,
        x: Hashable,
        y: Hashable,
        label: Hashable,
        query: ArrayLike | None,
    ) -> None:
        places = inputs.coordinates(table, x, y)
        self.classes = scatter.drawable_classes(table, label)
        usable = np.isfinite(places).all(axis=1) & table[label].notna().to_numpy()
        if not usable.any():
            raise ValueError(f"No row has all of {x!r}, {y!r} and {label!r}.")
        self.places, self.labels = places[usable], table[label][usable]
        self.codes = inputs.class_numbers(self.labels, self.classes)
        self.left_out = int((~usable).sum())
        self.start = np.median(self.places, axis=0) if query is None else inputs.place(query, x, y)
        self.extent = np.array([self.places.min(axis=0), self.places.max(axis=0)])

        self.figure = Figure((6.6, 4.2))
        panels = self.figure.subplot_mosaic("mk;mv", width_ratios=(3.2, 1), height_ratios=(1, 2))
        self.map, self.votes = panels["m"], panels["v"]
        self.map.set(xlabel=literal(x), ylabel=literal(y))
        key = scatter.draw_classes(self.map, self.places, self.labels, self.classes)
        if len(self.places) <= MOST_NAMES:
            scatter.draw_names(self.map, self.places, self.labels.index, self.start)
        self._draw_ballot(key)
        lines = [Line2D([], [], color=INK, lw=1.2, ls=dashes) for dashes in ("-", "--")]
        panels["k"].legend(lines, ["a whole vote", "a tied share"], loc="upper left", frameon=False)
        panels["k"].set_axis_off()
        self.marks: list[Artist] = []
        self.fit = lru_cache(maxsize=64)(self._fit)

    def cover(self, ranges: list[list[float]]) -> None:
        """Fit the map to the sliders' ranges, with one scale on both axes if they are alike."""
        self.window = regions.frame(np.transpose(ranges))
        width, height = self.window[1] - self.window[0]
        if 2 / 3 < width / height < 3 / 2:
            self.map.set_aspect("equal")

    def _draw_ballot(self, key: list[Artist]) -> None:
        """One bar for each class, with the class's marker at its foot: a legend too."""
        rows = range(len(self.classes))
        self.bars = self.votes.barh(rows, 0, 0.6, color=[class_look(row)[0] for row in rows])
        for row in rows:
            colour, marker = class_look(row)
            self.votes.plot(-0.12, row, marker, color=colour, ms=7)
        self.votes.set_yticks(rows, [str(entry.get_label()) for entry in key])
        self.votes.set(xlim=(-0.25, 1), xticks=(0, 0.5, 1), ylim=(len(rows) - 0.4, -0.6))
        self.votes.set_xlabel("Share of the vote")
        self.votes.xaxis.set_major_formatter(PercentFormatter(1))
        self.votes.tick_params(axis="y", length=0)
        self.votes.spines[["left", "top", "right"]].set_visible(False)
        self.votes.grid(False, axis="y")

    def _fit(
        self, k: int, metric: str, weights: str, scaling: str, ties: str
    ) -> tuple["knnlib.KNNClassifier", NDArray, NDArray]:
        """The model, what each column is divided by, and the answer at each place on the map."""
        units = np.array([SPREADS[scaling](column) or 1 for column in self.places.T])
        model = knnlib.KNNClassifier(k, metric=metric, weights=weights, ties=ties, random_state=0)
        model.fit(self.places / units, self.codes)
        answers = model.predict(regions.grid(self.window, RESOLUTION) / units)
        return model, units, answers.reshape(RESOLUTION, RESOLUTION)

    def draw(self, x: float, y: float, k: int, metric: str, **rules: str) -> str:
        """Bring the picture up to date, and say what it shows."""
        model, units, answers = self.fit(k, metric, **rules)
        centre = np.array([x, y])
        voters = model.explain(centre / units)
        winner = model.predict([centre / units])[0]
        shares = np.bincount(voters["label"], voters["weight"], minlength=len(self.classes))

        for mark in self.marks:
            mark.remove()
        self.marks = [
            scatter.draw_reach(self.map, centre, voters["distance"].max() * units, metric),
            scatter.draw_query(self.map, centre, class_look(winner)[0], "query"),
            *scatter.draw_votes(
                self.map, centre, self.places[voters.index], voters["share"].to_numpy()
            ),
            *regions.draw_regions(self.map, self.window, answers),
        ]
        for bar, share in zip(self.bars, shares, strict=True):
            bar.set_width(share)
        self.map.set_title(f"The answer is {literal(self.classes[winner])}")
        return self._describe(centre, k, winner, shares, len(voters))

    def _describe(self, centre: NDArray, k: int, winner: int, shares: NDArray, voters: int) -> str:
        ranked = [at for at in np.argsort(-shares.round(9), kind="stable") if shares[at]]
        vote = ", ".join(f"{self.classes[at]} {shares[at]:.0%}" for at in ranked)
        where = ", ".join(f"{value:.10g}" for value in centre)
        words = f"At ({where}) with k = {k} the answer is {self.classes[winner]}. The vote: {vote}."
        if voters > k:
            words += f" A tie lets {voters} rows vote."
        if np.isclose(shares, shares.max(), rtol=1e-9).sum() > 1:
            words += " The vote is level, so the tie rule decides."
        if self.left_out:
            words += f" Rows left out for an empty cell: {self.left_out}."
        return words
