"""A policy as one SQL expression that DuckDB, SQLite and PostgreSQL all read alike."""

import re
from collections import defaultdict
from math import inf, isfinite
from sys import float_info

import numpy as np

from evenhand.errors import InputError
from evenhand.tools.thresholds.record import Binned, Decider, Named

# As Python writes them. Other spellings come only from text, which is matched as text.
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d*[1-9])?(e-\d\d?)?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{6})?([+-]\d\d:\d\d)?)?")
_SPAN = re.compile(r"(-?\d+ days?, )?\d\d?:\d\d:\d\d(\.\d{6})?")


def to_sql(decider: Decider) -> str:
    """Give 1 or 0, and NULL for a group that fitting never saw or a score that is not a finite number."""
    thresholds = decider.thresholds_for("SQL", "SQL")
    conditions = [_conditions(part) for part in decider.by]
    lines = ["CASE", f"  WHEN NOT COALESCE({_is_number(decider.score)}, FALSE) THEN NULL"]
    for group, threshold in zip(decider.groups, thresholds, strict=True):
        member = " AND ".join(of_column[str(name)] for of_column, name in zip(conditions, group, strict=True))
        lines.append(f"  WHEN {member}\n    THEN {_decision(decider.score, threshold)}")
    return "\n".join([*lines, "END"])


def _decision(score: str, threshold: float) -> str:
    if not isfinite(threshold):
        return "0" if threshold > 0 else "1"
    return f"CASE WHEN {_double(score)} >= {_number(threshold)} THEN 1 ELSE 0 END"


def _conditions(part: Named | Binned) -> dict[str, str]:
    if isinstance(part, Binned):
        return {name: _in_range(part, name) for name in part.names}
    texts = defaultdict(list)
    for text, name in part.texts.items():
        texts[name].append(_quoted(text, "'"))
    column = _quoted(part.column, '"')
    is_typed = any(all(map(form.fullmatch, part.names)) for form in (_NUMBER, _MOMENT, _SPAN))
    listed = {name: f"CAST({column} AS TEXT) IN ({', '.join(sorted(own))})" for name, own in texts.items()}
    return {
        name: f"({test} OR {_same_value(column, name)})" if is_typed else test
        for name, test in listed.items()
    }


def _same_value(column: str, name: str) -> str:
    """Match a number or a time, which each engine and type writes its own way: 1.50, 1.0e-05, 09:30:00.5.

    An engine reads a quoted literal in the column's own type, so in a column of text 1.10 is still not 1.1.
    It may round the literal to that type, which a second test rules out.
    """
    text, equal = f"CAST({column} AS TEXT)", f"{column} = '{name.replace(',', '')}'"
    if not _NUMBER.fullmatch(name):
        return f"{equal} AND {text} LIKE '%:%'" if _MOMENT.fullmatch(name) else equal
    if re.fullmatch(r"-?\d{1,6}", name):  # engines write longer floats with an exponent
        return f"RTRIM({text}, '0') = '{name}.'"
    distance = f"ABS(CAST({text} AS DOUBLE PRECISION) - {_number(float(name))})"
    return f"CASE WHEN {equal} THEN {distance} <= {_number(abs(float(name)) * 1e-14)} END"


def _in_range(part: Binned, name: str) -> str:
    low, high = part.range_of(name)
    tests = [_is_number(part.column)]
    tests += [_reaches(part.column, low)] if low > -inf else []
    tests += [f"NOT {_reaches(part.column, high)}"] if high < inf else []
    tests += [f"{_double(part.column)} <> {_number(value)}" for value in part.unknown if low <= value < high]
    return " AND ".join(tests)


def _reaches(column: str, edge: float) -> str:
    """The user chose this edge, so a float32 that stands for it may fall just short, as 0.7 does."""
    with np.errstate(over="ignore"):
        narrow = float(np.float32(edge))
    stands_for_it = f" OR {_double(column)} = {_number(narrow)}" if -inf < narrow < edge else ""
    return f"({_double(column)} >= {_number(edge)}{stands_for_it})"


def _is_number(column: str) -> str:
    # NaN is above every number in DuckDB and PostgreSQL, and SQLite casts any text, even a blank, to 0.
    identifier = _quoted(column, '"')
    return f"ABS({_double(column)}) <= {_number(float_info.max)} AND {_double(column)} = {identifier}"


def _double(column: str) -> str:
    return "CAST({} AS DOUBLE PRECISION)".format(_quoted(column, '"'))


def _number(value: float) -> str:
    """An exponent makes DuckDB read a double, and not a decimal that it would round a second time."""
    text = repr(float(value))
    return text if "e" in text else text + "e0"


def _quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise InputError(
            f"SQL cannot hold the NUL character in {text!r}. Remove it, and fit again.",
            f"{text!r} 값에 든 NUL 문자는 SQL에 넣을 수 없습니다. 그 문자를 지우고 정책을 다시 만드세요.",
        )
    return quote + text.replace(quote, quote * 2) + quote
