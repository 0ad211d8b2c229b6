"""Install Evenhand as a stranger would, away from this checkout, and use it: an audit, then the lab."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from scripts.browser import ADVICE, launch

ROOT = Path(__file__).resolve().parents[1]


def install(source: str, folder: Path) -> str:
    """Install into a new environment that holds nothing else, and give the command's path."""
    requirement = f"git+{ROOT.as_uri()}"  # the last commit, so it misses what was never added
    if source == "wheel":  # built from the source archive, so both are checked
        subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT], check=True)
        requirement = str(next(folder.glob("*.whl")))
    subprocess.run([sys.executable, "-m", "venv", folder / "environment"], check=True)
    programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", requirement], check=True)
    return str(programs / "evenhand")


def check_audit(evenhand: str, folder: Path) -> None:
    subprocess.run([evenhand, "example", "adult.csv"], cwd=folder, check=True)
    audit = [evenhand, "audit", "adult.csv", "--by", "sex", "--label", "income", "--positive", ">50K"]
    audit += ["--score", "score", "--format", "json", "--report", "report.html"]
    assert json.loads(subprocess.check_output(audit, cwd=folder))["rows"] == 6000
    assert b"<svg" in (folder / "report.html").read_bytes()


def check_lab(evenhand: str, folder: Path) -> None:
    """Start from an empty cache, and see Python answer in the browser."""
    variables = os.environ | {"EVENHAND_CACHE": str(folder / "cache")}
    command = [evenhand, "lab", "--no-open", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True) as lab:
        try:
            assert lab.stdout
            announcement = lab.stdout.readline()
            assert "http://" in announcement, "The lab did not start."
            with sync_playwright() as playwright:
                browser = launch(playwright)
                assert browser, ADVICE
                page = browser.new_page()
                page.goto(f"{announcement.split()[-1]}#metrics")
                page.wait_for_selector('main[aria-busy="false"] svg', timeout=120_000)
                before = page.locator("main table").all_text_contents()
                page.locator('input[name="threshold"]').fill("0.2")
                page.wait_for_selector('main[aria-busy="false"]')
                assert page.locator("main table").all_text_contents() != before, "The page did not answer."
        finally:
            lab.terminate()


def main() -> None:
    parser = argparse.ArgumentParser("python dev.py installed", description=__doc__)
    parser.add_argument("source", choices=["wheel", "git"])
    source = parser.parse_args().source
    with TemporaryDirectory(prefix="새 사용자 ") as name:  # home folders have spaces and Hangul
        evenhand = install(source, Path(name))
        check_audit(evenhand, Path(name))
        check_lab(evenhand, Path(name))
    print(f"Installed from {source}, Evenhand runs an audit and the lab.")


if __name__ == "__main__":
    main()
