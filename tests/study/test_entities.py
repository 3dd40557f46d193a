import numpy as np
import pandas as pd
import pytest

from knnlib import run_study
from knnlib.study.cleaning import clean
from knnlib.study.entities import find_entities
from knnlib.study.splitting import set_aside


def orders(people=40, each=6):
    """Each person has an answer of their own, which nothing about them explains."""
    rng = np.random.default_rng(0)
    who = np.arange(people).repeat(each)
    return pd.DataFrame(
        {
            "customer": [f"Zq {number}" for number in who],
            "age": rng.uniform(18, 80, people).round(2)[who],
            "height": rng.uniform(150, 200, people).round(1)[who],
            "total": rng.uniform(5, 90, len(who)).round(2),
            "y": rng.permutation(["stays", "goes"] * (people // 2))[who],
        }
    )


def entities(table, keep=(), group=None):
    cleaned = clean(table, "y", None, (), {})
    return find_entities(cleaned.rows, "y", cleaned.task, keep, group)


def test_recognising_a_customer_earns_nothing():
    study = run_study(orders(), "y")
    assert set(study.model.training["age"]).isdisjoint(study.held_out["age"])
    assert study.results["verdict"]["finding"] == "no pattern"
    assert list(study.results["dropped"]) == ["customer"]
    assert "same 'customer' stayed on one side" in study.results["notes"][-1]


def test_customers_come_before_their_orders_and_before_those_who_served_them():
    rows = np.arange(240)
    table = orders().assign(order_id=rows // 2, employee_name=[f"E {n}" for n in rows % 25])
    assert entities(table).column == "customer"
    assert entities(table, keep=["customer", "employee_name"]).column == "order_id"


def test_guests_and_blanks_are_not_one_person():
    table = orders(60)
    table.loc[:119, "customer"] = ["Guest"] * 90 + [None] * 30
    assert entities(table).rows.index.nunique() == 120 + 40


def test_any_column_can_be_named_as_the_group():
    found = entities(orders().drop(columns="customer"), group="age")
    assert (found.rows.index.nunique(), list(found.identifiers)) == (40, ["age"])
    with pytest.raises(ValueError, match="too few groups"):
        entities(orders(10), group="customer")
    with pytest.raises(ValueError, match="is the target"):
        entities(orders(), group="y")


def test_with_too_few_people_the_verdict_says_whom_the_score_is_for():
    results = run_study(orders(10), "y").results
    assert "customer" in results["dropped"]
    assert any("same people" in caution for caution in results["verdict"]["cautions"])


def test_a_log_that_drifts_is_split_by_period():
    steps = np.random.default_rng(0).normal(size=480)
    log = pd.DataFrame({"time": pd.date_range("2025-01-01", periods=480), "y": steps.cumsum()})
    found = entities(log)
    _, held_out = set_aside(found.rows, "y", "regression", 0)
    assert found.clock == "time"
    assert (held_out["time"].diff() == pd.Timedelta(days=1)).mean() > 0.9
    assert entities(log.assign(y=steps)).clock is None
