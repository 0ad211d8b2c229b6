"""Numbers written as text: decimal commas, thousands separators, currency signs and percentages.

Most values can be read only one way. "1,234" and "1.234" cannot, so they follow the decimal mark that the
rest of their column shows. If it shows none, they are left unread.
"""

import re
from dataclasses import dataclass

import narwhals as nw
import polars as pl

# The patterns use only what the regular expressions of every engine share.
_ORNAMENTS = "[ \t\r\n\u00a0\u2009\u202f'’$€£¥₩원]"
_EXPONENT = "(?:[eE][+-]?[0-9]+)?$"
_WITH_POINT = r"^[+-]?(?:(?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]*)?|\.[0-9]+)" + _EXPONENT
_WITH_COMMA = r"^[+-]?(?:(?:[0-9]+|[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,[0-9]*)?|,[0-9]+)" + _EXPONENT
_BROKEN_BY_SPACE = "[0-9][ \u00a0\u2009\u202f'’]+(?:[0-9]{1,2}(?:[^0-9]|$)|[0-9]{4})"

NUMBER_LIKE = f"^{_ORNAMENTS}*[+−-]?[0-9.,]*[0-9][0-9.,]*(?:{_ORNAMENTS}|%)*$"
MISSING_WORDS = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "?", "-", "."])
"""What programs write for a missing number or label, folded. In a `by` column they can be real groups."""


@dataclass(frozen=True)
class Style:
    """How one column writes its numbers."""

    mark: str | None
    """The decimal mark, or None where the column does not show it."""
    plain: bool = False
    """Whether it holds nothing but digits and that mark, which Polars reads far faster."""

    def read(self, text: nw.Expr) -> nw.Expr:
        """Read on any engine. What is not a number is null."""
        bare = _bare(text)
        point, comma = bare.str.contains(_WITH_POINT), bare.str.contains(_WITH_COMMA)
        if self.mark != ".":
            point = point & ~(comma & bare.str.contains("[.,]"))
        if self.mark != ",":
            comma = comma & ~bare.str.contains(_WITH_POINT)
        by_point = bare.str.replace_all(",", "", literal=True)
        by_comma = bare.str.replace_all(".", "", literal=True).str.replace_all(",", ".", literal=True)
        digits = nw.when(point.fill_null(False)).then(by_point)
        return digits.otherwise(nw.when(comma.fill_null(False)).then(by_comma)).cast(nw.Float64)

    def read_plain(self, text: pl.Expr) -> pl.Expr:
        """Read what `read` does, or give null: never another number."""
        if self.mark == ",":
            text = text.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
        return text.cast(pl.Float64 if self.mark else pl.Int64, strict=False).cast(pl.Float64)


def style_of(sample: pl.Series, decimal: str | None = None, *, trust_point: bool = True) -> Style:
    """Tell a column's style from its text. With `trust_point`, "1.234" needs no other evidence."""
    if decimal:
        return Style(decimal)
    if trust_point and sample.cast(pl.Float64, strict=False).null_count() == sample.null_count():
        return Style(".", plain=True)
    frame = nw.from_native(sample.drop_nulls().unique().to_frame("text"), eager_only=True)
    bare = _bare(nw.col("text"))
    point, comma = bare.str.contains(_WITH_POINT), bare.str.contains(_WITH_COMMA)
    shows_point, shows_comma, has_comma = frame.select(
        point=(point & ~comma).any(),
        comma=(comma & ~point).any(),
        unsure=(point & bare.str.contains(",")).any(),
    ).row(0)
    if shows_point != shows_comma:
        style = Style("." if shows_point else ",")
    else:
        style = Style("." if trust_point and not shows_comma and not has_comma else None)
    slow = frame.select(style.read(nw.col("text"))).to_native().to_series()
    quick = frame.to_native().select(style.read_plain(pl.col("text"))).to_series()
    return Style(style.mark, plain=not (slow.is_not_null() & quick.is_null()).any())


def with_number(
    frame: nw.LazyFrame[pl.LazyFrame], column: str, style: Style, name: str
) -> nw.LazyFrame[pl.LazyFrame]:
    """Add the numbers of a text column under a new name."""
    if style.plain and frame.implementation.is_polars():
        number = style.read_plain(pl.col(column).cast(pl.String))
        return nw.from_native(frame.to_native().with_columns(number.alias(name)))
    return frame.with_columns(style.read(nw.col(column).cast(nw.String)).alias(name))


def is_ambiguous(text: str) -> bool:
    bare = re.sub(_ORNAMENTS + "|[%−]", "", text)
    return bool(re.match(_WITH_POINT, bare) and re.match(_WITH_COMMA, bare) and re.search("[.,]", bare))


def _bare(text: nw.Expr) -> nw.Expr:
    return (
        text.str.replace_all(_BROKEN_BY_SPACE, "?")  # "1 2" and 5'11 are not thousands
        .str.replace_all(_ORNAMENTS, "")
        .str.replace_all("−", "-", literal=True)
        .str.replace_all("%", "e-2", literal=True)  # exact, where dividing by 100 is not
    )
