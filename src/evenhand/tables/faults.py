"""Messages about values that cannot be used. Each reads the table again to find the first such row."""

from dataclasses import replace

import narwhals as nw

from evenhand.errors import InputError, listed, option
from evenhand.stats.names import fold
from evenhand.tables.numerals import MISSING_WORDS, NUMBER_LIKE, is_ambiguous
from evenhand.tables.reading import UNREADABLE, Reading, role
from evenhand.tables.series import text_of
from evenhand.tables.sides import SIDE_OPTIONS, shown
from evenhand.tables.table import FILE, ROW, collect, is_finite

_RULES = {
    "score": "a finite number",
    "count": "a whole number from 0 to 1e15",
    "weight": "a number from 0 to 1e15",
}
_SKIP = option("skip_incomplete", True)


def missing_side(reading: Reading, name: str, rows: int, values: set[str | None]) -> InputError:
    """For a label or decision that is blank or on neither side."""
    column = reading.roles.single[name]
    texts = [value for value in values if value is not None]
    source, dtype = nw.col(column), reading.table.schema[column]
    if dtype.is_numeric() or dtype == nw.Boolean:
        number = source.cast(nw.Float64)
        numbers = [float({"True": 1, "False": 0}.get(text, text)) for text in texts]
        blank, strange = ~is_finite(number), number.is_in(numbers or [float("inf")])
    else:
        blank, strange = source.is_null(), source.cast(nw.String).is_in(texts or [" "])
    faulty = strange.fill_null(False) | blank if None in values else strange.fill_null(False)
    value, place = _first(reading, column, faulty) or (next(iter(values)), "")
    yes, no = SIDE_OPTIONS[name]
    start = (
        f"{name}: {column!r} is missing or unreadable in {_rows(rows)}. The first is {_quoted(value)}{place}."
    )
    if strangers := [text for text in shown(values) if fold(text) not in MISSING_WORDS]:
        fix = f"Put {listed(strangers)} on a side with {option(yes)} or {option(no)}"
    else:
        fix = f"If that means no, say so with {option(no, (value or '').strip())}. Otherwise fill it in"
    return InputError(f"{start} {fix}, or leave such rows out with {_SKIP}.")


def one_side_left(reading: Reading, name: str, left: set[str | None], values: set[str | None]) -> InputError:
    column, blank = reading.roles.single[name], shown(values)[0]
    return InputError(
        f"skip_incomplete: without its incomplete rows, {column!r} would have only {listed(shown(left))}. "
        f"If {_quoted(blank)} means no, say so with {option(SIDE_OPTIONS[name][1], blank)}."
    )


def wrong_number(reading: Reading, name: str) -> InputError | None:
    """For a number that is there but cannot be used. Skipping those would drop people by their values."""
    column = reading.roles.single[name]
    source = nw.col(column)
    if reading.table.is_text(column):
        written = source.cast(nw.String).str.contains(NUMBER_LIKE).fill_null(False)
    else:
        written = is_finite(source.cast(nw.Float64))
    first = _first(reading, column, written & ~is_finite(nw.col(role(name))))
    return first and _number_error(reading, name, column, *first)


def missing_number(reading: Reading, name: str, rows: int) -> InputError:
    column = reading.roles.single[name]
    value, place = _first(reading, column, ~is_finite(nw.col(role(name)))) or (None, "")
    return InputError(
        f"{name}: {column!r} is missing or unreadable in {_rows(rows)}. "
        f"The first is {_quoted(value)}{place}. Give each row {_RULES[name]}, "
        f"or leave such rows out with {_SKIP}."
    )


def unreadable_bin(reading: Reading, position: int) -> InputError:
    column = reading.roles.grouping[position]
    value, place = _first(reading, column, nw.col(role(position)) == UNREADABLE) or (None, "")
    if is_ambiguous(value or ""):
        return _number_error(reading, "bins", column, value, place)
    return InputError(
        f"bins: {column!r} must hold numbers, but has {_quoted(value)}{place}. "
        f"Correct it or, if it means that the value is not known, say so with {option('unknown', value)}."
    )


def check_not_percentages(reading: Reading, threshold: float) -> None:
    column = reading.roles.single["score"]
    table = reading.table
    # A workbook shows 75% for a cell that holds 0.75, and does not say so to its reader.
    if table.sheet or (table.is_text(column) and table.sample(column).str.contains("%").any()):
        raise InputError(
            f"threshold: every score in {column!r} is from 0 to 1, and 75% is read as 0.75. "
            f"Give {option('threshold', threshold / 100)} for {threshold:g}%."
        )


def ambiguous_number(start: str) -> InputError:
    return InputError(
        f"{start}, which could have a decimal mark or a thousands separator. "
        f"Say which mark is the decimal one with {option('decimal', '.')} or {option('decimal', ',')}."
    )


def _number_error(reading: Reading, name: str, column: str, value: str | None, place: str) -> InputError:
    start = f"{name}: {column!r} has {_quoted(value)}{place}"
    is_open = reading.table.is_text(column) and not reading.table.decimal
    if is_open and is_ambiguous(value or ""):
        return ambiguous_number(start)
    # Of a large table, only the first rows are looked at to learn how it writes numbers.
    late = is_open and reading.table.height is None
    hint = f", or give its decimal mark with {option('decimal')}" if late else ""
    return InputError(f"{start}, but each {name} must be {_RULES[name]}. Correct it{hint}.")


def _first(reading: Reading, column: str, faulty: nw.Expr) -> tuple[str | None, str] | None:
    table = replace(reading.table, frame=reading.frame).numbered()
    places = [name for name in (ROW, FILE) if name in table.schema]
    first = collect(table.frame.filter(faulty).select(column, *places).head(1))
    if first.is_empty():
        return None
    row = first.row(0, named=True)
    return text_of(row[column]), table.place(row)


def _quoted(value: str | None) -> str:
    return repr(value[:60]) if value and value.strip() else "a blank"


def _rows(rows: int) -> str:
    return "1 row" if rows == 1 else f"{rows:,} rows"
