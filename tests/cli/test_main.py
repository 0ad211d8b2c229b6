import subprocess
import sys

import pytest

CRASH = """
from unittest.mock import patch
from polars.exceptions import PanicException
from evenhand.cli.main import main

with patch("evenhand.cli.audit.audit", side_effect={error}("it broke")):
    main()
"""


@pytest.mark.parametrize("error", ["ZeroDivisionError", "PanicException"])
def test_a_crash_is_not_mistaken_for_a_verdict(error):
    words = ["audit", "rows.csv", "--by", "g", "--decision", "d", "--require", "demographic_parity<=0.1"]
    script = CRASH.format(error=error)
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (70, "")
    assert "it broke" in done.stderr


@pytest.mark.parametrize("name", ["--weight", "--count"])
def test_an_empty_column_name_is_not_ignored(cli, tmp_path, name):
    (tmp_path / "rows.csv").write_text("g,d,w\na,1,2\nb,0,3\n")
    assert cli("audit", tmp_path / "rows.csv", "--by", "g", "--decision", "d", name, "").status == 2
