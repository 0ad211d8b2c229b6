import duckdb
import polars as pl
import pytest

from evenhand import InputError
from evenhand.tables.counting import count_decisions, count_scores
from evenhand.tables.rows import read_rows

pytestmark = pytest.mark.usefixtures("any_size")


def table(texts, mark="\t"):
    return f"g{mark}d{mark}x\n" + "".join(f"a{mark}1{mark}{text}\n" for text in texts)


def scores(data, **options):
    return sorted(count_scores(data, by="g", score="x", options=options)[0].score.tolist())


READ_AS = [
    (["0.5", "1.234"], [0.5, 1.234]),
    (["1.234", "2"], [1.234, 2]),
    (["0,5", "1,234"], [0.5, 1.234]),
    (["0,5", "1.234"], [0.5, 1234]),
    (["1,234", "1,234.5"], [1234, 1234.5]),
    (["1,234", "1,234,567"], [1234, 1234567]),
    (["1.234,5", "2\u202f345,5"], [1234.5, 2345.5]),
    (["0,25", "0.5"], [0.25, 0.5]),
    (["57.7%", "70 %"], [0.577, 0.7]),
    (["−1.5", " .5 ", "+2", "1E3"], [-1.5, 0.5, 2, 1000]),
    (["1,5E-03", "2"], [0.0015, 2]),
    (["$5.50", "1'200.50"], [5.5, 1200.5]),
]


@pytest.mark.parametrize(("texts", "numbers"), READ_AS)
def test_a_column_shows_how_it_writes_numbers(texts, numbers, write):
    assert scores(write(table(texts))) == numbers
    assert scores(duckdb.from_arrow(pl.DataFrame({"g": "a", "x": texts}).to_arrow())) == numbers


@pytest.mark.parametrize(
    ("texts", "mark"), [(["7", "1,234"], "\t"), (["7", "1.234"], ";"), (["0,5", "1,234", "0.5"], "\t")]
)
@pytest.mark.parametrize("skip", [False, True])
def test_an_ambiguous_number_is_never_guessed_or_skipped(texts, mark, skip, write):
    with pytest.raises(InputError, match=r"(?s)'1.234' in row 2.*thousands separator.*decimal="):
        scores(write(table(texts, mark)), skip_incomplete=skip)


def test_the_decimal_mark_can_be_given(write):
    path = write(table(["7", "1,234"]))
    assert scores(path, decimal=".") == [7, 1234]
    assert scores(path, decimal=",") == [1.234, 7]


def test_a_count_of_1_000_is_not_taken_for_one(write):
    path = write(table(["15", "1.000"]))
    with pytest.raises(InputError, match="thousands separator"):
        count_decisions(path, by="g", decision="d", options={"count": "x"})
    assert count_decisions(path, by="g", decision="d", options={"count": "x", "decimal": ","})[0].sizes == [
        1015
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_the_decimal_mark_may_show_anywhere(order, write):
    assert set(scores(write(table((["1.234"] * 10_001 + ["0,5"])[::order])))) == {0.5, 1234}


@pytest.mark.parametrize("text", ["1 2", "5'11", "about 1", "inf", "NaN", "#DIV/0!", "1e999"])
def test_what_is_not_a_number_is_not_read(text, write):
    with pytest.raises(InputError, match="row 2"):
        scores(write(table(["0.5", text])))


def test_inputs_follow_the_same_rules(write):
    assert read_rows(write(table(["0,5", "1,234"])), inputs="x", options={}).inputs[0].values.tolist() == [
        0.5,
        1.234,
    ]
    with pytest.raises(InputError, match=r"(?s)'x' has '1,234'.*decimal="):
        read_rows(write(table(["7", "1,234"])), options={})


def test_percentages_are_not_compared_with_a_threshold_in_points(write):
    with pytest.raises(InputError, match=r"(?s)75%.*threshold=0\.5"):
        count_decisions(write(table(["75%", "20%"])), by="g", score="x", threshold=50, options={})
