"""The manual's examples run and print what it shows, and its links lead somewhere.

The conventions are under Docs in docs/contributing.md.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from scripts.boosters import boosting_libraries

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
NOTEBOOKS = sorted(ROOT.glob("docs/*.ipynb"))
MARKDOWN = MarkdownIt().enable("table")
RUNNABLE = {"python", "sh"}
ONLY_SHOWN = {"text", "json", "yaml", "toml", "sql", "csv", "html", "markdown", "math", "mermaid"}
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONIOENCODING": "utf-8",
    "PYTHONUNBUFFERED": "1",  # keeps the two streams in the order that a terminal shows
    "COLUMNS": "120",  # a narrower table wraps inside its cells, which changes the order of its words
}
OMISSION = re.compile(r"^ *\.\.\. *$", re.MULTILINE)
END_OF_BLOCK = "\0"
RUNNER = f"""
import json, subprocess, sys

names = {{"__name__": "__main__"}}
for page, line, language, code, expected in json.loads(sys.stdin.buffer.read()):
    if language == "python":
        exec(compile("\\n" * line + code, page, "exec"), names)
    elif (status := subprocess.call(["bash", "-eo", "pipefail", "-c", code], timeout=240)) != expected:
        sys.exit(f"{{page}}:{{line}}: exit status {{status}}, not {{expected}}")
    print(end={END_OF_BLOCK!r})
