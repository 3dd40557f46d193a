"""The course's tables. Each loader returns a new DataFrame and needs no network."""

from pathlib import Path

import pandas as pd

from knnlib._bundle import DATA


def path(name: str) -> Path:
    """Return the CSV file behind a table, to practise reading it yourself.

    >>> path("fifteen_points").name
    'fifteen_points.csv'
    """
    files = {file.stem: file for file in sorted(DATA.glob("*.csv"))}
    if name not in files:
        raise ValueError(f"There is no file called {name!r}. Choose from: {', '.join(files)}.")
    return files[name]


def load_fifteen_points() -> pd.DataFrame:
    """Fifteen points on a grid, in three classes (``Class Label``), indexed by name.

    >>> load_fifteen_points().loc["A12"].tolist()[-1]
    'C1'
    """
    return pd.read_csv(path("fifteen_points"), index_col="Point")


def load_iris() -> pd.DataFrame:
    """Four measurements, in centimetres, of 150 irises of three ``species``.

    >>> list(load_iris())
    ['sepal_length', 'sepal_width', 'petal_length', 'petal_width', 'species']
    """
    from sklearn import datasets

    iris = datasets.load_iris()
    columns = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
    return pd.DataFrame(iris.data, columns=columns).assign(species=iris.target_names[iris.target])


def load_breast_cancer() -> pd.DataFrame:
    """An ``id``, nine grades from 1 to 10 and the ``class`` of 699 biopsies.

    ``bare_nuclei`` is missing in 16 rows.

    >>> load_breast_cancer().shape
    (699, 11)
    """
    return pd.read_csv(path("breast_cancer"))


def load_loans() -> pd.DataFrame:
    """5,000 hypothetical bank customers, and whether each accepted a ``Personal Loan``.

    ``Age`` and ``Experience`` are in years. ``Income`` (a year), ``CCAvg`` (card spending a
    month) and ``Mortgage`` are in thousands of dollars. ``Education`` is 1 (undergraduate),
    2 (graduate) or 3 (advanced). The table is uncleaned: 52 ``Experience`` values are negative.

    >>> int(load_loans()["Personal Loan"].sum())
    480
    """
    return pd.read_csv(path("universal_bank"))


def load_auto_mpg() -> pd.DataFrame:
    """392 cars of 1970 to 1982 and their miles per gallon (``mpg``).

    ``displacement`` is in cubic inches, ``weight`` in pounds, and ``acceleration`` in seconds
    to 60 mph.

    >>> load_auto_mpg().shape
    (392, 9)
    """
    return pd.read_csv(path("auto_mpg"))


def load_penguins() -> pd.DataFrame:
    """344 penguins of three ``species``: numbers, categories and a few missing cells.

    >>> load_penguins().shape
    (344, 8)
    """
    return pd.read_csv(path("penguins"))


def load_cosmetics() -> pd.DataFrame:
    """1,000 shopping baskets by 14 items, with 1 where the item was bought.

    >>> load_cosmetics().shape
    (1000, 14)
    """
    return pd.read_csv(path("cosmetics"), index_col="Basket")


def load_digits() -> pd.DataFrame:
    """1,797 handwritten digits: 8 x 8 pixels, row by row, each 0 to 16, then the ``digit``.

    >>> load_digits().shape
    (1797, 65)
    """
    from sklearn import datasets

    digits = datasets.load_digits()
    pixels = pd.DataFrame(digits.data.astype(int), columns=digits.feature_names)
    return pixels.assign(digit=digits.target)
