import numpy as np
import polars as pl
import pytest

from evenhand.tables import counting, score_bins
from evenhand.tables.counting import count_scores
from evenhand.tools.ll144.api import above_median

RANDOM = np.random.RandomState(0)
SCORES = {
    "even": RANDOM.rand(4000),
    "odd number": RANDOM.rand(4001),
    "outliers": np.append(RANDOM.rand(3998), [-1.7e308, 1.7e308]),
    "skewed": np.exp(RANDOM.randn(4000) * 5),
    "two humps": np.append(RANDOM.rand(2000), RANDOM.rand(2000) + 1e6),
    "tied middle": np.append(RANDOM.rand(3000), np.full(1000, 0.5)),
    "neighbours": np.append(1 + RANDOM.randint(3, size=3000) * 2.0**-52, RANDOM.rand(1000) * 2),
    "float32": RANDOM.rand(4000).astype(np.float32),
}


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(counting, "MOST_ROWS", 0)
    monkeypatch.setattr(score_bins, "MOST_CELLS", 400)


def table(scores):
    return pl.DataFrame({"g": np.arange(len(scores)) % 2, "p": scores, "n": np.arange(len(scores)) % 3})


@pytest.mark.parametrize("shape", SCORES)
def test_a_cut_at_a_bins_score_selects_exactly_its_people(shape):
    scores = SCORES[shape]
    counts, source = count_scores(table(scores).lazy(), by="g", score="p", options={})
    cuts = np.unique(counts.score)
    assert source.asked.score_bins == len(cuts) > 1
    assert len(counts) <= 400
    assert [counts.people[counts.score >= cut].sum() for cut in cuts] == [
        (scores >= cut).sum() for cut in cuts
    ]


def test_outliers_do_not_make_the_bins_coarse():
    counts, _ = count_scores(table(SCORES["outliers"]).lazy(), by="g", score="p", options={})
    assert counts.people.max() < 40


def test_tied_scores_stay_exact():
    scores = SCORES["even"].round(2)
    counts, source = count_scores(table(scores).lazy(), by="g", score="p", options={})
    assert not source.asked.score_bins
    assert set(counts.score) == set(scores)


@pytest.mark.parametrize("shape", SCORES)
@pytest.mark.parametrize("options", [{}, {"count": "n"}])
def test_the_median_is_exact(shape, options):
    rows = table(SCORES[shape])
    counts, median = above_median(
        count_scores(rows.lazy(), by="g", score="p", options=options, exact_median=True)[0]
    )
    people = np.repeat(SCORES[shape].astype(float), rows["n"].to_numpy() if options else 1)
    assert median == np.median(people)
    assert counts.people[counts.selected].sum() == (people > np.sort(people)[(len(people) - 1) // 2]).sum()
