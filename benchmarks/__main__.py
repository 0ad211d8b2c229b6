"""Run benchmark suites beside their peers, and write their sections of docs/figures.md."""

import argparse
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import page
from benchmarks.harness.bench import Bench, Row
from benchmarks.harness.tasks import ROOT
from evenhand.lab.web.runtime import cache_folder

SUITES = sorted(
    path.stem for path in Path(__file__).parent.glob("*.py") if b"\ndef run(" in path.read_bytes()
)


def main() -> int:
    parser = argparse.ArgumentParser("python dev.py bench", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all of them by default")
    parser.add_argument("--no-write", action="store_true", help="leave the page as it is")
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="just the jobs so named; leaves the page too"
    )
    options = parser.parse_args()
    if unknown := sorted(set(options.suites) - set(SUITES)):
        parser.error(f"there is no suite {unknown[0]!r}; choose from {', '.join(SUITES)}")
    missed = 0
    for name in options.suites or SUITES:
        print(f"\n== {name}", file=sys.stderr)
        suite = import_module(f"benchmarks.{name}")
        with TemporaryDirectory() as folder:
            bench = Bench(Path(folder), cache_folder() / "peers", options.only)
            suite.run(bench)
        missed += sum(isinstance(row, Row) and row.met is False for row in bench.entries)
        if not (options.no_write or options.only):
            page.update(ROOT / "docs" / "figures.md", name, page.section(name, suite.__doc__ or name, bench))
    print(f"\nGoals missed: {missed}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
