import numpy as np
import pytest
from imblearn.pipeline import make_pipeline as resampling_pipeline
from imblearn.under_sampling import RandomUnderSampler
from numpy.testing import assert_allclose
from sklearn.base import clone, is_classifier
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold, LeaveOneOut, cross_val_predict, validation_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from knnlib import KNNClassifier, KNNRegressor, choose_k
from knnlib.models import named_scores

KS = [1, 2, 3, 6, 11]
rng = np.random.default_rng(0)
TIED, SMOOTH = rng.integers(0, 4, (90, 3)) * 0.1, rng.normal(size=(90, 3))
LABELS, AMOUNTS = rng.choice(["a", "b", "c"], 90), rng.normal(size=90)


def assert_equals_refitting(model, X, y, name="n_neighbors", **options):
    options.setdefault("cv", 3)
    train, validation = validation_curve(model, X, y, param_name=name, param_range=KS, **options)
    choice = choose_k(model, X, y, ks=KS, **options)
    assert_allclose(choice.scores["train"], train.mean(axis=1), atol=1e-12)
    assert_allclose(choice.scores["validation"], validation.mean(axis=1), atol=1e-12)
    assert_allclose(choice.folds, validation, atol=1e-12)


@pytest.mark.parametrize("X", [TIED, SMOOTH], ids=["tied", "smooth"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("ties", ["share", "all", "first", "random"])
def test_scores_equal_refitting(X, weights, ties):
    options = {"weights": weights, "ties": ties, "random_state": 0}
    assert_equals_refitting(KNNClassifier(**options), X, LABELS)
    assert_equals_refitting(KNNRegressor(**options), X, AMOUNTS)


@pytest.mark.parametrize(
    ("model", "y", "scoring"),
    [
        (KNNClassifier(), LABELS, "f1_macro"),
        (KNNClassifier(), LABELS, "balanced_accuracy"),
        (KNNClassifier(), LABELS == "a", "f1"),
        (KNNClassifier(), LABELS == "a", "roc_auc"),
        (KNNClassifier(), LABELS == "a", "average_precision"),
        (KNNClassifier(), LABELS, "neg_log_loss"),
        (KNNClassifier(), LABELS, lambda model, X, y: model.score(X[:9], y[:9])),
        (KNNRegressor(average="median"), AMOUNTS, "neg_mean_absolute_error"),
    ],
)
@pytest.mark.parametrize("X", [TIED, SMOOTH], ids=["tied", "smooth"])
def test_scorers_equal_refitting(X, model, y, scoring):
    assert_equals_refitting(model, X, y, scoring=scoring)


AVERAGED = [
    f"{name}_{how}" for name in ("precision", "recall", "f1") for how in ("macro", "weighted")
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("scoring", [*AVERAGED, "balanced_accuracy", "f1_micro"])
def test_named_scores_with_classes_missing_from_a_side(scoring):
    # One class is never validated, one is never trained on in a fold, and one is never predicted.
    y = np.array([*LABELS[:80], *["rare"] * 3, "last", *["late"] * 6])
    splits = [(np.arange(30, 90), np.arange(30)), (np.arange(60), np.arange(60, 90))]
    assert_equals_refitting(KNNClassifier(), TIED, y, scoring=scoring, cv=splits)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("scoring", ["precision", "recall", "f1", "roc_auc"])
@pytest.mark.parametrize("pair", [(0, 1), (1, 2), (-1, 1)])
def test_named_scores_of_a_rare_class(scoring, pair):
    y = np.take(pair, np.arange(90) % 9 == 0)
    assert_equals_refitting(KNNClassifier(), SMOOTH, y, scoring=scoring)


@pytest.mark.parametrize("scoring", [*named_scores._OF_NUMBERS, "neg_max_error"])
def test_named_scores_of_numbers(scoring):
    assert_equals_refitting(KNNRegressor(), TIED, AMOUNTS, scoring=scoring)


def test_a_score_for_two_classes_refuses_three():
    with pytest.raises(ValueError, match="multiclass"):
        choose_k(KNNClassifier(), SMOOTH, np.arange(90) % 3, scoring="f1")


def test_a_pipeline_is_refitted_in_each_fold():
    sampler = RandomUnderSampler(random_state=0)
    for model in (
        make_pipeline(StandardScaler(), KNNClassifier()),
        resampling_pipeline(StandardScaler(), sampler, "passthrough", KNNClassifier()),
    ):
        assert_equals_refitting(model, SMOOTH**3, LABELS, "knnclassifier__n_neighbors")


def test_groups_reach_the_splitter():
    groups = np.arange(90) % 7
    assert_equals_refitting(KNNRegressor(), SMOOTH, AMOUNTS, cv=GroupKFold(3), groups=groups)


@pytest.mark.parametrize(
    "model",
    [
        KNNClassifier(),
        KNNClassifier(metric="gower"),
        make_pipeline(StandardScaler(), KNNClassifier(weights="distance")),
        KNNRegressor(weights="distance"),
    ],
    ids=repr,
)
def test_leave_one_out_scores_the_pooled_predictions(model):
    X, y = TIED[:30], (np.append(LABELS[:29], "only") if is_classifier(model) else AMOUNTS[:30])
    scoring = "f1_macro" if is_classifier(model) else "neg_mean_squared_error"
    choice = choose_k(model, X, y, ks=[1, 4], cv="loo", scoring=scoring)
    for k, score in choice.scores["validation"].items():
        refit = clone(model)
        (refit[-1] if hasattr(refit, "steps") else refit).n_neighbors = k
        guesses = cross_val_predict(refit, X, y, cv=LeaveOneOut())
        if is_classifier(model):
            assert score == pytest.approx(f1_score(y, guesses, average="macro"))
        else:
            assert score == pytest.approx(-np.mean((y - guesses) ** 2))


def test_k_beyond_a_fold_is_left_out_and_the_largest_of_equals_wins():
    X, y = [[0], [1], [2], [3], [50], [51], [52], [53]], list("aaaabbbb")
    choice = choose_k(KNNClassifier(), X, y, cv=4)
    assert choice.scores.index.tolist() == [1, 2, 3, 4, 5, 6]
    assert choice.best_k == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ks": []}, "ks must list"),
        ({"ks": 9}, "ks must list"),
        ({"ks": [0, 1]}, "Each k"),
        ({"ks": [99]}, "only 72 training rows"),
        ({"cv": "all"}, "'loo'"),
        ({"scoring": ["r2", "max_error"]}, "one name"),
    ],
)
def test_bad_requests_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        choose_k(KNNRegressor(), SMOOTH, AMOUNTS, **options)


def test_other_estimators_are_refused():
    with pytest.raises(TypeError, match="got Ridge"):
        choose_k(Ridge(), SMOOTH, AMOUNTS)
