"""Reports as a real browser lays them out: on a phone, on a desk and on paper."""

import os
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import evenhand
from evenhand.language import Language
from evenhand.report.document import Chart, Document, Paragraph, Section, Table
from evenhand.report.html import to_html
from scripts.browser import ADVICE, launch

A4_WIDTH, A4_HEIGHT = 688, 1001  # in pixels, inside the margins
NAMES = [
    "White",
    "Native Hawaiian or Other Pacific Islander, not Hispanic or Latino",
    "WAREHOUSE_WORKERS_" * 6,
    "서울특별시강남구테헤란로에사는사람들" * 2,
    "Underrepresented",
    "Unclassifiable_a",
]
# A line's box is taller than its letters, by more in some fonts than in others.
LABELS = """() => [...document.querySelectorAll("svg")].filter(svg => svg.checkVisibility()).map(svg => {
  const frame = svg.getBoundingClientRect();
  return [...svg.querySelectorAll("text")].filter(
    text => text.textContent && text.getAttribute("opacity") != "0"
  ).map(text => {
    const box = text.getBoundingClientRect(), scale = svg.getScreenCTM().a;
    return {
      text: text.textContent, size: parseFloat(getComputedStyle(text).fontSize) * scale,
      left: box.left, right: box.right, top: box.top + 2, bottom: box.bottom - 2,
      cut: Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top,
        box.bottom - frame.bottom) > 2,
    };
  });
})"""
OVERFLOW = "all => Math.max(...all.map(one => one.scrollWidth - one.clientWidth))"


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        if (browser := launch(playwright)) is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(ADVICE)
        yield browser.new_page()
        browser.close()


def first_section(lang):
    rows = [
        {"name": f"Asian-Pac-Islander / Female {n}", "value": n / 40, "low": 0, "high": 0.7, "series": 0}
        | {"text": "−11.9 (−17.0 to −4.1)"}
        for n in range(24)
    ]
    words = lang.pick(
        "Of 130 women, 12 were approved; of 400 men, 84. ", "여성 130명 중 12명이 승인됐습니다. "
    )
    columns = ["Group", "Approved", "Rate", "Difference, in points", "Impact ratio", "Verdict"]
    cells = ["12 of 130", "9.2%", "−11.9 (−17.0 to −4.1)", "0.44 (0.21–0.80)", "clearly lower; below 4/5"]
    blocks = [
        *(Paragraph(words * 5, tone) for tone in ("alert", "plain", "note")),
        Chart("report.plots:intervals", {"rows": rows, "rules": [{"value": 0.3}]}, words * 3, {"x": words}),
        Table(columns, [[name, *cells] for name in ["race, against White", *NAMES]], caption=NAMES[2]),
    ]
    return Document(lang, "Fairness audit by sex and race", words * 5, [Section("Findings", blocks)])


@cache
def result(tool):
    draw, rows = np.random.RandomState(0), 3_000
    group = draw.randint(len(NAMES), size=rows)
    years = draw.normal(group / 4)
    score = 1 / (1 + np.exp(1 - years))
    table = {"race": np.array(NAMES)[group], "sex": draw.choice(["Female", "Male"], rows), NAMES[2]: years}
    table |= {"hired": draw.rand(rows) < score}
    scored = table | {"score": score}
    return {
        "audit": lambda: evenhand.audit(scored, by=["sex", "race"], label="hired", score="score"),
        "ll144": lambda: evenhand.ll144(
            scored, sex="sex", race="race", score="score", category={name: name for name in NAMES}
        ),
        "thresholds": lambda: evenhand.fit_thresholds(
            scored, by="race", label="hired", score="score", max_gap=0.5, confidence=None
        ),
        "mitigate": lambda: evenhand.mitigate(table, by="race", label="hired", constraint="equalized_odds"),
        "proxies": lambda: evenhand.proxies(table, by="race"),
        "scan": lambda: evenhand.scan(table, decision="hired", metric="selection_rate"),
    }[tool]()


@cache
def report(tool, lang):
    return to_html(first_section(Language(lang))) if tool == "first" else result(tool).to_html(lang=lang)


def show(page, html, width, media="screen"):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    page.set_content(html)


def overlap(one, other):
    return all(
        min(one[end], other[end]) > max(one[start], other[start])
        for start, end in (("left", "right"), ("top", "bottom"))
    )


@pytest.mark.parametrize(
    ("width", "media"), [(360, "screen"), (710, "screen"), (1200, "screen"), (A4_WIDTH, "print")]
)
@pytest.mark.parametrize("lang", ["en", "ko"])
@pytest.mark.parametrize("tool", ["first", "audit", "ll144", "thresholds", "mitigate", "proxies", "scan"])
def test_every_label_can_be_read_and_nothing_runs_off_the_page(page, tool, lang, width, media):
    show(page, report(tool, lang), width, media)
    assert page.locator("html").evaluate_all(OVERFLOW) == 0
    if media == "print" or tool == "first":
        assert page.locator(".wide").evaluate_all(OVERFLOW) == 0
    charts = page.evaluate(LABELS)
    assert len(charts) == page.locator("figure").count()
    for labels in charts:
        assert min(label["size"] for label in labels) >= 11
        assert not [label["text"] for label in labels if label["cut"]]
        assert not [(a["text"], b["text"]) for a, b in combinations(labels, 2) if overlap(a, b)]


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_first_printed_page_holds_the_answer_and_its_chart(page, lang):
    show(page, report("first", lang), A4_WIDTH, "print")
    box = page.locator("figure").bounding_box()
    assert box["y"] + box["height"] < A4_HEIGHT


@pytest.mark.parametrize("tool", ["thresholds", "mitigate", "proxies", "scan"])
def test_altair_accepts_each_chart(tool):
    assert result(tool).plot().to_altair()


def test_rules_that_cost_the_same_do_not_overprint(page):
    table = {"sex": ["F"] * 4 + ["M"] * 4, "repaid": [0, 0, 1, 1] * 2, "score": [1, 2, 3, 4] * 2}
    policy = evenhand.fit_thresholds(
        table, by="sex", label="repaid", score="score", max_gap=0.1, confidence=None
    )
    show(page, policy.to_html(), 1200)
    assert "One threshold" in page.locator("figure").nth(1).text_content()
    for labels in page.evaluate(LABELS):
        assert not any(overlap(*pair) for pair in combinations(labels, 2))
