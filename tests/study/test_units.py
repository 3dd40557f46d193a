import numpy as np
import pandas as pd
import pytest

from knnlib import load_study, run_study

ROW = {"price": "£120", "off": "15%", "tax": "20", "grams": "3500", "length": "41 mm"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("units")
    price, off, tax, grams = rng.uniform([50, 0.2, 5, 3000], [200, 30, 25, 6000], (120, 4)).T
    off[:9], length = 0.2, rng.uniform(30, 50, 120)
    table = pd.DataFrame(
        {
            "price": [f"£{each:.2f}" for each in price],
            "off": [f"{each:.1f}%" for each in off],
            "tax": tax.round(1),
            "grams": grams.round(),
            "length": [f"{each:.1f} mm" for each in length],
            "y": length / 20 + price / 150 + off / 30 + tax / 20 + grams / 3000,
        }
    )
    run_study(table, "y", out=folder)
    return load_study(folder)


@pytest.fixture
def predict(study, tmp_path):
    def predict(rows=1, **cells):
        pd.DataFrame([ROW | cells] * rows).to_csv(tmp_path / "new.csv", index=False)
        return study.predict(tmp_path / "new.csv")

    return predict


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "cells",
    [
        {"price": "120"},
        {"price": "120 GBP"},
        {"grams": "3500.0"},
        {"grams": "3500 grams"},
        {"length": "41"},
        {"length": "41MM"},
    ],
)
def test_the_same_unit_in_other_words_is_the_same(predict, cells):
    assert predict(**cells)["prediction"].item() == predict()["prediction"].item()


@pytest.mark.parametrize("cells", [{"off": "15"}, {"tax": "20%"}])
def test_a_percentage_with_one_likely_meaning_gets_it(predict, cells):
    with pytest.warns(UserWarning, match="were taken as"):
        assert predict(**cells)["prediction"].item() == predict()["prediction"].item()


def test_a_dataframe_holds_percentages_as_fractions(study, predict):
    found = study.predict(
        pd.DataFrame([{"price": 120, "off": 0.15, "tax": 20, "grams": 3500, "length": 41}])
    )
    assert found["prediction"].item() == predict()["prediction"].item()


def test_a_format_is_told_by_its_content_not_its_name(study, tmp_path):
    row = pd.DataFrame([{"price": 120, "off": 0.25, "tax": 20, "grams": 3500, "length": 41}])
    row.to_parquet(tmp_path / "stored.csv")
    row.to_csv(tmp_path / "typed.xls", index=False)
    assert study.predict(tmp_path / "stored.csv").equals(study.predict(row))
    with pytest.raises(ValueError, match=r"could mean 0\.25% or 25%"):
        study.predict(tmp_path / "typed.xls")


def test_the_rows_keep_their_signs(predict):
    assert predict().iloc[0, :3].tolist() == ["£120", "15%", 20]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"price": "$120"}, r"'price', '\$120' is in \$, but the study's numbers were in £"),
        ({"tax": "20k"}, "'tax', '20k' is in k, but the study's numbers had no unit"),
        ({"length": "4.1 cm"}, "'length', '4.1 cm' is in cm, but the study's numbers were in mm"),
        ({"price": "12%"}, "convert the column to £"),
        ({"off": "0.25"}, "'off', '0.25' could mean 0.25% or 25%; write the column with %"),
        ({"tax": "0.5%"}, "'tax', '0.5%' could mean 0.5 or 0.005; write the column without"),
        ({"grams": "3.5"}, "'grams', '3.5' lies far outside.*convert it"),
        ({"grams": "3500000"}, "far outside.*convert it"),
    ],
)
def test_another_unit_is_refused(predict, cells, message):
    with pytest.raises(ValueError, match=message):
        predict(rows=5, **cells)
