"""Hold the package to its import rules. Imports inside functions count too."""

import ast
import sys
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "src" / "evenhand"
# A layer may import itself and the layers of a lower rank.
RANKS = {
    "core": 0,
    "text": 1,
    "chapters": 2,
    "progress": 2,
    "tables": 3,
    "views": 3,
    "api": 4,
    "estimators": 5,
    "lab": 6,
    "cli": 7,
    "__main__": 8,
}
IN_THE_BROWSER = {"__init__", "core", "text", "chapters"}
DATAFRAME_LIBRARIES = {"polars", "narwhals"}


def imports(source: str, package: str) -> Iterator[tuple[int, str]]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((node.lineno, f"{module}.{alias.name}") for alias in node.names)


def broken_rule(layer: str, imported: str) -> str | None:
    library, part, *_ = [*imported.split("."), ""]
    if library == "evenhand":
        # The package's own public names come from every layer, so they rank above all.
        below = RANKS.get(part, len(RANKS)) < RANKS.get(layer, -1)
        return None if below or part in (layer, "__version__") else "imports point towards core"
    if layer in IN_THE_BROWSER and library != "numpy" and library not in sys.stdlib_module_names:
        return "the browser has only NumPy and the standard library"
    if library in DATAFRAME_LIBRARIES and layer != "tables":
        return "only tables knows Polars and Narwhals"
    return None


def violations(package: Path) -> Iterator[str]:
    for path in sorted(package.rglob("*.py")):
        parts = path.relative_to(package.parent).with_suffix("").parts
        for line, imported in imports(path.read_text(encoding="utf-8"), ".".join(parts[:-1])):
            if rule := broken_rule(parts[1], imported):
                yield f"{'/'.join(parts)}.py:{line}: imports {imported}, but {rule}"


def main(package: Path = PACKAGE) -> int:
    found = list(violations(package))
    print("\n".join(found) or "The import rules hold.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
