import os

import numpy as np
import pandas as pd
import pytest


def test_columns_are_matched_by_name_and_rows_keep_their_order(study, members):
    new = members[::-3].drop(columns="left")
    expected = study.predict(members)["prediction"][::-3]
    found = study.predict(new[new.columns[::-1]].rename(columns=str.upper))
    pd.testing.assert_series_equal(found["prediction"], expected)
    assert list(found)[-4:] == ["MEMBER ID", "prediction", "probability", "probability of yes"]


def test_the_threshold_decides_and_the_probability_is_the_predicted_class(study, members):
    found = study.predict(members.assign(visits=np.linspace(4, 8, len(members))))
    is_yes, chance = found["prediction"] == "yes", found["probability of yes"]
    assert is_yes.tolist() == (chance >= study.results["threshold"]).tolist()
    np.testing.assert_allclose(found["probability"], chance.where(is_yes, 1 - chance))


def test_new_categories_and_empty_cells_get_a_prediction(study, members):
    new = members[:3].assign(plan=["weekly", None, " MONTHLY"], visits=[None, 15, 1])
    with pytest.warns(UserWarning, match="In 'plan', 'weekly' matches no category"):
        assert study.predict(new)["prediction"].tolist() == ["no", "no", "yes"]


def test_a_code_that_training_never_saw_is_an_empty_cell(study, members):
    with pytest.warns(UserWarning, match="'-999' was taken as a code"):
        coded = study.predict(members[:9].assign(visits=-999, plan="monthly"))
    with pytest.warns(UserWarning, match="'visits' is empty"):
        empty = study.predict(members[:9].assign(visits=None, plan="monthly"))
    assert coded["prediction"].tolist() == empty["prediction"].tolist() == ["no"] * 9


def test_a_column_called_prediction_is_not_overwritten(study, members):
    found = study.predict(members[:2].assign(prediction="mine"))
    assert found["prediction"].tolist() == ["mine", "mine"]
    assert set(found["prediction (2)"]) <= {"yes", "no"}


def test_a_missing_column_is_named(study, members):
    with pytest.raises(ValueError, match="lacks 1 column that the model needs: 'plan'"):
        study.predict(members.drop(columns="plan"))


def test_the_voters_add_up_to_the_probability(study, members):
    row = members[:1].assign(visits=6.0, plan="monthly")
    voters = study.explain(row.iloc[0])
    chance = study.predict(row)["probability of yes"].item()
    assert voters["weight"][voters["left"] == "yes"].sum() == pytest.approx(chance)
    assert len(voters) >= study.results["k"]


def test_an_empty_row_keeps_its_place_and_gets_no_prediction(study, members, tmp_path):
    new = members[:4].drop(index=1).reindex(range(4))
    new.to_excel(tmp_path / "new.xlsx", index=False)
    expected = study.predict(members[:4])["prediction"].mask(new.index == 1)
    for source in (new, tmp_path / "new.xlsx"):
        pd.testing.assert_series_equal(study.predict(source)["prediction"], expected)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no /dev/fd")
def test_new_rows_may_come_through_a_pipe(study, members):
    reader, writer = os.pipe()
    with os.fdopen(reader), os.fdopen(writer, "w", encoding="utf-8") as pipe:
        members[:5].to_csv(pipe, index=False)
        pipe.close()
        found = study.predict(f"/dev/fd/{reader}")
    assert found["prediction"].tolist() == study.predict(members[:5])["prediction"].tolist()


def test_two_columns_with_a_feature_s_name_are_refused(study, members):
    with pytest.raises(ValueError, match="two columns named 'visits'"):
        study.predict(pd.concat([members, members["visits"]], axis=1))


def test_a_number_in_another_unit_is_pointed_out(study, members):
    with pytest.warns(UserWarning, match="'365' lies far outside"):
        study.predict(members[:1].assign(visits=365))
