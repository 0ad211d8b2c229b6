import gzip
import hashlib
import io
import json
import os
import pickle
import subprocess
import sys

import numpy as np
import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt

from evenhand import InputError, audit
from evenhand.tables.counting import count_decisions, count_scores
from evenhand.tables.rows import read_rows

FRAME = pl.DataFrame({"sex": ["F", "F", "M", "M"], "hired": [1, 0, 1, 1]})
EXPECTED = {("F", 1): 1, ("F", 0): 1, ("M", 1): 2}


def count(data, **options):
    return count_decisions(data, by="sex", decision="hired", options=options)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def as_bytes(method):
    buffer = io.BytesIO()
    getattr(FRAME, method)(buffer)
    return buffer.getvalue()


KINDS = {method: as_bytes(method) for method in ("write_csv", "write_parquet", "write_ndjson", "write_json")}
KINDS["marked JSON Lines"] = b"\xef\xbb\xbf" + KINDS["write_ndjson"].replace(b"\n", b"\r\n\r\n")
KINDS["packed JSON Lines"] = gzip.compress(KINDS["write_ndjson"])


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("kind", KINDS)
def test_content_says_what_kind_a_file_is(kind, write, tally, monkeypatch):
    write(b"another file", "a1")
    assert tally(count(write(KINDS[kind], "a[1]"))[0]) == EXPECTED
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(KINDS[kind])))
    counts, source = count("-")
    assert tally(counts) == EXPECTED
    assert source.names == ("standard input",)
    assert source.digests() == (hashlib.sha256(KINDS[kind]).hexdigest(),)


def test_the_command_reads_a_pipe():
    command = [sys.executable, "-c", "from evenhand.cli.main import main; main()", "audit", "-"]
    words = ["--by", "sex", "--decision", "hired", "--format", "json"]
    done = subprocess.run([*command, *words], input=KINDS["write_csv"], capture_output=True, check=True)
    assert (json.loads(done.stdout)["rows"], done.stderr) == (4, b"")


def test_json_types_and_keys_may_change_late(write, tally):
    lines = [{"hired": 1}] * 300 + [
        {"sex": 1, "hired": "no", "extra": {"a": [1]}},
        {"sex": "F", "hired": True},
    ]
    path = write("\n".join(map(json.dumps, lines)))
    assert tally(count(path)[0]) == {(None, 1): 300, ("1", 0): 1, ("F", 1): 1}


@pytest.mark.usefixtures("any_size")
def test_files_are_stacked_by_column_name(write, tally):
    paths = [write("Title\nHired;x;SEX\nyes;1;f\n", "a.csv"), write(KINDS["write_parquet"], "b.parquet")]
    counts, source = count(paths)
    assert tally(counts) == EXPECTED | {("F", 1): 2}
    assert source.names == ("a.csv", "b.parquet")
    with pytest.raises(InputError, match=r"row 2 below the header of c\.csv"):
        count([*paths, write("sex,hired\nF,1\nM,\n", "c.csv")])
    with pytest.raises(InputError, match=r"no column 'hired' in d\.csv"):
        count([*paths, write("sex,x\nF,1\n", "d.csv")])
    with pytest.raises(InputError, match="given twice"):
        count([*paths, paths[0]])


def test_files_of_different_precision_each_keep_their_own(tmp_path):
    for dtype in (pl.Float32, pl.Float64):
        pl.DataFrame({"g": ["a"], "p": pl.Series([0.7], dtype=dtype)}).write_parquet(
            tmp_path / f"{dtype}.parquet"
        )
    assert count_decisions(tmp_path, by="g", score="p", threshold=0.7, options={})[0].selected.all()


def test_a_parquet_folder_takes_columns_from_its_subfolders(tmp_path, tally):
    FRAME.with_columns(pl.col("sex").replace({"F": "a/b", "M": None})).to_pandas().to_parquet(
        tmp_path, partition_cols=["sex"]
    )
    (tmp_path / "_temporary").mkdir()
    FRAME.write_parquet(tmp_path / "_temporary" / "unfinished.parquet")
    assert tally(count(tmp_path)[0]) == {("a/b", 1): 1, ("a/b", 0): 1, (None, 1): 2}


def test_the_columns_find_the_sheet_and_the_header(tmp_path, tally):
    rows = [["Hiring"], [], [None, "Sex", "Hired"], [None, "F", True], [None, "F", 0], [], [None, "M", "yes"]]
    workbook(
        tmp_path / "a.xlsx", Notes=[["Read me"]], Empty=[], Data=[*rows, [None, "M", 1], ["Total", None, 3]]
    )
    counts, source = count(tmp_path / "a.xlsx")
    assert (tally(counts), source.asked.sheet) == (EXPECTED, "Data")


def test_two_sheets_with_the_columns_need_a_choice(tmp_path, tally):
    path = tmp_path / "a.xlsx"
    workbook(path, First=[FRAME.columns, ["X", 1]], Second=[FRAME.columns, *FRAME.rows()])
    with pytest.raises(InputError, match=r"(?s)2 sheets: 'First', 'Second'.*sheet='First'"):
        count(path)
    with pytest.raises(InputError, match="no sheet 'Third'"):
        count(path, sheet="Third")
    assert tally(count(path, sheet="second")[0]) == EXPECTED


