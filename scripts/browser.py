"""Finds and starts Chromium, for the lab's tests and its benchmark."""

import os
import shutil
from pathlib import Path

from playwright.sync_api import Browser, Playwright

ADVICE = (
    "No Chromium was found. Run `python -m playwright install chromium`, put `chromium` on PATH, "
    "or name a browser in EVENHAND_CHROMIUM."
)
_NAMES = ("chromium", "chromium-browser", "google-chrome")


def launch(playwright: Playwright) -> Browser | None:
    found = [os.environ.get("EVENHAND_CHROMIUM"), *map(shutil.which, _NAMES)]
    path = next(filter(None, found), None)
    if path is None and not Path(playwright.chromium.executable_path).exists():
        return None
    return playwright.chromium.launch(executable_path=path, args=["--disable-quic", "--disable-gpu"])
