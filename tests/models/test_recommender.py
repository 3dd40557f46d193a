import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_matrix
from sklearn.exceptions import NotFittedError

from knnlib import ItemRecommender, NearestNeighbors, datasets
from tests.reference import distances_to, weights_of

SHOP = [["tea", "milk"], ["tea", "milk", "jam"], ["bread", "jam"], ["tea"], ["soap"]]


def small_table(seed):
    """So few baskets that similarities tie, with a twin item and one that nobody bought."""
    cells = np.random.default_rng(seed).random((9, 6)) < 0.45
    return pd.DataFrame(cells, columns=list("fbdace")).assign(twin=cells[:, 0], unsold=False) * 1


def slow_ranking(table, k, basket):
    columns, scores = table.to_numpy().T, dict.fromkeys(table, 0.0)
    for number in map(table.columns.get_loc, basket):
        distances = distances_to(columns, columns[number], "cosine")
        for other, weight in weights_of(distances, k, without=number).items():
            scores[table.columns[other]] += k * weight * (1 - distances[other])
    others = [item for item in table if item not in basket]
    others.sort(key=lambda item: (-round(scores[item], 9), -table[item].sum(), item))
    return pd.Series(scores)[others]


def as_lists(table):
    return [table.columns[row == 1].tolist() for row in table.to_numpy()]


@pytest.mark.parametrize("k", [1, 2, 4, 7])
@pytest.mark.parametrize("seed", range(4))
def test_recommendations_follow_the_definition(seed, k):
    table = small_table(seed)
    model = ItemRecommender(k).fit(table)
    for basket in [[], ["unsold"], *as_lists(table)]:
        expected, found = slow_ranking(table, k, basket), model.recommend(basket, 99)
        assert found.index.tolist() == expected.index.tolist()
        assert_allclose(found["score"], expected, atol=1e-12)


@pytest.mark.parametrize("n", [1, 3])
def test_hit_rates_follow_the_definition(n):
    table, test = small_table(0), [*as_lists(small_table(1)), ["a", "brand new"]]
    best_sellers = slow_ranking(table, 2, []).index

    def hits(basket, hidden):
        rest = [item for item in basket if item != hidden and item in table]
        guesses = slow_ranking(table, 2, rest).index, best_sellers.drop(rest)
        return [hidden in ranking[:n] for ranking in guesses]

    rates = [np.mean([hits(b, item) for item in b], axis=0) for b in test if len(b) > 1]
    assert_allclose(ItemRecommender(2).fit(table).hit_rate(test, n), np.mean(rates, axis=0))


def test_neighbours_are_those_of_a_cosine_search_over_the_columns():
    table = datasets.load_cosmetics()
    model = ItemRecommender(4).fit(table)
    distances, rows = NearestNeighbors(4, metric="cosine").fit(table.T.to_numpy()).kneighbors()
    for number, item in enumerate(table):
        assert model.similar_items(item).index.tolist() == table.columns[rows[number]].tolist()
        assert_allclose(model.similar_items(item)["similarity"], 1 - distances[number])


def test_a_wide_catalogue_of_rare_items_gives_the_same_neighbours():
    table = small_table(0)
    wide = table.reindex(columns=[*table, *map(str, range(2000))], fill_value=0)
    few, many = ItemRecommender(3).fit(table), ItemRecommender(3).fit(wide)
    for item in table:
        pd.testing.assert_frame_equal(few.similar_items(item), many.similar_items(item))


def test_it_beats_most_popular_on_the_cosmetics():
    table = datasets.load_cosmetics()
    rates = ItemRecommender().fit(table[:700]).hit_rate(table[700:], 2)
    assert rates["neighbours"] > rates["most popular"] + 0.05


def test_tied_neighbours_share_a_place():
    found = ItemRecommender(1).fit([["tea", "milk"], ["tea", "lemon"]]).similar_items("tea")
    assert found["share"].to_dict() == {"lemon": 0.5, "milk": 0.5}


def test_reasons_name_the_voters_strongest_first():
    reasons = ItemRecommender().fit(SHOP).recommend(["tea", "bread"])["because"]
    assert reasons.to_dict() == {"jam": "bread, tea", "milk": "tea", "soap": "(popular)"}


def test_order_and_form_of_the_baskets_do_not_matter():
    table = small_table(2).drop(columns="unsold")
    expected = ItemRecommender(2).fit(table).recommend(["a", "d"], 9)
    lists = as_lists(table)
    for form in (
        table.iloc[::-1, ::-1],
        table.astype(bool),
        table.astype("Int8"),
        [basket * 2 for basket in lists],
        pd.Series(map(set, lists)),
    ):
        model = pickle.loads(pickle.dumps(ItemRecommender(2).fit(form)))
        pd.testing.assert_frame_equal(model.recommend(["d", "a"], 9), expected, check_exact=True)


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
def test_unnamed_items_go_by_their_column_numbers(form):
    model = ItemRecommender().fit(form(np.array([[1, 0, 1], [0, 1, 0], [0, 1, 0]])))
    assert model.recommend(0)["because"].to_dict() == {2: "0", 1: "(popular)"}


def test_a_basket_may_be_given_in_many_ways():
    model = ItemRecommender().fit(SHOP)
    row = pd.Series({"jam": 0, "tea": 1})
    for basket in ("tea", {"tea"}, ["tea", "tea"], pd.Series(["tea"]), row, row.to_frame().T):
        pd.testing.assert_frame_equal(model.recommend(basket), model.recommend(["tea"]))


def test_a_series_of_item_numbers_is_a_list_not_a_row():
    model = ItemRecommender().fit([[0, 2], [1, 3], [2, 3]])
    pd.testing.assert_frame_equal(model.recommend(pd.Series([2, 3])), model.recommend([2, 3]))


@pytest.mark.parametrize(
    ("baskets", "words"),
    [
        (datasets.load_cosmetics().reset_index(), "'Basket', row 1 holds 2.*ID column"),
        (pd.DataFrame({"tea": [1, None], "jam": [0, 1]}), "'tea', row 1 holds nan"),
        (pd.DataFrame([[1, 0]], columns=["tea", "tea"]), "Two columns"),
        (csr_matrix([[2, 1]]), "table > 0"),
        ([[1, 0, 1], [0, 1, 1]], "rows of 0s and 1s"),
        (["tea", "jam"], "Basket 0 is 'tea'"),
        ([["tea"], ["jam", None]], "Basket 1 holds a missing"),
        ([[["tea"], ["jam"]]], "a name or a number"),
        ("baskets.csv", "got a str"),
        ([], "two items"),
        (np.zeros((3, 3)), "some purchases"),
    ],
)
def test_bad_baskets_are_refused(baskets, words):
    with pytest.raises(ValueError, match=words):
        ItemRecommender().fit(baskets)


def test_bad_questions_are_refused():
    with pytest.raises(NotFittedError):
        ItemRecommender().recommend(["tea"])
    model = ItemRecommender().fit(SHOP)
    with pytest.raises(ValueError, match="Did you mean 'milk'"):
        model.recommend(["Milk"])
    with pytest.raises(ValueError, match="n must be"):
        model.recommend(["tea"], 0)
    with pytest.raises(ValueError, match="No basket has two"):
        model.hit_rate([["tea"]])
    with pytest.raises(ValueError, match="no item that fit saw"):
        model.hit_rate([["nails", "glue"]])
