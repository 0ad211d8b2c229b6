import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import evenhand


def test_type_checkers_see_every_public_name():
    stub = ast.parse(Path(evenhand.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    declared = {
        alias.asname: getattr(import_module(node.module), alias.name)
        for node in stub.body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    assert declared == {name: getattr(evenhand, name) for name in evenhand.__all__}


def test_importing_the_package_loads_nothing_else():
    script = "import sys, evenhand; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if name.startswith(("evenhand", "numpy"))] == ["evenhand"]
