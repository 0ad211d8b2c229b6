from datetime import date, timedelta

import numpy as np
import pytest

from evenhand.tables.inputs import Categorical, as_days

DAYS = [date(1999, 11, 20) + timedelta(3 * step) for step in range(40)]


def column(texts):
    return Categorical("when", np.append(np.arange(len(texts)), -1), tuple(texts))


@pytest.mark.parametrize(
    "form",
    [
        "{0:%Y-%m-%d}",
        "{0:%Y-%m-%d}T23:59:01+09:00",
        "{0.year}. {0.month}. {0.day}.",
        "{0.year}년 {0.month}월 {0.day}일",
        "{0.month}/{0.day}/{0.year} 9:30",
        "{0:%d.%m.%Y}",
        "{0:%d/%m/%y}",
    ],
)
def test_each_way_to_write_a_date_gives_its_day(form):
    days = as_days(column([*map(form.format, DAYS), "unknown"]))
    np.testing.assert_array_equal(days.values, [*map(date.toordinal, DAYS), np.nan, np.nan])


@pytest.mark.parametrize("form", ["{0}/{1}/2024", "{0}-{1}", "2024-{0}{1}-A", "{0}{1}.{0}{1}.2024"])
def test_ambiguous_dates_and_codes_are_not_read(form):
    assert as_days(column([form.format(a, b) for a in range(4, 10) for b in range(1, 10)])) is None


@pytest.mark.parametrize(
    "years", [range(1950, 1995), range(1935, 2008), range(1925, 1960), range(2015, 2040), [1970, 2023, 2024]]
)
def test_years_of_two_digits_keep_their_order_and_century(years):
    days = [date(year, 3, day) for year in years for day in range(10, 20)]
    read = as_days(column([f"{day:%m/%d/%y}" for day in days]))
    assert read.values[:-1].tolist() == [day.toordinal() for day in days]
