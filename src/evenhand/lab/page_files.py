"""The page as files: its text and default results, its scripts and charts, and the Python that it runs."""

import json
from collections.abc import Iterator, Mapping
from io import BytesIO
from math import inf
from pathlib import Path
from time import monotonic
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from jinja2 import Environment

from evenhand.lab.bench import Bench
from evenhand.lab.contents import Chapter
from evenhand.lab.dataset import Dataset
from evenhand.lab.lesson.chrome import chrome
from evenhand.lab.lesson.shared import CHAPTERS
from evenhand.lab.page_charts import chart_files
from evenhand.lab.runtime import NUMPY_WHEEL
from evenhand.lab.session import FINISHED_FILE, TABLE_FILE, to_json
from evenhand.language import Language

POLICY = (
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; connect-src 'self'; "
    "style-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
)
_PACKAGE = Path(__file__).parents[1]
_PAGE = _PACKAGE / "lab" / "page"
_SECONDS_FOR_CURVES = 2
_LOADED_LATER = ("worker.js", "vega.js")


def page_files(dataset: Dataset | None = None, opens_in: Language | None = None) -> dict[str, bytes]:
    """Build the page for Adult, or for a user's table. Nothing of a user's table is written to disk."""
    dataset = dataset or Dataset.adult()
    bench = Bench(dataset)
    chapters = _at_defaults(bench)
    files = {path.name: path.read_bytes() for path in sorted(_PAGE.glob("*.*")) if path.suffix != ".jinja"}
    files |= chart_files()
    built = {
        "wheel": NUMPY_WHEEL,
        "lang": opens_in,
        "words": {lang: chrome(lang) for lang in Language},
        "lessons": {lang: {chapter.name: chapter.lesson(lang) for chapter in chapters} for lang in Language},
        "specs": json.loads(files.pop("specs.json")),
    }
    template = Environment(autoescape=True).from_string((_PAGE / "index.html.jinja").read_text("utf-8"))
    index = template.render(
        policy=POLICY,
        # Inline, since a browser fetches the icon again whenever the address changes.
        icon="data:image/svg+xml," + quote(files.pop("icon.svg")),
        words=built["words"],
        # With no "<" left in it, nothing in the JSON can end its script element.
        built=to_json(built).replace("<", "\\u003c"),
        styles=[name for name in files if name.endswith(".css")],
        modules=[name for name in files if name.endswith(".js") and name not in _LOADED_LATER],
    )
    bundle = {**dict(_python(dataset)), FINISHED_FILE: json.dumps(bench.finished).encode()}
    return {"index.html": index.encode(), **files, "evenhand.zip": _zipped(bundle)}


def _at_defaults(bench: Bench) -> list[Chapter]:
    """Run the chapters. A wide table's curves could take minutes, and the page can finish those itself."""

    def chapters() -> list[Chapter]:
        return [Chapter.run(name, bench, subject.defaults) for name in CHAPTERS]

    subject = bench.dataset.subject
    chapters()
    deadline = inf if subject.is_adult else monotonic() + _SECONDS_FOR_CURVES
    while bench.waiting and monotonic() < deadline:
        bench.work()
    return chapters()


def _python(dataset: Dataset) -> Iterator[tuple[str, bytes]]:
    # The package's own __init__ needs lazy-loader. Without it, the folder is a namespace package.
    paths = sorted(set(_PACKAGE.rglob("*.py")) - {_PACKAGE / "__init__.py"})
    if dataset.subject.is_adult:
        paths += [_PACKAGE / "data" / name for name in ("adult.npz", "README.md")]
    else:
        yield TABLE_FILE, dataset.pack()
    for path in paths:
        yield path.relative_to(_PACKAGE.parent).as_posix(), path.read_bytes()


def _zipped(files: Mapping[str, bytes]) -> bytes:
    zipped = BytesIO()
    with ZipFile(zipped, "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)  # undated, so that exports are repeatable
    return zipped.getvalue()
