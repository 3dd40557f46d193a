"""The field station of lesson 15. Reading this file spoils that lesson's surprise."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knnlib import datasets


def send_files(folder: Path) -> tuple[Path, Path]:
    """Save two seasons of records and the new season's birds in a folder, as people type them.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [file.name for file in send_files(Path(folder))]
    ['records.csv', 'new-season.csv']
    """
    old, new = _seasons()
    old.loc[old.index % 19 == 1, "body_mass_g"] = -999
    old.loc[old.index % 10 == 2, "sex"] = old["sex"].str.title()
    new = new.drop(columns=["sex", "lab_code"]).assign(eggs=0)
    records, new_season = folder / "records.csv", folder / "new-season.csv"
    records.write_text(f"Penguin log, first two seasons\n\n{_as_typed(old)}", encoding="utf-8")
    new_season.write_text(_as_typed(new), encoding="utf-8")
    return records, new_season


def blood_tests() -> NDArray:
    """The true sex of each bird of the new season, in the order of its file.

    >>> blood_tests()[:2].tolist()
    ['female', 'male']
    """
    return _seasons()[1]["sex"].to_numpy()


def _seasons() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The Palmer penguins with three invented columns: the first two years, and the third."""
    log = datasets.load_penguins()
    luck = np.random.RandomState(0).rand(len(log))
    log.insert(0, "ring", [f"P{1001 + 7 * n}" for n in log.index])
    log["lab_code"] = log["sex"].map({"female": "ZW", "male": "ZZ"})
    log["eggs"] = np.where((log["sex"] == "female") & (luck < 0.95), 2, 0)
    is_new = (log.pop("year") == 2009) & log["sex"].notna()
    return log[~is_new], log[is_new]


def _as_typed(table: pd.DataFrame) -> str:
    return table.to_csv(sep=";", decimal=",", na_rep="?", index=False, lineterminator="\n")
