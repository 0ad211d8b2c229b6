import csv
import io

import pytest

from evenhand import InputError
from evenhand.tables.writing import check_writable, csv_text, to_frame, write_csv, write_whole


def test_a_failed_write_leaves_what_was_there(write, tmp_path):
    path = write("before")

    def fail():
        with write_whole(path) as draft:
            draft.write_text("half")
            raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        fail()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("before", [path])


def test_the_input_is_never_overwritten_under_any_name(write, tmp_path):
    path = write("input")
    (tmp_path / "link.csv").hardlink_to(path)
    for target in (path, tmp_path / "link.csv", tmp_path / ".." / tmp_path.name / path.name):
        with pytest.raises(InputError, match="overwrite the input"):
            check_writable(target, [path])
    with pytest.raises(InputError, match="overwrite the input"):
        check_writable(tmp_path / "part.parquet", tmp_path)


@pytest.mark.parametrize(("name", "message"), [(".", "is a folder"), ("absent/out.csv", "does not exist")])
def test_an_impossible_path_is_refused(name, message, tmp_path):
    with pytest.raises(InputError, match=message):
        check_writable(tmp_path / name)


def test_text_cannot_run_as_a_formula():
    values = ["=1+1", " @x", "-2+3", "a\r=1", "-2", -0.5, float("nan"), "25-<40"]
    rows = list(csv.reader(io.StringIO(csv_text([{"=name": value, "n": 1} for value in values]))))
    assert [row[0] for row in rows] == [
        "'=name",
        "'=1+1",
        "' @x",
        "'-2+3",
        "a\n=1",
        "-2",
        "-0.5",
        "",
        "25-<40",
    ]


def test_excel_is_told_that_a_file_is_utf_8(tmp_path):
    write_csv([{"group": "여성"}], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == "\ufeffgroup\n여성\n".encode()


@pytest.mark.parametrize("backend", ["polars", "pandas", "pyarrow"])
def test_records_may_differ_in_keys_and_number_types(backend):
    assert to_frame([{"n": 1}, {"n": 0.5, "group": "a"}], backend).shape == (2, 2)
