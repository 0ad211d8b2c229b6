"""The browser's rule: its Python runs on the standard library and NumPy alone."""

import json
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from evenhand.lab.lesson.article import CHAPTERS
from evenhand.lab.own_table import read_dataset
from evenhand.lab.web.site import page_files
from evenhand.language import Language

# With -I and -S, Python sees no installed package. This lets NumPy in, and starts as the worker does.
START = """
import json, sys
from importlib.machinery import PathFinder

class OnlyNumPy:
    def find_spec(name, path, target=None):
        return PathFinder.find_spec(name, [sys.argv[1]]) if name == "numpy" else None

sys.meta_path.append(OnlyNumPy)
sys.path.insert(0, ".")
from evenhand.lab.session import Session
session = Session.unpacked(".")

def ask(chapter, lang, **settings):
    request = {"id": 1, "chapter": chapter, "lang": lang, "settings": settings}
    reply = json.loads(session.answer(json.dumps(request)))
    while reply["unfinished"]:
        reply = json.loads(session.work())
    return reply["lesson"]
"""


@pytest.fixture(scope="module", params=["adult", "own table"])
def in_bundle(request, applicants, tmp_path_factory):
    """Evaluate an expression in a fresh Python, started from the page's own archive."""
    dataset = None if request.param == "adult" else read_dataset(applicants, by=["region"], label="hired")
    folder = tmp_path_factory.mktemp("bundle")
    with ZipFile(BytesIO(page_files(dataset)["evenhand.zip"])) as bundle:
        bundle.extractall(folder)

    def evaluate(expression):
        code = f"{START}print(json.dumps({expression}))"
        command = [sys.executable, "-I", "-S", "-W", "error", "-c", code, Path(np.__file__).parents[1]]
        done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return evaluate


def test_no_other_package_can_be_imported(in_bundle):
    with pytest.raises(AssertionError, match="No module named 'polars'"):
        in_bundle("__import__('polars')")


def test_every_chapter_runs_in_both_languages(in_bundle):
    views = [(chapter, lang.value) for chapter in CHAPTERS for lang in Language]
    # The defaults' slow work comes with the page, so only another seed runs it.
    lessons = in_bundle(f"[ask(*view, seed='1') for view in {views}]")
    assert [lesson["short"] for lesson in lessons] == [name for both in CHAPTERS.values() for name in both]
    assert all(experiment["finding"] for lesson in lessons for experiment in lesson["experiments"])


def test_a_chapter_is_loaded_only_when_it_is_opened(in_bundle):
    _, modules = in_bundle("[ask('metrics', 'en'), list(sys.modules)]")
    assert [name for name in CHAPTERS if f"evenhand.lab.chapters.{name}" in modules] == ["metrics"]
