"""The options that commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

from cyclopts import Group, Parameter

if TYPE_CHECKING:
    from evenhand.tables.options import InputOptions

_READING = Group("Reading the input", sort_key=1)
_OUTPUT = Group("Output", sort_key=2)

Files = Annotated[
    list[str],
    Parameter(
        name="FILE",
        help="CSV, TSV, gzip, Parquet, JSON Lines or a workbook; several, a Parquet folder, or - for stdin.",
    ),
]
By = Annotated[list[str], Parameter(help="The column that holds the group. Repeat it to cross columns.")]
Label = Annotated[str | None, Parameter(help="The column that holds the true outcome.")]
RequiredLabel = Annotated[str, Parameter(help="The column that holds the true outcome.")]
Decision = Annotated[str | None, Parameter(help="The column that says who was selected.")]
Score = Annotated[str | None, Parameter(help="The column that holds the model's score.")]
Threshold = Annotated[
    float | None, Parameter(help="Select at or above this score. 0.5 by default, for scores from 0 to 1.")
]
SelectionIs = Annotated[
    Literal["benefit", "harm"] | None,
    Parameter(help="Whether being selected is a benefit (a loan) or a harm (a denial, a risk flag)."),
]
MinGroup = Annotated[int, Parameter(help="List smaller groups, but leave them out of comparisons.")]
Confidence = Annotated[float, Parameter(help="How often intervals hold the true value.")]


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class FileOptions:
    sheet: str | None = None
    """The workbook's sheet. By default, the one that holds the named columns."""
    encoding: str | None = None
    """The text encoding, such as cp1252, cp949 or utf-16. UTF-8 by default."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only where a number such as 1,234 could be read both ways."""
    skip_incomplete: bool = False
    """Leave out rows with a missing or unreadable value, and say how many."""

    def given(self) -> "InputOptions":
        """Give the options that were set, as the Python functions take them."""
        # An empty text is kept: `--weight "$UNSET"` must fail, and not count everyone once.
        given = {name: value for name, value in asdict(self).items() if value not in (None, False, ())}
        return cast("InputOptions", given)


@dataclass(frozen=True, kw_only=True)
class _RowOptions(FileOptions):
    unknown: tuple[str, ...] = ()
    """A group value that means not known, such as 'Declined'. Repeatable."""
    count: str | None = None
    """The column that says how many people each row stands for."""
    weight: str | None = None
    """The column of survey weights."""
    where: tuple[str, ...] = ()
    """Read only matching rows, as in split=evaluation. Repeatable."""


@dataclass(frozen=True, kw_only=True)
class _LabelOptions:
    positive: tuple[str, ...] = ()
    """A label value that is the positive outcome. Repeatable."""
    negative: tuple[str, ...] = ()
    """A label value that is the negative outcome; '' for blank. Repeatable."""


@dataclass(frozen=True, kw_only=True)
class _DecisionOptions:
    selected: tuple[str, ...] = ()
    """A decision value that means selected. Repeatable."""
    rejected: tuple[str, ...] = ()
    """A decision value that means not selected; '' for blank. Repeatable."""


# A command takes the class for the columns that it reads, so that its help lists only what applies.
@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class GroupReading(_RowOptions):
    bins: tuple[str, ...] = ()
    """Cut a numeric column into ranges, as in age=25,40. Repeatable."""


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class LabelReading(_LabelOptions, GroupReading):
    pass


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class DecisionReading(_DecisionOptions, GroupReading):
    pass


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class AuditReading(_DecisionOptions, _LabelOptions, GroupReading):
    pass


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class ScanReading(_DecisionOptions, _LabelOptions, _RowOptions):
    pass


@Parameter(name="*", group=_OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Display:
    format: Literal["table", "json", "csv", "markdown"] = "table"
    """What to print."""
    lang: Literal["en", "ko"] = "en"
    """English or Korean."""


@Parameter(name="*", group=_OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Output(Display):
    report: Path | None = None
    """Also write a self-contained HTML report to this file."""


# Frozen, so every command can share these as its defaults.
FILE_OPTIONS, DISPLAY, OUTPUT = FileOptions(), Display(), Output()
GROUP_READING, LABEL_READING, DECISION_READING = GroupReading(), LabelReading(), DecisionReading()
AUDIT_READING, SCAN_READING = AuditReading(), ScanReading()
