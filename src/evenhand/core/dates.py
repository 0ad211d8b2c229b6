"""Columns of dates, which tables hand over as text."""

import re
from datetime import date
from math import nan

import numpy as np

from evenhand.core.inputs import Categorical, Input, Numeric

_DATE = re.compile(
    r"(?P<year>(?:19|20)\d\d)(?:[-./]|년) ?(?P<month>\d\d?)(?:[-./월] ?(?P<day>\d\d?)?|$)"
    r"|(?P<first>\d\d?)(?P<mark>[-./])(?P<second>\d\d?)(?P=mark)(?P<last>(?:19|20)?\d\d)\b"
)
_FEWEST_DATES = 20
_MOST_GLANCED = 1_000
_LONGEST = len("2024년 12월 25일")
_LAST_CENTURY = 69  # a year of two digits from here on is 19xx, as in POSIX


def is_dates(column: Input) -> bool:
    if isinstance(column, Numeric) or len(column.categories) < _FEWEST_DATES:
        return False
    some = column.categories[:: 1 + len(column.categories) // _MOST_GLANCED]
    return sum(bool(_DATE.match(value)) for value in some) > 0.9 * len(some)


def as_days(column: Categorical) -> Numeric | None:
    """Give each date as `date.toordinal` does, with NaN for other text.

    Give None where these are not dates, or nothing shows whether the day or the month comes first.
    """
    if not is_dates(column):
        return None
    starts = [value[:_LONGEST] for value in column.categories]
    matches = {start: _DATE.match(start) for start in set(starts)}
    readings = [
        {start: _day(match, day_first) for start, match in matches.items()} for day_first in (False, True)
    ]
    read = [int(np.isfinite(list(reading.values())).sum()) for reading in readings]
    year_last = any(match and match["last"] for match in matches.values())
    if max(read) < len(matches) / 2 or (year_last and read[0] == read[1]):
        return None
    days = readings[int(np.argmax(read))]
    return Numeric(column.name, np.array([*map(days.__getitem__, starts), nan])[column.codes])


def _day(match: re.Match[str] | None, day_first: bool) -> float:
    if match is None:
        return nan
    if match["year"]:
        year, month, day = int(match["year"]), int(match["month"]), int(match["day"] or 1)
    else:
        year, month, day = (int(match[part]) for part in ("last", "first", "second"))
        year += 0 if year > 99 else 1900 if year >= _LAST_CENTURY else 2000
        month, day = (day, month) if day_first else (month, day)
    try:
        return date(year, month, day).toordinal()
    except ValueError:
        return nan
