import numpy as np
import pandas as pd
import pytest

from knnlib.study.codes import find_codes

AGES = list(range(18, 80))


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*AGES, -999], [-999]),
        ([*AGES, 999], [999]),
        ([*AGES, -99, -98, 9999], [-99, -98, 9999]),
        ([*AGES, -1, -1], [-1]),
        ([*range(0, 40), *[-1] * 30], [-1]),
        ([1, 2, 3, 4, 5, 98, 98, 99, 99], [98, 99]),
        ([-1.9, 12.5, 44.6, -200, -200], [-200]),
        ([2, 300, 1479, *[-200] * 50], [-200]),
        ([*range(-500, 900, 7), *[-999] * 5], [-999]),
        ([1, 1, -999], [-999]),
        ([-12.5, 3, 30, -999.9], [-999.9]),
    ],
)
def test_codes_are_found(values, codes):
    assert find_codes(pd.Series(values)) == codes


@pytest.mark.parametrize(
    "values",
    [
        [*AGES, 99, 99],
        [*range(-1, 30)] * 3,
        [-1, 0, 1] * 9,
        [-1, 1] * 9,
        [199, 499, 799, 999, 999],
        [-999, -640, -20, 310, 870],
        [*AGES, 5000, 5000],
        [-3, -2, -1, *range(43)],
        [*range(-998, 900, 7), *[-999] * 5],
        [0, 0, 99],
        [np.nan, np.nan],
    ],
)
def test_real_values_are_not_codes(values):
    assert find_codes(pd.Series(values)) == []


def test_a_code_can_be_declared_real():
    assert find_codes(pd.Series([*AGES, -999, 999]), real=[999]) == [-999]