def test_an_id_in_a_workbook_is_refused_before_the_later_rows_are_read(tmp_path):
    rows = [[f"p{number}", 1] for number in range(5100)]
    workbook(tmp_path / "a.xlsx", Data=[FRAME.columns, *rows, ["Subtotal", None], ["F", 1]])
    with pytest.raises(InputError, match="more than 5,000 groups"):
        count(tmp_path / "a.xlsx")


def test_workbook_numbers_are_not_rounded(tmp_path):
    workbook(tmp_path / "a.xlsx", Data=[["g", "p"], ["a", 0.49999999999], ["a", "0.25"]])
    assert not count_decisions(tmp_path / "a.xlsx", by="g", score="p", options={})[0].selected.any()


def test_a_true_number_beside_decimal_commas_keeps_its_value(tmp_path):
    workbook(tmp_path / "a.xlsx", Data=[["g", "p"], ["a", 1.234], ["a", "0,5"]])
    assert count_scores(tmp_path / "a.xlsx", by="g", score="p", options={})[0].score.tolist() == [1.234, 0.5]


def test_a_formulas_error_is_not_a_blank(tmp_path):
    workbook(tmp_path / "a.xlsx", Data=[FRAME.columns, ["F", "yes"], ["F", None], ["M", "#N/A"]])
    with pytest.raises(InputError, match="'#N/A' in row 4 of the sheet 'Data'"):
        count(tmp_path / "a.xlsx", rejected="")


@pytest.mark.usefixtures("any_size")
def test_json_as_python_writes_it_is_read_and_a_broken_line_is_named(write, tally):
    assert tally(count(write('{"sex": NaN, "hired": 1}\r{"sex": "F", "hired": 0}'))[0]) == {
        (None, 1): 1,
        ("F", 0): 1,
    }
    with pytest.raises(InputError, match=r"Line 3 of table\.csv is not valid JSON"):
        count(write('{"sex": "F", "hired": 1}\n\n{"sex": '))


def test_a_formula_with_no_saved_value_is_not_a_blank(tmp_path, tally):
    rows = [["sex", "hired", "note"], ["F", "yes", "=1+1"], ["F", None]]
    workbook(tmp_path / "a.xlsx", Other=[[], [], [None, "=1+1"]], Data=rows)
    assert tally(count(tmp_path / "a.xlsx", rejected="")[0]) == {("F", 1): 1, ("F", 0): 1}
    workbook(tmp_path / "a.xlsx", Data=[*rows, ["M", '=IF(1<2,"yes","")']])
    with pytest.raises(InputError, match=r"'Data'!B4 of a\.xlsx has no saved value"):
        count(tmp_path / "a.xlsx", rejected="")


def test_two_tables_on_a_sheet_are_one_unless_a_title_could_pass_for_a_person(tmp_path, tally):
    first, second = ([FRAME.columns, *half.rows()] for half in (FRAME[:2], FRAME[2:]))
    workbook(tmp_path / "a.xlsx", Data=[*first, [], *second])
    assert tally(count(tmp_path / "a.xlsx")[0]) == EXPECTED
    workbook(tmp_path / "a.xlsx", Data=[*first, [], ["2025"], *second])
    with pytest.raises(InputError, match=r"Row 5 of the sheet 'Data'.*'2025'.*a note"):
        count(tmp_path / "a.xlsx", rejected="")


@pytest.mark.parametrize(
    ("header", "merged"),
    [
        ([["sex", "Outcome"], [None, "hired", "when"]], ["A1:A2", "B1:C1"]),
        ([["sex", "hired", "Dates"], [None, None, "from", "to"]], ["A1:A2", "B1:B2", "C1:D1"]),
    ],
)
def test_a_header_may_be_merged_over_two_rows(header, merged, tmp_path, tally):
    book = workbook(tmp_path / "a.xlsx", Data=[*header, *FRAME.rows()])
    for cells in merged:
        book["Data"].merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert tally(count(tmp_path / "a.xlsx", rejected="")[0]) == EXPECTED


def test_an_old_excel_sheet_is_read(tmp_path, tally):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    sheet.write_merge(1, 2, 0, 0, "F")
    for row, cells in enumerate([FRAME.columns, *FRAME.rows()]):
        for column, cell in enumerate(cells):
            if cell != "F":
                sheet.write(row, column, cell)
    book.save(tmp_path / "a.xls")
    assert tally(count(tmp_path / "a.xls")[0]) == EXPECTED


def test_a_web_page_saved_as_a_workbook_is_named(write):
    with pytest.raises(InputError, match="is a web page"):
        count(write("<html><table><tr><td>sex</td></tr></table>", "a.xls"))


