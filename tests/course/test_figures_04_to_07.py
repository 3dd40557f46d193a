"""What lessons 04 to 07 claim, but their saved outputs do not show."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import classification_report
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from knnlib import KNNClassifier, KNNRegressor, datasets, exercises
from knnlib.classroom.course import lesson_files, read_notebook
from knnlib.scratch import BruteForceKNN


@pytest.fixture(scope="module")
def taught():
    """The class as lesson 04 writes it."""
    (file,) = lesson_files(["04"])
    names = {"np": np}
    for cell in read_notebook(file).cells:
        wanted = ("def vote(", "METRICS = ", "class BruteForceKNN")
        if cell.cell_type == "code" and any(text in cell.source for text in wanted):
            exec(cell.source, names)
    return names["BruteForceKNN"]


@pytest.fixture(scope="module")
def iris():
    X = datasets.load_iris()
    y = X.pop("species").to_numpy()
    train, test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=149)
    scaler = StandardScaler().fit(train)
    return scaler.transform(train), scaler.transform(test), y_train, y_test


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_class_in_the_lesson_answers_as_the_one_to_keep(taught, iris, task, metric):
    train, test, species, _ = iris
    y = species if task == "classification" else np.arange(len(train))
    for k in (1, 2, 14):
        ours, kept = (kind(k, task, metric).fit(train, y) for kind in (taught, BruteForceKNN))
        assert ours.predict(test).tolist() == pytest.approx(kept.predict(test))


def test_the_report_at_14_is_scikit_learns(taught, iris):
    train, test, y_train, y_test = iris
    ours, theirs = (
        classification_report(y_test, kind(14).fit(train, y_train).predict(test), output_dict=True)
        for kind in (taught, KNeighborsClassifier)
    )
    assert ours == theirs
    assert ours["accuracy"] == 1


def test_the_predict_then_run_answers_are_what_running_gives(taught):
    twice = taught(k=2, task="regression").fit([[1], [2], [9]], [10, 20, 90])
    refitted = twice.fit([[4], [6], [8]], [40, 60, 80]).predict([[0]])[0]
    x = np.array([10, 13.8, 12.5, 16, 34, 23, 27, 18, 30])
    far = KNNRegressor(3).fit(x[:, None], x + 1).predict([[100]])[0]
    assert exercises.lesson("04").exercises["fitted_twice"].check(refitted).status == "passed"
    assert exercises.lesson("05").exercises["far_away"].check(far).status == "passed"


def test_a_line_extrapolates_better_than_knn_to_the_lightest_cars():
    cars = datasets.load_auto_mpg()
    middle, light = cars[cars["weight"].between(2500, 3500)], cars[cars["weight"] < 2500]
    line, knn = (
        model.fit(middle[["weight"]], middle["mpg"]).score(light[["weight"]], light["mpg"])
        for model in (LinearRegression(), KNNRegressor(30))
    )
    assert line > knn


def test_penguin_339_has_a_far_longer_bill_than_any_adelie():
    penguins = datasets.load_penguins()
    longest = penguins.groupby("species")["bill_length_mm"].max()
    assert penguins.loc[339, "bill_length_mm"] > 1.2 * longest["Adelie"]


def test_the_first_rise_is_also_at_2_on_the_loan_studys_own_curve():
    X = datasets.load_loans()
    y = X.pop("Personal Loan")
    train, test, y_train, y_test = train_test_split(
        X, y, test_size=0.4, random_state=42, stratify=y
    )
    wrong = {
        k: (KNNClassifier(k, ties="first").fit(train, y_train).predict(test) != y_test).sum()
        for k in (1, 2, 3, 8)
    }
    assert wrong[1] > wrong[2] < wrong[3]
    assert wrong[8] < wrong[2]
