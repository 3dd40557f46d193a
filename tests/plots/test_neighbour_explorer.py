import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knnlib import KNNClassifier, datasets, plots


def shown(explorer):
    return BeautifulSoup(explorer.children[1].value, "html.parser")


def bars(explorer):
    return [bar.get_width() for bar in explorer.figure.axes[-1].patches]


def test_the_tie_rule_changes_the_answer(fifteen):
    explorer = plots.explore_neighbours(fifteen, "x", "y", "class", query=(5, 7))
    assert "is C1. The vote: C1 50%, C2 50%. A tie lets 5 rows vote. The vote is level" in (
        explorer.finding
    )
    explorer.controls["ties"].value = "first"
    assert explorer.finding.endswith("is C1. The vote: C1 67%, C2 33%.")


def test_every_control_redraws_the_picture_and_leaves_nothing_behind(fifteen):
    explorer = plots.explore_neighbours(fifteen, "x", "y", "class", query=(5, 7))
    moves = {
        "x": 6,
        "y": 9.5,
        "k": 7,
        "metric": "manhattan",
        "weights": "distance",
        "scaling": "standardise",
    }
    start = {name: explorer.controls[name].value for name in moves}
    pictures = [shown(explorer).img["src"]]
    for name, value in moves.items():
        explorer.controls[name].value = value
        pictures.append(shown(explorer).img["src"])
    assert len(set(pictures)) == len(pictures)
    for name, value in start.items():
        explorer.controls[name].value = value
    assert len(explorer.figure.axes[0].patches) == 1
    assert bars(explorer) == pytest.approx([0.5, 0.5, 0])


@pytest.mark.parametrize(
    ("scaling", "scaler"),
    [("none", None), ("standardise", StandardScaler()), ("min-max", MinMaxScaler())],
)
def test_the_vote_is_that_of_a_pipeline(scaling, scaler):
    penguins, columns = datasets.load_penguins(), ["bill_length_mm", "body_mass_g"]
    explorer = plots.explore_neighbours(
        penguins, *columns, "species", query=(44, 4200), k=9, weights="distance", scaling=scaling
    )
    known = penguins.dropna(subset=columns)
    model = make_pipeline(scaler, KNNClassifier(9, weights="distance"))
    model.fit(known[columns].to_numpy(), known["species"])
    assert bars(explorer) == pytest.approx(model.predict_proba([[44, 4200]])[0])
    assert explorer.finding.endswith("left out for an empty cell: 2.")


def test_awkward_tables_work_and_their_text_stays_text(drawn_words):
    name = "<b>$1 to $2</b>"
    table = pd.DataFrame({"x": [1e-6, 3e-6], "y": 4, "c": [name, "z"]}, index=[0, 0])
    explorer = plots.explore_neighbours(
        table, "x", "y", "c", query=(0, 4), k=1, scaling="standardise"
    )
    assert name in drawn_words(explorer.figure)
    assert f"the answer is {name}." in shown(explorer).p.text
    assert shown(explorer).img["alt"] == explorer.finding


def test_a_page_without_widgets_gets_a_still_picture(fifteen):
    explorer = plots.explore_neighbours(fifteen, "x", "y", "class")
    output = explorer._repr_mimebundle_()
    assert {"application/vnd.jupyter.widget-view+json", "image/png"} <= set(output)
    assert BeautifulSoup(output["text/html"], "html.parser").img["alt"] == explorer.finding


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"k": 16}, "from 1 to the 15 usable rows"),
        ({"scaling": "z"}, "one of none, standardise, min-max"),
        ({"query": (np.inf, 0)}, "two numbers"),
    ],
)
def test_bad_input_is_explained(fifteen, change, message):
    with pytest.raises(ValueError, match=message):
        plots.explore_neighbours(fifteen, "x", "y", "class", **change)
