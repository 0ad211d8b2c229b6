import os
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from scripts.browser import ADVICE, launch

# Sets a control as a drag does, and reports whether the page was busy straight away.
SET = """(input, value) => {
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
  return document.querySelector("main").getAttribute("aria-busy");
}"""


class Reader:
    """Someone using the page. Errors in its console, and every address that it asks for, are recorded."""

    def __init__(self, page):
        self.page, self.errors, self.requests = page, [], []
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type in ("error", "warning") and self.errors.append(line.text))
        page.context.on("request", lambda request: self.requests.append(request.url))

    def settle(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def visit(self, chapter):
        self.page.click(f"#chapters a[href$='#{chapter}']")
        self.settle()

    def follow(self, address):
        """Go to a view without loading the page again, as the back button does."""
        self.page.evaluate(
            "(to) => { history.pushState(null, '', to); dispatchEvent(new Event('popstate')) }", address
        )
        self.settle()

    def set(self, name, value):
        assert self.page.locator(f"[name={name}]").evaluate(SET, str(value)) == "true"

    def move(self, **settings):
        for name, value in settings.items():
            self.set(name, value)
        self.settle()

    def text(self, selector="main"):
        return " ".join(" ".join(self.page.locator(selector).all_inner_texts()).split())


@pytest.fixture(scope="module")
def open_page():
    # For a module only: while Playwright runs, no other test can start an event loop.
    with sync_playwright() as playwright:
        if (browser := launch(playwright)) is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(ADVICE)

        @contextmanager
        def opened(url=None, **options):
            with browser.new_context(**options) as context:
                reader = Reader(context.new_page())
                if url:
                    reader.page.goto(url)
                yield reader

        yield opened
        browser.close()


@pytest.fixture(scope="session")
def applicants():
    """A made-up table with four groups, one of them tiny, some unknowns, an ID and missing inputs."""
    draw, rows = np.random.RandomState(0), 900
    region = draw.choice(["North", "South", "=East <b>", ""], rows, p=[0.5, 0.3, 0.17, 0.03]).astype(object)
    region[:2] = "</script>섬"
    years = draw.normal(5 + 2 * (region == "North"), 2).round(1)
    return pd.DataFrame(
        {
            "applicant_id": np.arange(rows),
            "region": region,
            "years, worked": np.where(draw.rand(rows) < 0.05, np.nan, years),
            "degree": draw.choice(["none", "college", "graduate"], rows),
            "hired": np.where(years + draw.normal(0, 2, rows) > 6.5, "yes", "no"),
        }
    )
