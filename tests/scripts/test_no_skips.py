import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("def test_it(): assert True", 0),
        ("def test_it(): pytest.skip('no browser')", 1),
        ("pytest.importorskip('not_installed')", 1),
    ],
)
def test_a_skip_fails_the_run(tmp_path, pytestconfig, source, status):
    (tmp_path / "test_a.py").write_text("def test_other(): assert True")
    (tmp_path / "test_b.py").write_text(f"import pytest\n{source}")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "scripts.no_skips",
        "--disable-plugin-autoload",
        tmp_path,
    ]
    assert subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True).returncode == status
