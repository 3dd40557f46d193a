"""KNNImputer against its definition, scikit-learn, and the inputs that imputers get wrong."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn import impute
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from knnlib import KNNClassifier, KNNImputer, datasets
from tests import reference

nan = np.nan


def with_gaps(table, share, seed=0):
    table = pd.DataFrame(table)
    return table.mask(np.random.default_rng(seed).random(table.shape) < share)


def survey(n_rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "grade": rng.integers(0, 4, n_rows) * 1.0,
            "income": rng.integers(1, 4, n_rows) * 1000.0,
            "owner": rng.integers(0, 2, n_rows) * 1.0,
            "town": rng.choice(["Ayr", "Bath", "Cork"], n_rows),
        }
    )


def by_definition(train, queries, k):
    filled = queries.copy()
    for row, query in queries.iterrows():
        terms = pd.DataFrame(
            {
                name: (cells != query[name]).where(cells.notna() & pd.notna(query[name]))
                if name in ("owner", "town")
                else ((cells - query[name]) / cells.std(ddof=0)) ** 2
                for name, cells in train.items()
            }
        ).to_numpy(dtype=float)
        shared = np.isfinite(terms).sum(axis=1)
        apart = np.where(shared, np.sqrt(np.nansum(terms, axis=1) / shared.clip(1)), 1e150)
        for name in query.index[query.isna()]:
            donors = train[name].notna().to_numpy()
            values, distances = train[name][donors].tolist(), apart[donors]
            votes = reference.weights_of(distances, min(k, len(values)))
            filled.loc[row, name] = (
                reference.classify(distances, values, votes)[0]
                if name in ("owner", "town")
                else reference.average(values, votes)
            )
    return filled


@estimator_checks.parametrize_with_checks([KNNImputer()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_checks_on_column_names(check):
    check("KNNImputer", KNNImputer())


@pytest.mark.parametrize(
    ("n_rows", "share", "k"), [(30, 0.2, 1), (30, 0.6, 15), (200, 0.1, 4), (200, 0.6, 5)]
)
def test_follows_the_definition_through_ties_and_twins(n_rows, share, k):
    train, queries = with_gaps(survey(n_rows, 1), share), with_gaps(survey(40, 2), 0.4, seed=3)
    filled = KNNImputer(k).fit(train).transform(queries)
    assert_frame_equal(filled, by_definition(train, queries, k), rtol=1e-12)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("k", [1, 5])
def test_equals_scikit_learn_where_nothing_ties(k, scale):
    rng = np.random.default_rng(0)
    X = with_gaps(rng.normal(size=(500, 7)) * np.arange(1, 8), 0.15).to_numpy(copy=True)
    X[rng.random(500) < 0.85, 0] = nan  # So rare that the first search seldom finds k donors.
    scaler = StandardScaler(with_std=scale).fit(X)
    theirs = scaler.inverse_transform(
        impute.KNNImputer(n_neighbors=k).fit_transform(scaler.transform(X))
    )
    assert_allclose(KNNImputer(k, scale=scale).fit_transform(X), theirs, atol=1e-9)


def test_order_batch_units_and_offsets_change_nothing():
    table = with_gaps(survey(300, 0), 0.25)
    filled = KNNImputer().fit_transform(table)
    shuffled = KNNImputer().fit_transform(table.sample(frac=1, random_state=0))
    assert_frame_equal(shuffled.sort_index(), filled, check_exact=True)
    assert_frame_equal(KNNImputer().fit_transform(table.iloc[:, ::-1])[table.columns], filled)
    imputer = pickle.loads(pickle.dumps(KNNImputer().fit(table)))
    singly = pd.concat(imputer.transform(table.iloc[[row]]) for row in range(25))
    assert_frame_equal(singly, filled[:25], check_exact=True)

    def converted(table):
        return table.assign(income=table.income / 1000, grade=table.grade + 1.7e9)

    assert_frame_equal(KNNImputer().fit_transform(converted(table)), converted(filled), rtol=1e-14)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_extreme_units(unit):
    X = with_gaps(np.random.default_rng(0).normal(size=(40, 4)), 0.1).to_numpy()
    assert_allclose(KNNImputer().fit_transform(X * unit), KNNImputer().fit_transform(X) * unit)


@pytest.mark.parametrize(("low", "high", "query"), [(2, 4, 3), (0.1, 0.3, 0.2)])
def test_tied_donors_share(low, high, query):
    imputer = KNNImputer(1).fit([[low, 10], [high, 20], [99, 70]])
    assert imputer.transform([[query, nan]]).tolist() == [[query, 15]]


def test_identical_rows_all_have_a_say():
    imputer = KNNImputer(2).fit([[1, 10], [1, 20], [1, 30], [5, 99]])
    assert imputer.transform([[1, nan]])[0, 1] == pytest.approx(20)
    imputer = KNNImputer(5).fit([[1, 0]] * 10 + [[1, 1]] * 90 + [[2, 0]] * 100)
    assert imputer.transform([[1, nan]])[0, 1] == 1


@pytest.mark.parametrize("name", ["wasp", "ant"])
def test_a_level_vote_goes_to_the_nearest_donor(name):
    assert KNNImputer(2).fit([[0, name], [9, "bee"]]).transform([[1, None]]).tolist() == [[1, name]]


@pytest.mark.parametrize(("no", "yes"), [(0, 1), (1, 2), (False, True), ("no", "yes")])
def test_yes_or_no_gets_one_of_its_own_values(no, yes):
    table = pd.DataFrame({"age": [20, 21, 22, 60, 21], "owner": [no, yes, yes, no, None]})
    assert KNNImputer(3).fit_transform(table).owner.tolist() == [no, yes, yes, no, yes]


def test_two_measurements_are_not_a_yes_or_no():
    assert KNNImputer(2).fit_transform([[0, 10], [3, 20], [1, nan]])[2, 1] == 15


def test_a_row_with_nothing_gets_the_means_and_the_commonest():
    table = survey(50, 0)
    filled = KNNImputer().fit(table).transform(pd.DataFrame(nan, ["new"], table.columns))
    assert filled.income["new"] == pytest.approx(table.income.mean())
    assert filled.town["new"] == table.town.mode()[0]
    assert filled.dtypes.equals(table.dtypes)


def test_a_single_column_and_constant_columns():
    assert KNNImputer(1).fit_transform([[1], [2], [6], [nan]])[3, 0] == 3
    assert KNNImputer().fit_transform([[0.1, "a"], [nan, None]]).tolist() == [[0.1, "a"]] * 2
    # Sharing only a constant does not make the last row a perfect match.
    imputer = KNNImputer(1).fit([[7, 1, 10], [7, 5, 50], [7, nan, 99]])
    assert imputer.transform([[7, 2, nan]])[0, 2] == 10


@pytest.mark.parametrize("later", [42.0, "text"])
def test_a_column_that_was_empty_is_kept_and_never_overwritten(later):
    train = pd.DataFrame({"a": [1.0, 2, 4], "blank": nan, "b": [10.0, 20, 40]})
    with pytest.warns(UserWarning, match="'blank'"):
        imputer = KNNImputer(1).fit(train)
    new = pd.DataFrame({"a": [1.0, 4], "blank": [later, None], "b": nan})
    assert_frame_equal(imputer.transform(new), new.assign(b=[10.0, 40]))


def test_a_table_keeps_its_index_columns_dtypes_and_cells():
    days = pd.to_datetime(["2020-01-01", "2020-01-03", "2021-06-01", "2020-01-02"]).as_unit("s")
    whole = pd.DataFrame(
        {
            "id": 2**60 + np.array([1, 3, 2**40, 2]),
            "single": np.array([1, 2, 50, 1.5], np.float32),
            "count": pd.array([2, 5, 90, 4], "UInt8"),
            "big": pd.array([2**60, 2**60, 2**61 + 1, 2**60], "Int64"),
            "flag": pd.array([True, True, False, True], "boolean"),
            "size": pd.Categorical(["S", "S", "L", "S"], ["S", "M", "L"], ordered=True),
            "code": pd.Categorical([3, 3, 1, 3]),
            "word": pd.array(["x", "x", "y", "x"], "string"),
            "arrow": pd.array([1, 3, 70, 2], "int32[pyarrow]"),
            "day": days,
            "moment": days.tz_localize("Asia/Tokyo").as_unit("ns"),
            "wait": days - days[0],
        }
    ).set_axis(pd.Index(["p", "q", "q", "p"], name="who"))
    holed = whole.copy()
    holed.iloc[3, 1:] = None
    before = holed.copy()
    assert_frame_equal(KNNImputer(2).fit_transform(holed), whole, check_exact=True)
    assert_frame_equal(holed, before, check_exact=True)


def test_new_rows_may_have_other_categories_and_dtypes():
    imputer = KNNImputer(1).fit(
        pd.DataFrame({"x": [0, 5, 9], "town": ["a", "b", "c"], "owner": [True, False, True]})
    )
    new = pd.DataFrame({"x": [5, 9], "town": pd.Categorical([None, "z"]), "owner": [0.0, nan]})
    filled = imputer.transform(new)
    assert filled.to_numpy().tolist() == [[5, "b", 0], [9, "z", 1]]
    assert filled.dtypes.map(str).tolist() == ["int64", "category", "float64"]


def test_a_fill_too_large_for_its_dtype_is_not_wrapped_round():
    imputer = KNNImputer(1).fit(pd.DataFrame({"x": [0, 1, 2], "n": [1, 2, 300]}))
    new = pd.DataFrame({"x": [0, 2], "n": pd.array([1, None], "UInt8")})
    assert imputer.transform(new).n.tolist() == [1, 300]


def test_arrays_are_neither_changed_nor_shared():
    X = np.array([[0, 10], [1, 20], [5, 60], [1, nan]], np.float32).astype(float)
    imputer = KNNImputer(1).fit(X)
    assert imputer.transform(X.astype(np.float32)).dtype == np.float32
    assert imputer.transform(X)[3, 1] == 20 and np.isnan(X[3, 1])
    X[:] = 0
    assert_array_equal(imputer.transform([[5, None]]), np.array([[5.0, 60]]), strict=True)


def test_bad_input_is_named():
    table = pd.DataFrame({"a": [1.0, 2, 3], "b": [4.0, nan, 9]})
    with pytest.raises(ValueError, match=r"n_neighbors=5.* 3 training rows"):
        KNNImputer().fit_transform(table)
    with pytest.raises(ValueError, match="scale must be True or False"):
        KNNImputer(scale="no").fit(table)
    imputer = KNNImputer(1).fit(table)
    with pytest.raises(ValueError, match=r"\['a', 'b'\] and are now \['b', 'a'\]"):
        imputer.transform(table[["b", "a"]])
    with pytest.raises(ValueError, match="'a' held numbers at fit"):
        imputer.transform(table.assign(a="n/a"))
    with pytest.raises(ValueError, match=r"inf.*column 'a', row 1"):
        imputer.fit(table.assign(a=[1, np.inf, 3]))
    with pytest.raises(NotFittedError):
        imputer.transform(table)


def test_memory_does_not_grow_with_rows_squared():
    X = with_gaps(np.random.default_rng(0).normal(size=(2500, 3)), 0.3).to_numpy()
    KNNImputer().fit_transform(X[:50])
    tracemalloc.start()
    filled = KNNImputer().fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(filled).all()
    assert peak < 8 * len(X) ** 2 / 2


def test_an_array_can_come_back_as_a_table():
    filled = KNNImputer(1).set_output(transform="pandas").fit_transform([[0, 5], [1, nan]])
    assert_frame_equal(filled, pd.DataFrame({"x0": [0.0, 1], "x1": [5.0, 5]}))


def test_a_large_table_gets_the_answers_of_a_small_search():
    rng = np.random.default_rng(0)
    table = with_gaps(survey(7000, 0).assign(debt=rng.normal(0, 1e4, 7000).round()), 0.1)
    imputer = KNNImputer().fit(table)
    few = pd.concat(imputer.transform(table[row : row + 4]) for row in range(0, 60, 4))
    assert_frame_equal(imputer.transform(table)[:60], few, check_exact=True)


def test_in_a_pipeline():
    biopsies = datasets.load_breast_cancer().drop(columns="id")
    model = make_pipeline(KNNImputer(), KNNClassifier())
    assert cross_val_score(model, biopsies.drop(columns="class"), biopsies["class"]).mean() > 0.95


@pytest.mark.parametrize("dtype", ["timestamp[s][pyarrow]", "date32[pyarrow]"])
def test_arrow_dates_are_filled_in_their_own_dtype(dtype):
    days = pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-06", None])
    table = pd.DataFrame({"day": days, "x": [1, 2, 3, 2.5]}).astype({"day": dtype})
    filled = KNNImputer(2).fit_transform(table)["day"]
    assert filled.dtype == dtype
    assert pd.Timestamp(filled[3]) == pd.Timestamp("2020-01-04")
