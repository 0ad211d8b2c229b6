import os
import subprocess
import sys

import polars as pl
import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a limit on address space")
@pytest.mark.parametrize(
    ("by", "status", "words"), [("id", 2, "5,000 groups"), ("sex", 0, "200,000 decisions")]
)
def test_the_command_answers_under_a_cap_of_one_gigabyte(tmp_path, by, status, words):
    row = pl.int_range(200_000)
    pl.select(id=row, sex=row % 2, hired=row % 3 == 0).write_parquet(tmp_path / "rows.parquet")
    capped = ["sh", "-c", 'ulimit -v 1048576 && exec "$@"', "sh", sys.executable, "-m", "evenhand"]
    done = subprocess.run(
        [*capped, "audit", tmp_path / "rows.parquet", "--by", by, "--decision", "hired"],
        # Each thread reserves address space, so their number must not follow the machine's cores.
        env=os.environ | {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == status, done.stderr
    assert words in done.stdout + done.stderr
