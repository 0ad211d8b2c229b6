import pytest

from scripts.check_imports import main


@pytest.fixture
def check(tmp_path, capsys):
    def run(file, source):
        path = tmp_path / "evenhand" / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
        return main(tmp_path / "evenhand"), capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("file", "source", "rule"),
    [
        ("core/a.py", "from evenhand.text.numbers import percent", "towards core"),
        ("core/deep/a.py", "from ...api import audit", "towards core"),
        ("text/a.py", "from evenhand import audit", "towards core"),
        ("api/a.py", "import evenhand", "towards core"),
        ("views/a.py", "import evenhand.tables.writing", "towards core"),
        ("tables/a.py", "from evenhand import views", "towards core"),
        ("unlisted/a.py", "import evenhand.cli", "towards core"),
        ("core/a.py", "def late():\n    from scipy import stats", "only NumPy"),
        ("chapters/a.py", "import os, rich", "only NumPy"),
        ("__init__.py", "import polars", "only NumPy"),
        ("api/a.py", "import narwhals.stable.v2 as nw", "only tables"),
    ],
)
def test_each_rule_can_fail(check, file, source, rule):
    status, out = check(file, source)
    assert status == 1
    assert rule in out
    assert f"evenhand/{file}:" in out


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("core/a.py", "import json, numpy.linalg\nfrom . import b\nfrom evenhand import __version__"),
        ("tables/a.py", "import polars\nfrom evenhand.core import counts"),
        ("cli/a.py", "import rich\nfrom evenhand.lab.server import serving"),
    ],
)
def test_what_the_rules_allow(check, file, source):
    assert check(file, source)[0] == 0