def test_a_pandas_index_is_pointed_out():
    with pytest.raises(InputError, match=r"by: 'sex' is in the index.*reset_index"):
        count(FRAME.to_pandas().set_index("sex"))


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path, tally):
    book = workbook(tmp_path / "a.xlsx", Data=[FRAME.columns, *FRAME.rows()])
    book["Data"].merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    assert tally(count(tmp_path / "a.xlsx")[0]) == EXPECTED


@pytest.mark.parametrize("content", [KINDS["write_parquet"][:-20], b"PK\x03\x04 cut short"])
def test_a_damaged_file_is_named(content, write):
    with pytest.raises(InputError, match=r"Cannot read.*table\.csv"):
        count(write(content))


def test_a_path_with_nothing_to_read_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read.*absent\.csv"):
        count(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="holds no Parquet files"):
        count(tmp_path)


def test_a_file_that_changed_has_no_digest(write):
    path = write(KINDS["write_csv"])
    source = count(path)[1]
    os.utime(path, ns=(0, 0))
    with pytest.raises(InputError, match="has changed"):
        source.digests()


def test_the_digest_of_a_frame_follows_its_counts_and_keeps_no_rows():
    assert (
        count(FRAME)[1].digests()
        == count(FRAME.reverse().lazy())[1].digests()
        != count(FRAME[1:])[1].digests()
    )
    source = count_scores(None, by=np.arange(10_000) % 2, score=np.arange(10_000.0), options={})[1]
    assert len(pickle.dumps(source)) < 1000
    assert pickle.loads(pickle.dumps(source)).digests() == source.digests()


def test_formulas_that_were_never_worked_out_are_not_zeros(tmp_path, tally):
    def saved(**values):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, FRAME.columns)
            for row, (sex, hired) in enumerate(FRAME.rows(), 1):
                sheet.write(row, 0, sex)
                sheet.write_formula(row, 1, f"={hired}", None, hired if values else 0)
        return tmp_path / "a.xlsx"

    with pytest.raises(InputError, match=r"B2 .* has no saved value"):
        count(saved())
    assert tally(count(saved(given=True))[0]) == EXPECTED


def test_a_stray_cell_far_below_is_refused_before_the_sheet_is_loaded(tmp_path, monkeypatch):
    book = workbook(tmp_path / "a.xlsx", Data=[FRAME.columns, *FRAME.rows()])
    book["Data"]["Z1048576"] = " "
    book.save(tmp_path / "a.xlsx")
    monkeypatch.setattr("evenhand.tables.readers.workbook._sheet", None)
    with pytest.raises(InputError, match="as far as Z1048576"):
        count(tmp_path / "a.xlsx")


def test_a_sheet_that_explains_the_columns_is_not_the_table(tmp_path):
    notes = [["sex", "As given"], ["hired", "1 if hired"]]
    workbook(tmp_path / "a.xlsx", Notes=notes, Rows=[FRAME.columns, *FRAME.rows()])
    assert read_rows(tmp_path / "a.xlsx", by="sex", options={}).source.asked.sheet == "Rows"


def test_no_file_in_a_folder_is_passed_over_in_silence(tmp_path):
    for name in ("a.parquet", "000000_0", "_late.parquet"):
        FRAME.write_parquet(tmp_path / name)
    (tmp_path / "_SUCCESS").touch()
    result = audit(tmp_path, by="sex", decision="hired")
    assert result.overall.n == 8
    assert "Hidden files passed over: _late.parquet." in result.to_text()
    FRAME.write_csv(tmp_path / "b.csv")
    with pytest.raises(InputError, match=r"'b\.csv', which are not Parquet"):
        count(tmp_path)


def test_a_delta_table_needs_its_own_library(tmp_path, monkeypatch):
    (tmp_path / "_delta_log").mkdir()
    monkeypatch.setattr("evenhand.tables.readers.files.find_spec", lambda _: None)
    with pytest.raises(InputError, match="install the package deltalake"):
        count(tmp_path)


def test_an_unused_timestamp_may_have_an_offset(tmp_path, tally):
    times = pa.array([0] * 4, pa.timestamp("us", "+05:30"))
    pq.write_table(FRAME.to_arrow().append_column("when", times), tmp_path / "a.parquet")
    assert tally(count(tmp_path / "a.parquet")[0]) == EXPECTED


def test_json_that_is_nested_too_deeply_is_refused(write):
    with pytest.raises(InputError, match="nested too deeply"):
        count(write('{"sex": "F", "hired": 1, "x": ' + "[" * 200_000 + "]" * 200_000 + "}"))


def test_the_plain_readers_need_no_dataframe_library(write, tmp_path):
    workbook(tmp_path / "a.xlsx", Data=[FRAME.columns, *FRAME.rows()])
    paths = [
        write("sex,hired\n" + "F,1\nM,0\n" * 200_000),
        tmp_path / "a.xlsx",
        write(KINDS["write_json"], "a.json"),
    ]
    script = (
        "import sys; sys.modules.update(polars=None, narwhals=None, pandas=None, scipy=None)\n"
        "from evenhand.tools.audit.api import audit\n"
        "print(audit(sys.argv[1:], by='sex', decision='hired').overall.n)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, *paths], text=True) == "400008.0\n"
