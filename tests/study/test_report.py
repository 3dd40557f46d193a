import re
from html.parser import HTMLParser

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

from knnlib import run_study

MARKUP = '<script>alert("$x^{$")</script>{{ 7*7 }}漢'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_verdict_comes_first_and_the_page_stands_alone(saved):
    page, results = Page(saved[1] / "report.html"), saved[2].results
    parts = [
        "KNN predicts “left” well.",
        f"Its F1 is {results['metrics']['f1']:.2f}",
        "A random forest",
        "outer spaces count as one class",
        results["dropped"]["member id"],
        "How many neighbours",
        "Confusion matrix",
        "Which columns matter",
        "A confident right answer",
        "report.html, is the file to pass on",
    ]
    places = [page.text.index(part) for part in parts]
    assert places == sorted(places)
    assert page.addresses
    assert all(address.startswith("data:image/png") for address in page.addresses)


def test_no_file_holds_a_value_of_a_left_out_column(saved):
    for path in saved[1].iterdir():
        text = (
            pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else path.read_text("utf-8")
        )
        assert "SECRET" not in text
        assert "Riverside" not in text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_text_from_the_file_stays_text(tmp_path, task):
    rng = np.random.default_rng(0)
    band = np.arange(112) % 14
    table = pd.DataFrame(
        {
            f"{MARKUP} kind": [f"{MARKUP}{n % 2}" for n in band],
            f"{MARKUP} size": band + rng.normal(size=len(band)) * 2,
            f"{MARKUP} who": ["n/k PRIVATE", *map(str, range(len(band) - 1))],
            MARKUP: band if task == "regression" else [f"{MARKUP}{n}" for n in band],
        }
    )
    run_study(table, MARKUP, out=tmp_path, text=3)
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags
    assert f"{MARKUP} size" in page.text
    assert "PRIVATE" not in page.text
    assert ("The worst miss" if task == "regression" else "Too many classes") in page.text
    assert "alert" not in (tmp_path / "report.ipynb").read_text("utf-8")


def test_the_page_quotes_no_cell_even_of_a_column_that_the_model_uses(tmp_path):
    rng = np.random.default_rng(0)
    who = np.arange(90) % 3
    table = pd.DataFrame(
        {
            "x": np.array(["Xolani Dube", "xolani dube", "Thandeka Zulu"])[who],
            "z": np.array([73_519, 73_642, 73_788])[rng.integers(3, size=90)],
            "born": pd.Timestamp("1971-03-17") + pd.to_timedelta(who * 400, "D"),
            "y": [f"£{amount:.2f}" for amount in 50 + 9 * who + rng.normal(size=90) * 9],
        }
    )
    study = run_study(table, "y", out=tmp_path)
    assert study.results["features"] == ["x", "z", "born"]
    text = Page(tmp_path / "report.html").text.partition("SHA-256")[0]
    assert "Nearest" in text
    assert "out by £" in text
    assert not re.search(r"(?i)xolani|thandeka|73,?(519|642|788)|03-17", text)


def test_the_notebook_repeats_the_study_from_the_folder_alone(study, folder):
    notebook = nbformat.read(folder / "report.ipynb", 4)
    nbformat.validate(notebook)
    same = nbformat.v4.new_code_cell("assert model.settings == study.model.settings")
    notebook.cells.append(same)
    NotebookClient(notebook, resources={"metadata": {"path": str(folder)}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    assert printed.count(str(study.results["metrics"])) == 2
    assert not [output for output in outputs if output.get("name") == "stderr"]
