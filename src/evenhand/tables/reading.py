"""A table with its filter applied and its columns under the names of their roles, not yet read."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import narwhals as nw
import polars as pl

from evenhand.stats.names import fold, spell
from evenhand.tables.numerals import MISSING_WORDS
from evenhand.tables.options import InputOptions, as_texts
from evenhand.tables.roles import Roles
from evenhand.tables.sides import SIDE_OPTIONS
from evenhand.tables.table import Frame, OpenTable, collect, is_finite, steps
from evenhand.tables.where import narrowed

NO_BIN, UNREADABLE = -1, -2


def role(name: str | int) -> str:
    """Give the frame's name for a role's column, or for the grouping column at a position."""
    return f"evenhand:{name}"


@dataclass(frozen=True, eq=False)
class Reading:
    table: OpenTable
    roles: Roles
    options: InputOptions
    filtered: int

    @classmethod
    def of(cls, table: OpenTable, roles: Roles, options: InputOptions) -> "Reading":
        table, filtered = narrowed(table, roles.where) if roles.where else (table, 0)
        return cls(table, roles, options, filtered)

    @cached_property
    def frame(self) -> Frame:
        """The kept rows, with a Float64 column for each numeric role and an integer one for each bin."""
        table, roles, frame = self.table, self.roles, self.table.frame
        for name in self._numeric:
            frame = table.with_number(frame, roles.single[name], role(name), whole=name == "count")
            if name != "score":
                number = nw.col(role(name))
                valid = is_finite(number) & number.is_between(0.0, 1e15)
                valid = valid & (number % 1 == 0) if name == "count" else valid
                frame = frame.with_columns(nw.when(valid.fill_null(False)).then(number).alias(role(name)))
        for position, column in enumerate(roles.grouping):
            if column in roles.bins:
                unknown = as_texts(self.options.get("unknown"))
                frame = with_bin(table, frame, column, roles.bins[column], role(position), unknown)
        return frame

    @cached_property
    def key_columns(self) -> dict[str, str]:
        """The columns whose distinct values matter: the groups, the label and the decision."""
        roles = self.roles
        keys = {role(at): role(at) if name in roles.bins else name for at, name in enumerate(roles.grouping)}
        return keys | {role(name): roles.single[name] for name in SIDE_OPTIONS if name in roles.single}

    @property
    def keys(self) -> dict[str, nw.Expr]:
        return {name: nw.col(column) for name, column in self.key_columns.items()}

    @property
    def numbers(self) -> dict[str, nw.Expr]:
        return {role(name): nw.col(role(name)) for name in self._numeric}

    def rows(self) -> pl.DataFrame:
        """Bring every row's keys and numbers into memory."""
        held, columns = self.table.rows, self.key_columns
        columns = columns | {role(name): self.roles.single[name] for name in self._numeric}
        is_ready = not self.roles.bins and self._numeric in ([], ["score"])
        if (
            held is not None
            and is_ready
            and all(held[columns[role(name)]].dtype.is_float() for name in self._numeric)
        ):
            return pl.DataFrame({name: held[column] for name, column in columns.items()})
        return collect(self.frame.select(**self.keys, **self.numbers))

    @property
    def _numeric(self) -> list[str]:
        return [name for name in ("score", "count", "weight") if name in self.roles.single]


def with_bin(
    table: OpenTable, frame: Frame, column: str, edges: list[float], name: str, unknown: list[str]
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
