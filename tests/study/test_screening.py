import numpy as np
import pandas as pd
import pytest

from knnlib import datasets
from knnlib.study.identifiers import identifies
from knnlib.study.screening import GIVEAWAY, screen

N = 400
RNG = np.random.default_rng(0)
AMOUNT = RNG.normal(size=N)
LABEL = np.where(AMOUNT > 0.5, "yes", "no")
NOISE = RNG.normal(size=N)


def screened(name, values, answers=LABEL, keep=(), drop=()):
    table = pd.DataFrame({"noise": NOISE, name: values, "y": answers})
    task = "classification" if answers is LABEL else "regression"
    return screen(table, "y", task, {name: identifies(table[name])}, keep, drop)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", RNG.permutation(N), "only numbers the rows"),
        ("CustomerID", RNG.integers(0, 90, N), "identifier"),
        ("account_no", RNG.integers(0, 10**5, N), "identifier"),
        ("column 1", RNG.integers(10**5, 10**7, N), "identifier"),
        ("who", [f"person {n}" for n in range(N)], "identifier or a name"),
        ("Last name", [f"family {n % 60}" for n in range(N)], "identifier"),
        ("Customer", [f"person {n % 60}" for n in range(N)], "identifier"),
        ("Mobile", [f"+44 7700 9{n % 60}" for n in range(N)], "identifier"),
        ("owner", [f"p{n % 6}@example.org" for n in range(N)], "whose row"),
        ("Customer name", [f"Zq {n % 3}" for n in range(N)], "whose row"),
        ("Acct", 4_000 + np.arange(N) % 12, "whose row"),
        ("Ref", 40_031_017 + 7 * (np.arange(N) % 12), "whose row"),
        ("Sold by", ["Okafor, Mary", "Li, Wei", "Zuma, Thabo", "Ito, Ren"] * 100, "whose row"),
        ("Unit", [f"C-{1000 + n % 50}" for n in range(N)], "identifier"),
        ("box", [f"ring me on {n} any day" if n < 5 else None for n in range(N)], "free text"),
        ("ZIP Code", RNG.integers(90000, 90100, N), "postal code"),
        ("remark", [f"rang on day {n % 150} about the bill" for n in range(N)], "free text"),
        ("site", ["north"] * N, "constant"),
        ("blank", [np.nan] * N, "empty"),
        ("code", np.where(LABEL == "yes", 7, 3), GIVEAWAY),
        ("kind", [f"{label}{n % 9}" for n, label in enumerate(LABEL)], GIVEAWAY),
        ("score", AMOUNT, GIVEAWAY),
        ("refund", np.where(LABEL == "yes", NOISE, np.nan), GIVEAWAY),
    ],
)
def test_columns_are_left_out_with_their_reason_unless_kept(name, values, reason):
    assert reason in screened(name, values).dropped[name]
    assert screened(name, values, keep=[name]).features == ["noise", name]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("salary", RNG.integers(20_000, 200_000, N)),
        ("paid", RNG.integers(0, 500, N)),
        ("shop id", RNG.integers(0, 5, N)),
        ("city name", [f"town {n % 40}" for n in range(N)]),
        ("Customer", ["new", "returning"] * 200),
        ("Title", ["Mr", "Mrs", "Miss", "Dr"] * 100),
        ("district", ["Victoria Park", "St James", "East Ham", "Grace Bay"] * 100),
        ("day", 20240101 + np.arange(N) % 28),
        ("budget", 10_000_000 + 500_000 * (np.arange(N) % 20)),
        ("when", pd.date_range("2020-01-01", periods=N)),
        ("ticked", np.where(NOISE > 0, 1, np.nan)),
        ("clue", AMOUNT + 0.2 * NOISE),
    ],
)
def test_honest_columns_stay(name, values):
    assert screened(name, values).dropped == {}
    assert screened(name, values, drop=[name]).features == ["noise"]


def test_an_amount_in_another_unit_gives_the_target_away():
    assert screened("cents", np.exp(AMOUNT).round(2), AMOUNT).dropped == {"cents": GIVEAWAY}
    close = screened("clue", AMOUNT + 0.2 * NOISE, AMOUNT)
    assert (close.dropped, close.suspects) == ({}, ["clue"])


def test_what_is_fixed_for_each_person_does_not_give_away_their_answer():
    people = pd.DataFrame({"income": NOISE, "y": LABEL})[:40]
    visits = people.loc[people.index.repeat(200)].assign(hour=RNG.normal(size=8000))
    found = screen(visits, "y", "classification", {}, (), ())
    assert (found.dropped, found.suspects) == ({}, [])


def test_an_easy_problem_is_no_leak():
    assert screen(datasets.load_iris(), "species", "classification", {}, (), ()).dropped == {}
    blobs = pd.DataFrame(RNG.normal(size=(N, 3)) + 20 * (LABEL == "yes")[:, None]).assign(y=LABEL)
    assert screen(blobs, "y", "classification", {}, (), ()).features == [0, 1, 2]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"drop": ["noise"]}, "No column is left.*'site': It is constant"),
        ({"drop": ["y"]}, "is the target"),
        ({"drop": ["site"], "keep": ["site"]}, "both kept and dropped"),
    ],
)
def test_impossible_choices_are_refused(flags, message):
    with pytest.raises(ValueError, match=message):
        screened("site", ["north"] * N, **flags)
