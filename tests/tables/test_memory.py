import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from evenhand import InputError
from evenhand.tables.counting import count_decisions

pytestmark = pytest.mark.usefixtures("any_size")

CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "objects": lambda values: np.array(values, dtype=object),
    "column": lambda values: np.array(values, dtype=object)[:, np.newaxis],
    "masked": lambda values: np.ma.array(
        [value or values[0] for value in values], mask=[v is None for v in values]
    ),
    "pandas": pd.Series,
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas categories": lambda values: pd.Series(values, dtype="category"),
    "pandas nullable": lambda values: pd.Series(values).convert_dtypes(),
    "pandas on Arrow": lambda values: pd.Series(values).convert_dtypes(dtype_backend="pyarrow"),
    "pandas array": pd.array,
    "pandas index": pd.Index,
    "pandas frame": lambda values: pd.DataFrame({"g": values}),
    "Polars": pl.Series,
    "Arrow": pa.array,
    "Arrow chunks": lambda values: pa.chunked_array([values[:3], values[3:]], pa.array(values).type),
    "Arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}


def count(data=None, options=None, **arguments):
    return count_decisions(data, options=options or {}, **arguments)[0]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(("first", "second"), [("a", "b"), (1, 700), (0.1, 2.5)])
def test_a_missing_group_is_unknown_in_every_container(container, first, second, tally):
    by = CONTAINERS[container]([first, first, second, None])
    expected = {(str(first), 1): 2, (str(second), 0): 1, (None, 1): 1}
    assert tally(count(by=by, decision=[1, 1, 0, 1])) == expected


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        lambda columns: pl.DataFrame(columns).to_dicts(),
    ],
)
def test_any_dataframe_will_do(make, tally):
    data = make({" Sex": ["F", "M"], "hired": [True, False], "other": [[1], [2]]})
    assert tally(count(data, by="sex", decision="HIRED")) == {("F", 1): 1, ("M", 0): 1}


def test_mixed_types_are_read_as_a_file_would_be(tally):
    frame = pd.DataFrame(
        {
            0: [1, "1", 1.0, "x", pd.NA, np.nan],
            1: [True, "yes", 1, "No", 0.0, 0],
            2: [0.5, "0.25", 1, Decimal("0.75"), 0, 0],
        }
    )
    assert tally(count(frame, by=0, label=1, score=2)) == {
        ("1", 1, 1): 2,
        ("1", 1, 0): 1,
        ("x", 0, 1): 1,
        (None, 0, 0): 2,
    }


def test_pandas_works_without_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd
from evenhand.tables import counting
frame = pd.DataFrame({"g": ["a", None, "b"], "m": [1, "x", 2.5], "d": pd.array([1, 0, 1], dtype="Int64")})
frame["c"], frame["t"] = frame.g.astype("category"), pd.Timestamp("2024-01-02")
print(counting.count_decisions(frame, by=list("gmct"), decision="d", options={})[0].groups[0])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.stdout.splitlines() == ["('a', '1', 'a', '2024-01-02')"], done.stderr


@pytest.mark.parametrize("dtype", [str, object])
def test_rare_values_in_a_long_array_are_found(dtype):
    by = np.array(["a", "bb", "ccc"], dtype=dtype)[np.arange(30_000) % 2]
    by[[7, 29_999]] = "ccc"
    counts = count(by=by[::-1], decision=np.ones(30_000))
    assert dict(zip(counts.groups, counts.sizes, strict=True)) == {
        ("a",): 15_000,
        ("bb",): 14_998,
        ("ccc",): 2,
    }


@pytest.mark.parametrize(
    "by",
    [
        {"sex": ["F", "M"], "age": [1, 2]},
        pd.DataFrame({"sex": ["F", "M"], "age": [1, 2]}),
        [pd.Series(["F", "M"], name="sex"), np.array([1, 2])],
        np.array([["F", 1], ["M", 2]]),
        [("F", 1), ("M", 2)],
    ],
)
def test_by_can_be_several_arrays(by):
    assert count(by=by, decision=[1, 0]).groups == (("F", "1"), ("M", "2"))


def test_a_dataframe_and_an_array_can_be_mixed(tally):
    frame = pd.DataFrame({"sex": ["F", "M"], "decision": [0, 0]}, index=[5, 3])
    assert tally(count(frame, by="sex", decision=np.array([1, 0]))) == {("F", 1): 1, ("M", 0): 1}
    with pytest.raises(InputError, match="different pandas indexes"):
        count(frame, by="sex", decision=pd.Series([1, 0]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"by": pd.Series(["a", "b"]), "decision": pd.Series([1, 0], index=[1, 0])},
            "by and decision have different",
        ),
        ({"by": ["a", "b"], "decision": [1]}, "by has 2 values, but decision has 1"),
        ({"by": "sex", "decision": "hired"}, "pass `data` too"),
        ({"by": ["a", "b"], "score": np.eye(2)}, r"\[:, 1\]"),
        ({"by": ["a", "b"], "decision": [[1], [0]]}, "one number or text"),
        ({"by": ["a"], "decision": pd.DataFrame({"a": [1], "b": [0]})}, "one value for each row"),
        ({"by": [], "decision": []}, "no rows"),
        ({"by": None, "decision": [1]}, "`by`"),
        ({"by": ["a"]}, "`decision`"),
        ({"data": np.ones(3), "by": "a", "decision": "b"}, "path or a dataframe"),
        ({"data": pl.LazyFrame({"a": [1]}), "by": "a", "decision": [1]}, "must name a column"),
        ({"data": {"a": [1]}, "by": "a", "decision": "b"}, "decision: there is no column 'b'.*'a'"),
        ({"data": {"a": [1]}, "by": ["a", "A"], "decision": "a"}, "given twice"),
        ({"data": pl.DataFrame({"a": [[1]], "b": 1}), "by": "a", "decision": "b"}, "one number or text"),
        ({"by": ["a"], "score": pd.to_datetime(["2024-01-01"])}, "must hold numbers"),
    ],
)
def test_bad_arguments_get_one_clear_error(arguments, message):
    with pytest.raises(InputError, match=message):
        count(**arguments)
