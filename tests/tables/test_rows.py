import numpy as np
import pandas as pd
import pytest

from evenhand import InputError
from evenhand.tables.inputs import Categorical, Numeric
from evenhand.tables.rows import read_groups, read_inputs, read_rows

TABLE = """,sex,y,split,age,job,zip
0,M,1,a,30,Cook,01234
1,F,,a,41,Pilot,10001
2,F,0,b,52,Pilot,10001
3,f,0,a,NA,cook ,01234
4,F,1,a,"19,5",,20002
"""
OPTIONS = {"where": "split=a", "skip_incomplete": True}


def texts(column):
    return [column.categories[code] if code >= 0 else None for code in column.codes]


@pytest.mark.usefixtures("any_size")
def test_inputs_are_the_other_columns_of_the_kept_rows(write):
    rows = read_rows(write(TABLE), by="sex", label="y", options=OPTIONS)
    age, job, zip_code = rows.inputs
    assert [rows.counts.groups[at] for at in rows.counts.group] == [("M",), ("F",), ("F",)]
    assert rows.counts.label.tolist() == [True, False, True]
    np.testing.assert_array_equal(age.values, [30, np.nan, 19.5])
    assert texts(job) == ["Cook", "Cook", None]
    assert texts(zip_code) == ["01234", "01234", "20002"]


@pytest.mark.parametrize("stray", ["#DIV/0!", "about 9", "Refused"])
def test_one_stray_cell_does_not_turn_amounts_into_categories(stray, write):
    path = write(f"g,pay\na,1\na,{stray}\n" + "".join(f"b,{pay}.5\n" for pay in range(30)))
    with pytest.raises(InputError, match=f"'pay' has '{stray}' in row 2.*among numbers"):
        read_rows(path, by="g", options={})
    assert np.isnan(read_rows(path, by="g", options={"unknown": stray}).inputs[0].values).sum() == 1


def test_an_infinite_input_is_not_taken_for_a_missing_one():
    with pytest.raises(InputError, match="'ratio' has '-inf' in row 2"):
        read_inputs({"ratio": [1, -np.inf]})
    assert np.isnan(read_rows({"ratio": [1, -np.inf]}, options={"unknown": "inf"}).inputs[0].values[1])


def test_codes_that_are_often_numbers_are_categories():
    codes = [*map(str, range(100, 130)), "V57", "V58", "E812", "E888"]
    assert len(read_inputs({"diagnosis": codes})[0].categories) == 34


def test_inputs_can_be_chosen_or_excluded(write):
    def names(**choice):
        return [column.name for column in read_rows(write(TABLE), by="sex", options={}, **choice).inputs]

    assert names(inputs=["JOB", "sex"]) == ["job", "sex"]
    assert names(exclude=["y", "Zip"]) == ["split", "age", "job"]
    with pytest.raises(InputError, match="exclude: there is no column 'pay'"):
        names(exclude="pay")


def test_without_by_everyone_is_one_group(write):
    assert read_rows(write(TABLE), options={}).counts.groups == ((),)


def test_reading_stops_one_row_past_a_limit(write):
    assert len(read_rows(write(TABLE), by="sex", options={}, most_rows=2).counts) == 3


def test_a_dataframes_types_are_kept():
    frame = pd.DataFrame(
        {
            0: [1, None],
            "codes": pd.Categorical([1, 2]),
            "flag": [True, False],
            "text": ["1", "2"],
            "kept": [1, 2],
        }
    )
    inputs = read_inputs(frame, categorical=["kept"])
    assert [type(column) for column in inputs] == [Numeric, Categorical, Categorical, Numeric, Categorical]
    np.testing.assert_array_equal(inputs[0].values, [1, np.nan])


def test_groups_are_sorted_with_the_unknown_last():
    groups, codes = read_groups([10, None, 9, 10])
    assert (groups, codes.tolist()) == ((("9",), ("10",), (None,)), [1, 2, 0, 1])
