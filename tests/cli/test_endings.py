"""How a real process ends when it is stopped, its disk is full or its reader has left."""

import errno
import io
import os
import signal
import subprocess
import sys
from unittest.mock import patch

import polars as pl
import pytest

from evenhand import fit_thresholds
from evenhand.cli.main import run
from evenhand.lab.web.export import export

AUDIT = ["audit", "rows.csv", "--by", "g", "--decision", "y"]
APPLY = ["apply", "policy.json", "rows.csv", "--out"]
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits and modes")
# It waits with the first batch written, so that the signal always finds rows on the disk.
PAUSED = """
import sys, time
from evenhand.tools.thresholds import applied

def paused(*args, batches=applied.decided_batches, **options):
    yield next(batches(*args, **options))
    print("paused", file=sys.stderr, flush=True)
    time.sleep(60)

applied.decided_batches = paused
"""
FULL = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    rows = pl.DataFrame({"g": list("aabb") * 500, "y": [0, 1] * 1000, "p": [0.2, 0.8] * 1000})
    rows.write_csv("rows.csv")
    fit_thresholds(rows, by="g", label="y", score="p", max_gap=1, confidence=None).save("policy.json")


def started(prelude, words, **streams):
    script = f"{prelude}\nfrom evenhand.cli.main import main\nmain()"
    return subprocess.Popen(
        [sys.executable, "-B", "-c", script, *words], stderr=subprocess.PIPE, text=True, **streams
    )


def left(folder):
    return {path.name for path in folder.iterdir()} - {"rows.csv", "policy.json"}


@POSIX
@pytest.mark.parametrize(
    ("source", "out", "name"),
    [
        ("rows.csv", "out.csv", "SIGTERM"),
        ("-", "out.parquet", "SIGTERM"),
        ("-", "-", "SIGTERM"),
        ("-", "out.csv", "SIGHUP"),
    ],
)
def test_a_stopped_apply_leaves_nothing(tmp_path, source, out, name):
    words, number = ["apply", "policy.json", source, "--out", out], getattr(signal, name)
    prelude = f"import signal; signal.signal(signal.{name}, signal.SIG_DFL){PAUSED}"
    with (tmp_path / "rows.csv").open() as rows, started(prelude, words, stdin=rows) as process:
        assert process.stderr.readline() == "paused\n"
        assert left(tmp_path)
        process.send_signal(number)
        assert (process.communicate()[1], process.returncode, left(tmp_path)) == ("", 128 + number, set())


@POSIX
@pytest.mark.parametrize(
    "words",
    [[*APPLY, "out.csv"], [*APPLY, "out.parquet"], [*APPLY, "-"], [*AUDIT, "--report", "out.html"], AUDIT],
)
def test_a_full_disk_says_cannot_write(tmp_path, words):
    with (tmp_path / "stdout").open("w") as out, started(FULL, words, stdout=out) as process:
        error = process.communicate()[1]
    assert (error[:19], error.count("\n"), process.returncode) == ("Error: Cannot write", 1, 2)
    assert left(tmp_path) == {"stdout"}


@POSIX
def test_written_files_have_ordinary_permissions(cli, tmp_path):
    fit = ["thresholds", "rows.csv", "--by=g", "--label=y", "--score=p", "--max-gap=1"]
    for words in (
        [*APPLY, "a.csv"],
        [*APPLY, "a.parquet"],
        [*fit, "--out=a.json", "--sql=a.sql", "--report=a.html"],
    ):
        assert cli(*words).status == 0
    export({"inner/index.html": b""}, tmp_path / "site")
    (tmp_path / "plain").mkdir()
    modes = {path.stat().st_mode for path in tmp_path.rglob("*")}
    assert modes == {(tmp_path / name).stat().st_mode for name in ("rows.csv", "plain")}


@pytest.mark.parametrize("number", [errno.EPIPE, errno.EINVAL])
@pytest.mark.parametrize("words", [AUDIT, [*AUDIT, "--format=json"], [*APPLY, "-"], ["--help"]])
def test_a_closed_pipe_ends_quietly_as_either_system_reports_it(capsys, words, number):
    class Closed(io.BytesIO):
        def write(self, _):
            raise OSError(number, os.strerror(number))

    with patch("sys.stdout", io.TextIOWrapper(Closed(), "utf-8", write_through=True)):
        assert run(words) == 141
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("place", "error"),
    [
        ("evenhand.tools.thresholds.command.show", "OSError(22, 'it broke')"),
        ("evenhand.tools.thresholds.command.show", "FileNotFoundError(2, 'it broke', 'page.html')"),
        ("evenhand.tools.thresholds.deciding.chances", "ValueError('it broke')"),
        ("polars.LazyFrame.sink_parquet", "polars.exceptions.ComputeError('it broke')"),
    ],
)
def test_our_own_fault_is_not_blamed_on_a_file(place, error):
    prelude = f"import polars, unittest.mock; unittest.mock.patch({place!r}, side_effect={error}).start()"
    with started(prelude, [*APPLY, "out.parquet"]) as process:
        assert "it broke" in process.communicate()[1]
    assert process.returncode == 70
