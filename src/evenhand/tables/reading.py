"""A table with its filter applied and its columns under the names of their roles, not yet read."""

from dataclasses import dataclass, replace
from itertools import pairwise

import narwhals as nw
import numpy as np

from evenhand.core.errors import InputError, listed
from evenhand.core.names import fold, spell
from evenhand.tables.coded import coded
from evenhand.tables.numerals import MISSING_WORDS
from evenhand.tables.options import InputOptions, as_texts
from evenhand.tables.roles import Roles
from evenhand.tables.table import Frame, Table, collect, is_finite, steps

MOST_CELLS = 2_000_000
"""The most rows that any query brings back from an engine."""

NO_BIN, UNREADABLE = -1, -2


def role(name: str | int) -> str:
    """Give the frame's name for a role's column, or for the grouping column at a position."""
    return f"evenhand:{name}"


@dataclass(frozen=True, eq=False)
class Reading:
    table: Table
    roles: Roles
    options: InputOptions
    frame: Frame
    """The kept rows, with a Float64 column for each numeric role and an integer one for each of `bins`."""
    filtered: int

    @classmethod
    def of(cls, table: Table, roles: Roles, options: InputOptions) -> "Reading":
        filtered = 0
        if roles.where:
            table, filtered = _narrowed(table.numbered(), roles)
        frame = table.frame
        for name in ("score", "count", "weight"):
            if name in roles.single:
                frame = table.with_number(frame, roles.single[name], role(name), whole=name == "count")
        for name in ("count", "weight"):
            if name in roles.single:
                number = nw.col(role(name))
                valid = is_finite(number) & (number >= 0) & ((number % 1 == 0) if name == "count" else True)
                frame = frame.with_columns(nw.when(valid.fill_null(False)).then(number).alias(role(name)))
        for position, column in enumerate(roles.grouping):
            if column in roles.bins:
                unknown = as_texts(options.get("unknown"))
                frame = with_bin(table, frame, column, roles.bins[column], role(position), unknown)
        return cls(table, roles, options, frame, filtered)

    @property
    def keys(self) -> dict[str, nw.Expr]:
        """The columns whose distinct values matter: the groups, the label and the decision."""
        keys = {
            role(position): nw.col(role(position) if column in self.roles.bins else column)
            for position, column in enumerate(self.roles.grouping)
        }
        sided = [name for name in ("label", "decision") if name in self.roles.single]
        return keys | {role(name): nw.col(self.roles.single[name]) for name in sided}

    @property
    def numbers(self) -> dict[str, nw.Expr]:
        names = [name for name in ("score", "count", "weight") if name in self.roles.single]
        return {role(name): nw.col(role(name)) for name in names}


def with_bin(
    table: Table, frame: Frame, column: str, edges: list[float], name: str, unknown: list[str]
) -> Frame:
    """Add each row's position in `bin_names`: NO_BIN where the value is unknown, or else UNREADABLE."""
    frame = table.with_number(frame, column, name)
    number = nw.col(name)
    known = is_finite(number)
    if codes := [float(text) for text in unknown if text.lstrip("-").replace(".", "", 1).isdecimal()]:
        known = known & ~number.is_in(codes).fill_null(False)
    other = nw.lit(NO_BIN)
    if table.is_text(column):
        word = nw.col(column).cast(nw.String).fill_null("").str.strip_chars().str.to_lowercase()
        excused = word.is_in(sorted({*MISSING_WORDS, *map(fold, unknown), *map(str.lower, unknown)}))
        other = nw.when(excused | is_finite(number)).then(NO_BIN).otherwise(UNREADABLE)
    place = nw.when(known).then(steps(number.fill_null(0), table.rounded(column, edges))).otherwise(other)
    return frame.with_columns(place.cast(nw.Int32).alias(name))


def bin_names(edges: list[float]) -> list[str]:
    texts = [spell(edge) for edge in edges]
    return [f"<{texts[0]}", *(f"{low}-<{high}" for low, high in pairwise(texts)), f">={texts[-1]}"]


def _narrowed(table: Table, roles: Roles) -> tuple[Table, int]:
    """Apply `where`. Spellings are matched here, on distinct values, and the engine is given the matches."""
    keys = {}
    for index, column in enumerate(roles.where):
        keys |= {f"value{index}": nw.col(column), f"text{index}": nw.col(column).cast(nw.String)}
    cells = collect(table.frame.select(**keys).group_by(*keys).agg(rows=nw.len()).head(MOST_CELLS + 1))
    if cells.height > MOST_CELLS:
        raise InputError(
            f"where: {listed(roles.where)} has more than {MOST_CELLS:,} values. Filter beforehand."
        )
    frame, kept = table.frame, np.ones(cells.height, dtype=bool)
    for index, (column, wanted) in enumerate(roles.where.items()):
        values = coded(cells[f"value{index}"])
        folded = {value: fold(value or "") for value in values.found}
        if cells.height and (strangers := [text for text in wanted if fold(text) not in folded.values()]):
            found = listed(sorted({spell(value or "") for value in folded}))
            raise InputError(f"where: no row has {listed(strangers)} in {column!r}. Its values are {found}.")
        keep = set(map(fold, wanted))
        matches = values.among({value for value, key in folded.items() if key in keep})
        texts = cells[f"text{index}"].filter(matches).unique()
        matching = keys[f"text{index}"].is_in(texts.drop_nulls().to_list() or [""]).fill_null(False)
        frame = frame.filter(matching | nw.col(column).is_null() if texts.has_nulls() else matching)
        kept &= matches
    if cells.height and not kept.any():
        raise InputError(f"where: no row meets the conditions on {listed(roles.where)} together.")
    rows = cells["rows"].to_numpy().astype(np.int64)
    height = None if table.height is None else int(rows[kept].sum())
    return replace(table, frame=frame, height=height, parts=table.parts or (table.frame,)), int(
        rows[~kept].sum()
    )
