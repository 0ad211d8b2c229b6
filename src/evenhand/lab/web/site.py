"""Everything that a browser loads, served or exported: the page, its charts and the Python that it runs."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import version
from io import BytesIO
from math import inf
from pathlib import Path
from pkgutil import resolve_name
from time import monotonic
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from jinja2 import Environment

from evenhand.errors import InputError
from evenhand.lab.chapters import Chapter
from evenhand.lab.dataset import Dataset
from evenhand.lab.lesson.article import CHAPTERS, ui_text
from evenhand.lab.session import FINISHED_FILE, TABLE_FILE, to_json
from evenhand.lab.training import Runner
from evenhand.lab.web.runtime import NUMPY_WHEEL, cache_folder, runtime_files
from evenhand.language import Language
from evenhand.progress import progress
from evenhand.report.document import Chart
from evenhand.tables.writing import write_whole

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; connect-src 'self'; "
    "style-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
)
_PACKAGE = Path(__file__).parents[2]
_PAGE = Path(__file__).with_name("page")
_SECONDS_FOR_CURVES = 2
_LOADED_LATER = ("worker.js", "vega.js")
_CHART_KINDS = [f"lab.plots:{name}" for name in ("curves", "paths", "people", "sweep", "candidates")]
_CHART_KINDS.append("report.plots:calibration")
_CHART_SOURCES = [
    Path(__file__),
    *(_PACKAGE / name for name in ("lab/plots.py", "report/plots.py", "report/theme.py")),
]
_SNIPPET = "window.vegaEmbed = vegaEmbed;"
_LABELS = {"x": "label:x", "y": "label:y"}
"""The page puts each chart's own words in place of these."""


def site_files(dataset: Dataset | None = None, opens_in: Language | None = None) -> dict[str, bytes]:
    """The lab on `dataset`, or on Adult, by relative URL. With no language, it opens in the browser's."""
    runtime = runtime_files()
    with progress("Training the models that the page opens with"):
        return runtime | page_files(dataset, opens_in)


def page_files(dataset: Dataset | None = None, opens_in: Language | None = None) -> dict[str, bytes]:
    """Build the page for Adult, or for a user's table. Nothing of a user's table is written to disk."""
    dataset = dataset or Dataset.adult()
    runner = Runner(dataset)
    chapters = _at_defaults(runner)
    files = {path.name: path.read_bytes() for path in sorted(_PAGE.glob("*.*")) if path.suffix != ".jinja"}
    files |= chart_files()
    built = {
        "wheel": NUMPY_WHEEL,
        "lang": opens_in,
        "words": {lang: ui_text(lang) for lang in Language},
        "lessons": {lang: {chapter.name: chapter.lesson(lang) for chapter in chapters} for lang in Language},
        "specs": json.loads(files.pop("specs.json")),
    }
    template = Environment(autoescape=True).from_string((_PAGE / "index.html.jinja").read_text("utf-8"))
    index = template.render(
        policy=_CONTENT_SECURITY_POLICY,
        # Inline, since a browser fetches the icon again whenever the address changes.
        icon="data:image/svg+xml," + quote(files.pop("icon.svg")),
        words=built["words"],
        # With no "<" left in it, nothing in the JSON can end its script element.
        built=to_json(built).replace("<", "\\u003c"),
        styles=[name for name in files if name.endswith(".css")],
        modules=[name for name in files if name.endswith(".js") and name not in _LOADED_LATER],
    )
    bundle = {**dict(_python(dataset)), FINISHED_FILE: json.dumps(runner.finished).encode()}
    return {"index.html": index.encode(), **files, "evenhand.zip": _zipped(bundle)}


def _at_defaults(runner: Runner) -> list[Chapter]:
    """Run the chapters. A wide table's curves could take minutes, and the page can finish those itself."""

    def chapters() -> list[Chapter]:
        return [Chapter.run(name, runner, info.defaults) for name in CHAPTERS]

    info = runner.dataset.info
    chapters()
    deadline = inf if info.is_adult else monotonic() + _SECONDS_FOR_CURVES
    while runner.pending and monotonic() < deadline:
        runner.run_next()
    return chapters()


def _python(dataset: Dataset) -> Iterator[tuple[str, bytes]]:
    # The package's own __init__ needs lazy-loader. Without it, the folder is a namespace package.
    paths = sorted(set(_PACKAGE.rglob("*.py")) - {_PACKAGE / "__init__.py"})
    if dataset.info.is_adult:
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


def chart_files() -> dict[str, bytes]:
    """The chart library and the data-free specs. They take seconds to compile, so they are cached."""
    key = sha256(f"{version('altair')} {version('vl-convert-python')}".encode())
    for source in _CHART_SOURCES:
        key.update(source.read_bytes())
    cached = cache_folder() / f"charts-{key.hexdigest()[:16]}.json"
    try:
        texts = json.loads(cached.read_bytes())
    except (OSError, ValueError):
        texts = _compile_charts()
        # A cache that cannot be written only costs time.
        with suppress(OSError, InputError):
            cached.parent.mkdir(parents=True, exist_ok=True)
            with write_whole(cached) as draft:
                draft.write_bytes(json.dumps(texts).encode())
    return {name: text.encode() for name, text in texts.items()}


def _compile_charts() -> dict[str, str]:
    import vl_convert

    from evenhand.lab.plots import PAPER, SERIES_COLOURS
    from evenhand.report.theme import GRID, INK, MUTED

    # The page's own colours replace the fixed ones, so that a chart follows dark mode without a redraw.
    variables = {colour: f"series-{index}" for index, colour in enumerate(SERIES_COLOURS)}
    variables |= {PAPER: "paper", INK: "ink", MUTED: "muted", GRID: "grid"}
    specs = {}
    for kind in _CHART_KINDS:
        chart = resolve_name(f"evenhand.{kind}")(Chart(kind, {}, "", _LABELS))
        lite = chart.to_dict(validate=False)
        # Each chart has a data table, which serves a screen reader better than a label on every mark.
        lite["config"] |= {"background": "transparent", "aria": False}
        specs[kind] = json.dumps(vl_convert.vegalite_to_vega(lite), separators=(",", ":"))
        for colour, name in variables.items():
            specs[kind] = specs[kind].replace(colour, f"var(--{name})")
    return {
        "specs.json": json.dumps(specs),
        "series.css": _series_css(),
        "vega.js": vl_convert.javascript_bundle(_SNIPPET),
    }


def _series_css() -> str:
    from evenhand.lab.plots import RAMP, SERIES_COLOURS, SERIES_GLYPHS
    from evenhand.report.theme import INK

    lines = [f":root {{ --ramp: {', '.join(RAMP)}; }}"]
    for index, (colour, glyph) in enumerate(zip(SERIES_COLOURS, SERIES_GLYPHS, strict=True)):
        shown = (
            "var(--ink)"
            if colour == INK
            else f"light-dark({colour}, color-mix(in oklab, {colour} 78%, white))"
        )
        lines.append(f":root {{ --series-{index}: {shown}; }}")
        text_glyph = f'"\\{ord(glyph):x}\\fe0e"'  # never an emoji
        lines.append(f'[data-series="{index}"] {{ --series: var(--series-{index}); --glyph: {text_glyph}; }}')
    return "\n".join(lines) + "\n"