"""


def name(path):
    return path.relative_to(ROOT).as_posix()


def text_of(page):
    text = page.read_text(encoding="utf-8")
    if page.suffix != ".ipynb":
        return text
    return "\n\n".join(
        "".join(c["source"]) for c in json.loads(text)["cells"] if c["cell_type"] == "markdown"
    )


def fences(page):
    """Each fenced block, with the last line of text before it."""
    text = text_of(page)
    for token in MARKDOWN.parse(text):
        if token.type == "fence":
            yield token, "\n".join(text.split("\n")[: token.map[0]]).rstrip().rpartition("\n")[2]


def examples(page):
    for fence, before in fences(page):
        if fence.info in RUNNABLE and not re.search(r"<!-- not run: \S.* -->", before):
            status = re.search(r"<!-- exit status: (\d+) -->", before)
            yield str(page), fence.map[0] + 1, fence.info, fence.content, int(status[1]) if status else 0


def run_examples(page, folder):
    blocks = list(examples(page))
    if os.name == "nt" and any(language == "sh" for _, _, language, *_ in blocks):
        pytest.skip("The shell examples need bash. On Windows, run the tests in WSL.")
    if any("import lightgbm" in code for *_, code, _ in blocks):
        boosting_libraries()
    return subprocess.run(
        [sys.executable, "-W", "error", "-c", RUNNER],
        input=json.dumps(blocks),
        cwd=folder,
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def outputs(page):
    """The line and text of each output block, with the line of the block before it."""
    previous = None
    for fence, before in fences(page):
        if fence.info == "text" and not re.search(r"<!-- not output: \S.* -->", before):
            yield fence.map[0] + 1, fence.content, previous
        previous = fence.map[0] + 1


def shows(shown, printed):
    """Whether a block has the printed words in order, and omits some only where it says so."""
    parts = ["".join(re.escape(word) + " " for word in part.split()) for part in OMISSION.split(shown)]
    return any(parts) and re.fullmatch(r"(?:\S+ )*".join(parts), " ".join([*printed.split(), ""]))


def faults(page, folder):
    done = run_examples(page, folder)
    if done.returncode:
        yield done.stdout[-6000:]
        return
    lines = [line for _, line, *_ in examples(page)]
    printed = dict(zip(lines, done.stdout.split(END_OF_BLOCK)[:-1], strict=True))
    for line, shown, example in outputs(page):
        if example not in printed:
            yield f"{page}:{line}: this output follows no example that is run"
        elif not shows(shown, printed[example]):
            yield f"{page}:{line}: the example printed something else:\n{printed[example]}"


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    tokens, found = MARKDOWN.parse(text_of(page)), []
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(part.content for part in heading.children if part.type != "html_inline")
            found.append(re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-"))
    return {f"{slug}-{found[:i].count(slug)}".removesuffix("-0") for i, slug in enumerate(found)}


def broken_links(page):
    for link in re.findall(r'<\w+ [^<>]*?\b(?:href|src|srcset)="([^"]*)"', MARKDOWN.render(text_of(page))):
        scheme, _, path, _, anchor = urlsplit(link)
        target = page.parent / unquote(path) if path else page
        if scheme:
            continue
        if not target.exists() or (
            anchor and target.suffix == ".md" and unquote(anchor) not in anchors(target)
        ):
            yield link


@pytest.mark.parametrize("page", [page for page in PAGES if any(fences(page))], ids=name)
def test_examples_run_and_print_what_is_shown(page, tmp_path):
    found = list(faults(page, tmp_path))
    assert not found, "\n".join(found)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_no_example_escapes_under_another_language(page):
    assert {fence.info for fence, _ in fences(page)} <= RUNNABLE | ONLY_SHOWN


@pytest.mark.parametrize("page", PAGES + NOTEBOOKS, ids=name)
def test_links_lead_somewhere(page):
    assert list(broken_links(page)) == []


def test_the_notebooks_run(tmp_path):
    assert NOTEBOOKS
    for notebook in NOTEBOOKS:
        copy = shutil.copy(notebook, tmp_path)
        done = subprocess.run(
            [sys.executable, "-m", "jupyter", "execute", "--timeout=240", copy],
            env=ENVIRONMENT,
            capture_output=True,
            errors="replace",
        )
        assert done.returncode == 0, done.stderr[-4000:]


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("```sh\necho 2 > n\n```\n```python\nn = 2\n```\n```python\nimport os; os.stat('n'); n\n```", True),
        ("```python\n1 / 0\n```", False),
        ("```python\nimport warnings; warnings.warn('old')\n```", False),
        ("```sh\nfalse | cat\ntrue\n```", False),
        ("<!-- not run: it fails -->\n```sh\nfalse\n```", True),
        ("<!-- exit status: 3 -->\n```sh\nexit 3\n```", True),
        ("<!-- exit status: 3 -->\n```sh\ntrue\n```", False),
    ],
)
def test_a_broken_example_is_noticed(tmp_path, text, passes):
    (tmp_path / "page.md").write_text(text)
    assert any(faults(tmp_path / "page.md", tmp_path)) is not passes


@pytest.mark.parametrize(
    ("shown", "passes"),
    [
        ("gap\n  0.18 of 12 rows", True),
        ("...\n0.18\n...\nrows", True),
        ("gap 0.19 of 12 rows", False),
        ("gap 0.18 of 1 2 rows", False),
        ("gap 0.18", False),
        ("0.18 of 12 rows", False),
        ("gap 0.1\n...", False),
        ("...\n2 rows", False),
        ("...\nrows\n...\ngap\n...", False),
        ("...\nearlier\n...", False),
        ("...", False),
    ],
)
def test_stale_output_is_noticed(tmp_path, shown, passes):
    example = "```sh\necho earlier\n```\n```python\nprint('gap 0.18 of\\n12 rows')\n```\n"
    (tmp_path / "page.md").write_text(f"{example}```text\n{shown}\n```")
    assert any(faults(tmp_path / "page.md", tmp_path)) is not passes


@pytest.mark.parametrize(
    ("before", "passes"),
    [
        ("", False),
        ("```sh\necho a\n```\n<!-- not run: slow -->\n```sh\necho a\n```\n", False),
        ("<!-- not output: a pattern -->\n", True),
    ],
)
def test_text_with_no_example_must_say_that_it_is_not_output(tmp_path, before, passes):
    (tmp_path / "page.md").write_text(f"{before}```text\na\n```")
    assert any(faults(tmp_path / "page.md", tmp_path)) is not passes


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    text = (
        "# The `--by` 옵션\n[a](#the---by-옵션) [b](page.md#gone) ![c](gone.png) [d](https://example.org/x)"
    )
    page.write_text(text, encoding="utf-8")
    assert list(broken_links(page)) == ["page.md#gone", "gone.png"]
