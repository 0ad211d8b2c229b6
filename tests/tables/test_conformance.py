"""Every case goes through every reader, in a small table and a large one, and gets the same answer."""

import csv
import json
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass, field

import duckdb
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from deltalake import write_deltalake

import evenhand
from evenhand import InputError
from evenhand.tables.readers import delimited, engine, memory

SIZES = {"small": 1, "large": 2_600}
"""How many times a case's body is repeated. The large tables reach past the first look's 10,000 rows."""


@dataclass
class Case:
    """`body` and `end` are rows, parted by spaces. In the body, # stands for the number of the repeat."""

    header: str
    body: str
    each: dict
    """Each group's selected and people, for one repeat of the body."""
    options: dict = field(default_factory=dict)
    end: str = ""
    once: dict = field(default_factory=dict)
    """What the end adds."""
    asks: str = ""
    """The cause of the question that comes first. `each` is then what its first answer gives."""
    only: tuple = ()
    """The kinds of reader that can hold it, if not all."""

    def rows(self, times):
        lines = [line.replace("#", str(time)) for time in range(times) for line in self.body.split()]
        return [line.replace("_", " ").split(",") for line in [self.header, *lines, *self.end.split()]]

    def expected(self, times):
        return {
            group: tuple(
                times * one + more
                for one, more in zip(self.each.get(group, (0, 0)), self.once.get(group, (0, 0)), strict=True)
            )
            for group in self.each | self.once
        }


PEOPLE, HALF = "F,1 F,0 M,1 M,1", {"F": (1, 2), "M": (2, 2)}
SCORES = "F,0.9 F,0.2 M,0.7 M,0.5"
BY_SCORE, COUNTED = {"decision": None, "score": "d"}, {"count": "n"}
CROSSED = "A#,F,yes,11 A#,F,no,15 A#,M,yes,14 A#,M,no,12 B#,F,yes,9 B#,F,no,17 B#,M,yes,16 B#,M,no,10"
GRIDS, TEXT = ("csv", "plain", "xlsx", "ods"), ("csv", "plain")
ORDERED = (*GRIDS, "json", "parquet", "delta", "pandas", "lazy")
CASES = {
    "clean": Case("g,d", PEOPLE, HALF),
    "late spellings": Case(
        "g,d", PEOPLE, HALF, end="_f.,+1 M,01 F,0.00E+00", once={"F": (1, 2), "M": (1, 1)}
    ),
    "PostgreSQL's booleans": Case("g,d", "F,t F,f M,t M,t", HALF),
    "a score with a space": Case("g,d", SCORES, HALF, BY_SCORE, end="F,0.45_", once={"F": (0, 1)}),
    "full-width digits": Case("g,d", SCORES, HALF, BY_SCORE, end="F,０．７", once={"F": (1, 1)}),
    "a late percentage": Case(
        "g,d",
        "F,90 F,20 M,70 M,50",
        HALF,
        BY_SCORE | {"threshold": 50},
        "F,75%",
        {"F": (1, 1)},
        "mixed_units",
    ),
    "two units": Case(
        "g,d",
        "F,9kg F,2kg M,7kg M,5kg",
        HALF,
        BY_SCORE | {"threshold": 5},
        "F,7lb",
        {"F": (1, 1)},
        "mixed_units",
    ),
    "ages with a unit": Case(
        "g,d", "25세,1 28세,0 41세,1 52세,1", {"<40": (1, 2), ">=40": (2, 2)}, {"bins": "g=40"}
    ),
    "a comparison": Case("g,d,years", "F,1,5 F,0,12 F,1,4.5 M,1,7 M,1,5 M,0,", HALF, {"where": "years>=5"}),
    "a late blank": Case(
        "g,d", PEOPLE, HALF, end="F, M,1", once={"F": (0, 1), "M": (1, 1)}, asks="incomplete"
    ),
    "a short row": Case(
        "g,x,d,y",
        "F,3,1,0 F,4,0,1 M,5,1,0 M,2,1,1",
        HALF,
        end="M,7,1 F,1,0,0",
        once={"M": (1, 1), "F": (0, 1)},
        asks="ragged_row",
        only=TEXT,
    ),
    "a total among the rows": Case("g,d", PEOPLE, HALF, end="Total,1 F,1", once={"F": (1, 1)}, asks="margin"),
    "a subtotal with gaps": Case(
        "x,g,d",
        "a,F,1 a,F,0 b,M,1 b,M,1",
        HALF,
        end="Subtotal,,1 c,F,1",
        once={"F": (1, 1)},
        asks="total_row",
        only=GRIDS,
    ),
    "a closing total": Case("x,g,d", "a,F,1 a,F,0 b,M,1 b,M,1", HALF, end="Total,,3", only=GRIDS),
    "a footer": Case(
        "g,d", "F,Y F, M,Y M,Y", HALF, {"rejected": ""}, "Source:_HR,", asks="total_row", only=GRIDS
    ),
    "a last person rejected": Case("g,d", "F,Y F, M,Y M,Y", HALF, {"rejected": ""}, "M,", {"M": (0, 1)}),
    "a margin under any name": Case(
        "x,g,d,n",
        CROSSED.replace("#", "") + " Both,F,yes,20 Both,F,no,32 Both,M,yes,30 Both,M,no,22",
        {"F": (20, 52), "M": (30, 52)},
        COUNTED,
        asks="margin",
    ),
    "a margin among the groups": Case(
        "g,d,n",
        "F,yes,3 F,no,9 M,yes,8 M,no,5 Z,yes,11 Z,no,14",
        {"F": (3, 12), "M": (8, 13)},
        COUNTED,
        asks="margin",
    ),
    "a margin among the decisions": Case(
        "g,d,n",
        "F,yes,3 F,no,9 F,any,12 M,yes,8 M,no,5 M,any,13",
        {"F": (3, 12), "M": (8, 13)},
        COUNTED,
        asks="margin",
    ),
    "no margin": Case("x,g,d,n", CROSSED, {"F": (20, 52), "M": (30, 52)}, COUNTED),
    "numbers of people": Case(
        "x,g,n,d",
        "A#,F,40,1 B#,F,30,0 A#,M,40,1 B#,M,30,1",
        {"F": (1, 70), "M": (2, 70)},
        COUNTED,
        asks="numbers_of_people",
    ),
    "larger numbers of people": Case(
        "g,n,d",
        "F,40,3 F,30,0 M,40,12 M,30,7",
        {"F": (3, 70), "M": (19, 70)},
        COUNTED,
        asks="numbers_of_people",
    ),
    "labels given once": Case("g,d", "F,1 ,0 M,1 ,1", HALF, asks="labels_given_once", only=ORDERED),
    "a label turned round": Case(
        "g,y,d", "F,0,0 F,1,1 M,0,0 M,1,0", HALF, {"label": "y", "positive": 0}, asks="turned_round"
    ),
    "three classes": Case(
        "g,d", "F,top F,low M,top M,top", HALF, {"selected": "top"}, "F,mid", {"F": (0, 1)}, "unclear_sides"
    ),
}


