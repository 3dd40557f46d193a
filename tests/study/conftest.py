import shutil

import numpy as np
import pandas as pd
import pytest

from knnlib import run_study


def invent_members(n=240, seed=0):
    """Members of a club, of whom the few who seldom come and pay by the month leave."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "member id": [f"SECRET-{number}" for number in rng.permutation(n)],
            "visits": rng.uniform(0, 20, n).round(1),
            "plan": rng.choice(["monthly", "yearly"], n),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
            "age": rng.integers(18, 80, n),
            "club": "Riverside",
        }
    )
    table["left"] = np.where((table["visits"] < 6) & (table["plan"] == "monthly"), "yes", "no")
    table.loc[::15, "age"] = -999
    return table


@pytest.fixture
def members():
    return invent_members()


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """One study for the tests that only read: the input file, the folder and the Study."""
    home = tmp_path_factory.mktemp("members")
    invent_members().to_csv(home / "members.csv", index=False)
    study = run_study(home / "members.csv", " LEFT", out=home / "study")
    return home / "members.csv", home / "study", study


@pytest.fixture
def study(saved):
    return saved[2]


@pytest.fixture
def folder(saved, tmp_path):
    """A copy of that folder, to change at will."""
    return shutil.copytree(saved[1], tmp_path / "study")
