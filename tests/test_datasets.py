import hashlib

import pytest

from knnlib import datasets
from knnlib._bundle import DATA


@pytest.mark.parametrize("file", sorted(DATA.glob("*.csv")), ids=lambda file: file.name)
def test_each_file_has_its_recorded_checksum(file):
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    assert f"{digest}  {file.name}" in (DATA / "README.md").read_text(encoding="utf-8")


def test_the_flaws_that_lessons_teach_are_still_there():
    assert (datasets.load_loans()["Experience"] < 0).sum() == 52
    assert datasets.load_breast_cancer().isna().sum().sum() == 16


def test_an_unknown_name_lists_the_files():
    with pytest.raises(ValueError, match="penguins"):
        datasets.path("pengins")