def typed(cell):
    """Give a cell as a spreadsheet would take it."""
    return (
        None
        if cell == ""
        else float(cell)
        if cell.replace(".", "", 1).isdecimal() and cell.isascii() and cell != "01"
        else cell
    )


def columns(rows):
    """Give columns as a database would: numbers where all are numbers, and text otherwise."""
    found = {}
    for name, *cells in zip(*rows, strict=True):
        values = list(map(typed, cells))
        found[name] = (
            [cell or None for cell in cells] if any(isinstance(one, str) for one in values) else values
        )
    return found


def write_csv(rows, path):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def write_xlsx(rows, path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, map(typed, row))
    return path


@pytest.fixture(scope="module")
def workbooks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbooks")
    for number, case in enumerate(CASES.values()):
        for size, times in SIZES.items():
            write_xlsx(case.rows(times), folder / f"{number}-{size}.xlsx")
    return folder


@pytest.fixture(scope="module")
def opendocuments(workbooks):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice, which writes these files, is not on PATH")
    profile = f"-env:UserInstallation={(workbooks / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "ods", "--outdir", workbooks]
    subprocess.run([*command, *sorted(workbooks.glob("*.xlsx"))], check=True, capture_output=True)
    return workbooks


def saved(reader, name, size, request, tmp_path):
    rows = CASES[name].rows(SIZES[size])
    if reader in ("xlsx", "ods"):
        folder = request.getfixturevalue("workbooks" if reader == "xlsx" else "opendocuments")
        return folder / f"{list(CASES).index(name)}-{size}.{reader}"
    if reader in TEXT:
        return write_csv(rows, tmp_path / "table.csv")
    frame, path = pl.DataFrame(columns(rows)), tmp_path / "table"
    match reader:
        case "json":
            path.write_text("".join(json.dumps(row) + "\n" for row in frame.to_dicts()), encoding="utf-8")
        case "parquet":
            frame.write_parquet(path)
        case "delta":
            write_deltalake(path, frame.head(2).to_arrow())
            write_deltalake(path, frame.to_arrow(), mode="overwrite")
    frames = {
        "pandas": lambda: pd.DataFrame(columns(rows)),
        "lazy": frame.lazy,
        "DuckDB": lambda: duckdb.from_arrow(frame.to_arrow()),
    }
    return frames[reader]() if reader in frames else path


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("name", "reader"),
    [(name, reader) for name, case in CASES.items() for reader in case.only or (*ORDERED, "DuckDB")],
)
def test_every_reader_gives_the_same_answer(name, reader, size, request, tmp_path, monkeypatch):
    # Smaller batches, so that the large tables take the paths of very large ones.
    monkeypatch.setattr(delimited, "SMALL_FILE", 10**12 if reader == "plain" else 10_000)
    monkeypatch.setattr(delimited, "CHUNK", 16_000)
    monkeypatch.setattr(memory, "FEW_ROWS", 1_000)
    monkeypatch.setattr(engine, "_SLICE", 1_000)
    case, data = CASES[name], saved(reader, name, size, request, tmp_path)
    arguments = {"by": "g", "decision": "d", **case.options}
    if case.asks:
        with pytest.raises(InputError) as raised:
            evenhand.audit(data, **arguments)
        (problem,) = raised.value.problems
        assert problem.cause == case.asks
        arguments |= problem.answers[0].options
    (breakdown,) = evenhand.audit(data, **arguments).breakdowns
    assert {group.name: (group.selected, group.n) for group in breakdown.groups} == case.expected(SIZES[size])
    assert not breakdown.unknown


@pytest.mark.parametrize("rows", [1_000, 500_000])
def test_a_last_odd_value_reads_at_any_real_size(rows, tmp_path):
    path = write_csv(
        [
            ["g", "y", "p"],
            *[["a", 0, 0.75], ["b", 1, 0.25]] * (rows // 2),
            ["a", "+1", "0.45 "],
            ["a", "01", 0],
        ],
        tmp_path / "a.csv",
    )
    for arguments in ({"score": "p"}, {"decision": "y"}):
        cells = Counter(evenhand.audit(path, by="g", label="y", **arguments).breakdowns[0].groups[0].cells)
        assert cells["tp"] + cells["fn"] == 2
        assert cells.total() == rows // 2 + 2
